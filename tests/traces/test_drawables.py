"""The recorded window, and what a trace lacks, from calls that are written by hand."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from swapshot.records.outputs import Window
from swapshot.traces import arguments as parse
from swapshot.traces.drawables import Windows
from swapshot.traces.dump import Dump
from swapshot.traces.index import window_of
from swapshot.traces.omissions import omissions
from swapshot.traces.reader import Call
from tests.support.trace_steps import mapped
from tests.support.trace_writer import Enum, Pointer, TraceWriter
from tests.support.windows import SAMPLES

pytestmark = pytest.mark.usefixtures("in_tmp")

CURRENT = "glXMakeCurrent(dpy = 0x1, drawable = 7, ctx = 0xc) = True"
STATED = "glViewport(x = 0, y = 0, width = 40, height = 30) // fake"
SMALL, LARGE = "glViewport(x = 0, y = 0, width = 40, height = 30)", "glViewport(x = 0, y = 0, width = 9, height = 99)"
DRAW, CLEAR = "glDrawArrays(mode = GL_POINTS, first = 0, count = 1)", "glClear(mask = GL_COLOR_BUFFER_BIT)"
SWAP = "glXSwapBuffers(dpy = 0x1, drawable = 7)"
ON_FBO = "on an FBO: "
VISUAL = "&{visual = 0x9, visualid = 33, screen = 0}"
OF_VISUAL = f"glXCreateContext(dpy = 0x1, vis = {VISUAL}, shareList = NULL, direct = True) = 0xc"
OF_CONFIG = "glXCreateNewContext(dpy = 0x1, config = 0xa, renderType = GLX_RGBA_TYPE) = 0xc"
WGL_CURRENT = "wglSetPixelFormat(hdc = 0x5, iPixelFormat = 3) = TRUE", "wglMakeCurrent(hdc = 0x5, hglrc = 0xc) = TRUE"
EGL_CURRENT = "eglMakeCurrent(dpy = 0x1, draw = 0x5, read = 0x5, ctx = 0xc) = EGL_TRUE"


def call_of(text, number=0):
    return Call(number, 0, text.partition("(")[0], text)


def followed(*lines):
    windows = Windows()
    for number, line in enumerate(lines):
        windows.follow(call_of(line.removeprefix(ON_FBO), number), on_fbo=line.startswith(ON_FBO))
    return windows.in_use_at(len(lines))


def choose(asked, offered="{0xa, 0xb}"):
    return f"glXChooseFBConfig(dpy = 0x1, screen = 0, attribList = {{{asked}, 0}}, nitems = &2) = {offered}"


def choose_visual(asked):
    return f"glXChooseVisual(dpy = 0x1, screen = 0, attribList = {{{asked}, 0}}) = {VISUAL}"


def query(config, name, value):
    return f"glXGetFBConfigAttrib(dpy = 0x1, config = {config}, attribute = {name}, value = &{value}) = 0"


@pytest.mark.parametrize(
    ("lines", "samples", "single"),
    [
        ([choose("GLX_SAMPLES, 16", "NULL"), choose("GLX_SAMPLES, 8", "&0xb"), choose("GLX_SAMPLES, 2")], 2, False),
        ([choose("GLX_SAMPLES, 2"), query("0xa", "GLX_SAMPLES", 4), query("0xb", "GLX_SAMPLES", 8)], 4, False),
        ([choose("GLX_SAMPLE_BUFFERS_ARB, 1, GLX_DOUBLEBUFFER, False")], 2, True),
        ([choose("GLX_SAMPLES, -1, GLX_DOUBLEBUFFER, -1")], 0, False),
        ([choose("GLX_DOUBLEBUFFER, GLX_USE_GL, GLX_SAMPLES, GLX_RGBA")], 4, False),
    ],
)
def test_the_config_that_is_used_counts(lines, samples, single):
    assert followed(*lines, OF_CONFIG, CURRENT, SWAP).window(False) == Window(samples=samples, single_buffered=single)


@pytest.mark.parametrize(
    ("lines", "samples", "single"),
    [
        ([choose_visual("GLX_RGBA, GLX_DEPTH_SIZE, GLX_DOUBLEBUFFER"), OF_VISUAL, CURRENT], 0, True),  # an old 5
        ([choose_visual("GLX_RGBA, GLX_DOUBLEBUFFER, GLX_SAMPLES, 4"), OF_VISUAL, CURRENT], 4, False),
        (
            [choose("GLX_SAMPLES, 4"), f"glXGetVisualFromFBConfig(config = 0xb) = {VISUAL}", OF_VISUAL, CURRENT],
            4,
            False,
        ),
        (
            [OF_VISUAL, CURRENT, f"glXGetConfig(visual = {VISUAL}, attribute = GLX_SAMPLES, value = &8) = 0"],
            8,
            False,
        ),
        (
            [
                "wglChoosePixelFormatARB(hdc = 0x4, piAttribIList = {WGL_DOUBLE_BUFFER_ARB, GL_TRUE, "
                "WGL_SAMPLES_ARB, 4, 0}, nMaxFormats = 1, piFormats = &3, nNumFormats = &1) = TRUE",
                *WGL_CURRENT,
            ],
            4,
            False,
        ),
        (
            [
                "wglGetPixelFormatAttribivARB(hdc = 0x4, iPixelFormat = 3, "
                "piAttributes = {WGL_SAMPLES_ARB, WGL_DOUBLE_BUFFER_ARB}, piValues = {8, 0}) = TRUE",
                *WGL_CURRENT,
            ],
            8,
            True,
        ),
        (
            [
                "eglGetConfigAttrib(dpy = 0x1, config = 0xa, attribute = EGL_SAMPLES, value = &4) = EGL_TRUE",
                "eglCreateWindowSurface(config = 0xa, attrib_list = {EGL_RENDER_BUFFER, EGL_SINGLE_BUFFER}) = 0x5",
                EGL_CURRENT,
            ],
            4,
            True,
        ),
    ],
)
def test_every_way_to_a_window_is_followed(lines, samples, single):
    assert followed(*lines).window(True) == Window(samples=samples, single_buffered=single)


def test_no_swap_means_a_single_buffer_only_if_the_program_left_it_open():
    left_open = choose("GLX_RED_SIZE, 8"), OF_CONFIG, CURRENT
    assert followed(*left_open, DRAW).window(swaps_later=False).single_buffered
    assert not followed(*left_open, DRAW).window(swaps_later=True).single_buffered
    assert not followed(*left_open, ON_FBO + DRAW).window(swaps_later=False).single_buffered
    assert not followed(choose("GLX_DOUBLEBUFFER, True"), OF_CONFIG, CURRENT, DRAW).window(False).single_buffered


@pytest.mark.parametrize(
    ("lines", "size"),
    [
        ([STATED, LARGE, ON_FBO + DRAW, CLEAR, SMALL, DRAW], (40, 30)),
        ([STATED, "glPushAttrib(mask = GL_VIEWPORT_BIT)", LARGE, ON_FBO + DRAW, "glPopAttrib()", DRAW], (40, 30)),
        ([STATED, LARGE, DRAW, "glXQueryDrawable(draw = 7, attribute = GLX_HEIGHT, value = &99)", DRAW], (40, 99)),
        ([SMALL, DRAW], None),
        ([STATED, LARGE, CLEAR, SMALL, DRAW], None),
        ([STATED, LARGE, ON_FBO + DRAW, DRAW, SMALL, DRAW], None),
        ([STATED, "glBlitFramebuffer(dstX0 = 0, dstY0 = 31, dstX1 = 40, dstY1 = 0)"], None),
        ([STATED, "glViewportIndexedf(index = 0, x = 1, y = 0, w = 40, h = 30)", DRAW], None),
    ],
)
def test_a_size_is_certain_only_if_nothing_was_drawn_beyond_it(lines, size):
    assert followed(CURRENT, *lines).certain_size() == size


WORDS = st.from_regex(r"[A-Z_]{1,8}( \| [A-Z]{1,4})?|0x[0-9a-f]{1,4}|-?[0-9]{1,5}", fullmatch=True)
LISTS = st.lists(WORDS, min_size=1, max_size=5)


def written(values):
    return f"&{values[0]}" if len(values) == 1 else f"{{{', '.join(values)}}}"


@given(st.dictionaries(st.from_regex("[a-z]{1,6}", fullmatch=True), LISTS), LISTS, st.booleans())
def test_a_call_is_read_as_it_was_written(given, returned, fake):
    listed = ", ".join(f"{name} = {written(values)}" for name, values in given.items())
    call = call_of(f"glXAny({listed}) = {written(returned)}{' // fake' if fake else ''}")
    assert {name: parse.items(value) for name, value in parse.arguments(call).items()} == given
    assert (parse.items(parse.result(call)), parse.is_fake(call)) == (returned, fake)


@given(st.lists(st.tuples(st.sampled_from([0, 2, 4, 8]), st.booleans()), min_size=1, max_size=6), st.data())
def test_probing_other_configs_changes_nothing(configs, data):
    lines = []
    for handle, (samples, double) in enumerate(configs, 0xA):
        lines += [query(hex(handle), "GLX_SAMPLES", samples), query(hex(handle), "GLX_DOUBLEBUFFER", int(double))]
        offered = [hex(other) for other, config in enumerate(configs, 0xA) if config[0] >= samples]
        lines.append(choose(f"GLX_SAMPLES, {samples}", written(offered)))
    window = followed(*data.draw(st.permutations(lines)), OF_CONFIG, CURRENT).window(True)
    assert (window.samples, not window.single_buffered) == configs[0]


@given(st.data())
def test_no_mangled_call_raises(data):
    whole = [choose("GLX_SAMPLES, 4"), choose_visual("GLX_RGBA"), query("0xa", "GLX_SAMPLES", 4), OF_VISUAL, OF_CONFIG]
    lines = []
    for line in data.draw(st.lists(st.sampled_from([*whole, CURRENT, STATED, DRAW, SWAP, *WGL_CURRENT]), min_size=5)):
        start, end = sorted(data.draw(st.integers(line.index("(") + 1, len(line))) for _ in range(2))
        lines.append(line[:start] + data.draw(st.text("{}&,=) 0-x?", max_size=4)) + line[end:])
    followed(*lines).window(False)


def test_the_common_case_takes_no_further_pass(monkeypatch):
    passes, calls = [], Dump.calls
    monkeypatch.setattr(Dump, "calls", lambda *given: passes.append(given) or calls(*given))
    assert mapped(SAMPLES / "msaa.trace").trace.window == Window(size=(320, 240), samples=4)
    assert mapped(SAMPLES / "single-flush.trace", call=54).trace.window == Window(size=(320, 240), single_buffered=True)
    assert len(passes) == 4


@pytest.mark.parametrize(("swap", "size"), [(10, (320, 240)), (11, (96, 64))])
def test_it_is_the_targets_window_with_or_without_a_map_record(swap, size):
    record = mapped(SAMPLES / "two-windows.trace", swap=swap)
    assert record.trace.window == window_of(SAMPLES / "two-windows.trace", record.target) == Window(size=size)


@pytest.mark.parametrize(
    ("access", "pointer", "kinds"),
    [
        ("GL_MAP_WRITE_BIT | GL_MAP_PERSISTENT_BIT", False, ["unrecorded-mapping", "unrecorded-arrays"]),
        ("GL_MAP_WRITE_BIT | GL_MAP_PERSISTENT_BIT | GL_MAP_COHERENT_BIT", True, []),
        ("GL_MAP_WRITE_BIT | GL_MAP_FLUSH_EXPLICIT_BIT | GL_MAP_PERSISTENT_BIT", True, []),
        ("GL_MAP_READ_BIT | GL_MAP_PERSISTENT_BIT", True, []),
    ],
)
def test_only_what_apitrace_cannot_record_is_an_omission(in_tmp, access, pointer, kinds):
    trace = TraceWriter()
    trace.egl_context()
    trace.call("glMapBufferRange", access=Enum(access), returns=Pointer(8))
    trace.call("glEnableClientState", array=Enum("GL_TEXTURE_COORD_ARRAY"))
    if pointer:
        trace.call("glTexCoordPointer", size=2, pointer=None)
    trace.call("glArrayElement", i=0)
    assert [lack.kind for lack in omissions(trace.write(in_tmp / "a.trace"), "a", 60)] == kinds
