import gzip

from swapshot.diagnosis.timeline import read_timeline, timeline_of
from swapshot.traces.index import summarise
from tests.support.demo import CHECKOUT
from tests.support.dumps import calls_of

DRAW = "glDrawArrays(mode = GL_TRIANGLES, first = 0, count = 3)"


def writes_of(*lines, is_gles=False):
    return {w.call: w for w in timeline_of(calls_of([*lines, "eglSwapBuffers()"]), len(lines), is_gles)}


def bind(framebuffer, target="GL_FRAMEBUFFER"):
    return f"glBindFramebuffer(target = {target}, framebuffer = {framebuffer})"


def attach(texture, index=0):
    return (
        f"glFramebufferTexture2D(target = GL_FRAMEBUFFER, attachment = GL_COLOR_ATTACHMENT{index}, "
        f"textarget = GL_TEXTURE_2D, texture = {texture}, level = 0)"
    )


def sample(texture):
    return f"glBindTexture(target = GL_TEXTURE_2D, texture = {texture})"


def test_a_display_list_draws_when_it_is_called():
    writes = writes_of("glNewList(list = 1, mode = GL_COMPILE)", "glEnd()", "glEndList()", "glCallList(list = 1)")
    assert list(writes) == [3, 4]


def test_a_draw_reads_what_was_drawn_into_its_textures():
    writes = writes_of(
        *(bind(1), attach(7), DRAW, attach(8), DRAW, attach(9), DRAW, bind(0), sample(7)),
        *("glActiveTexture(texture = GL_TEXTURE1)", sample(9), sample(8), DRAW),
    )
    assert [source.call for source in writes[12].inputs] == [2, 4]
    assert [(write.render_pass, write.surface) for write in writes.values()][2:4] == [
        (3, "texture 9"),
        (4, "the window"),
    ]


def test_the_first_draw_buffer_is_shown_and_all_are_written():
    buffers = "glDrawBuffers(n = 2, bufs = {GL_COLOR_ATTACHMENT1, GL_COLOR_ATTACHMENT0})"
    writes = writes_of(bind(1), attach(7), attach(8, 1), buffers, DRAW, bind(0), sample(7), DRAW)
    assert writes[4].surface == "texture 8"
    assert writes[7].inputs == (writes[4],)


def test_deleting_the_bound_framebuffer_brings_back_the_window():
    assert writes_of(bind(3), "glDeleteFramebuffers(n = 1, framebuffers = &3)", DRAW)[2].surface == "the window"


def test_in_gles_a_write_is_seen_only_once_it_is_also_bound_for_reading():
    lines = bind(1, "GL_READ_FRAMEBUFFER"), DRAW, DRAW, bind(0)
    assert [(w.visible, w.shot) for w in writes_of(*lines, is_gles=True).values()][:2] == [(False, 1), (True, 3)]
    assert [(w.visible, w.shot) for w in writes_of(*lines).values()][:2] == [(True, 1), (True, 2)]


def test_a_pat_file_gives_frames_without_arguments(tmp_path):
    trace = tmp_path / "window.pat"
    trace.write_bytes(gzip.decompress((CHECKOUT / "tests/samples/patrace/window.pat.gz").read_bytes()))
    swaps = summarise(trace).swaps
    timeline = read_timeline(trace, swaps[2], is_gles=True, timeout=60)
    assert (timeline[-1].call, timeline[-1].frame) == (swaps[2], 2)
    assert {write.frame for write in timeline if write.name.startswith("glDraw")} == {0, 1, 2}
    assert timeline[-1].previous is timeline[-2]
