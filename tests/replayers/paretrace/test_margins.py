"""A snapshot is as large as the viewport, and a config may ask for more than a driver has."""

import shutil

import pytest

from swapshot.records.specs import Region
from swapshot.replayers.paretrace import adapter
from swapshot.traces.pat_textures import surfaces_at
from swapshot.traces.patrace import PatraceReader
from tests.support.pat_samples import SAMPLES, pixels, request_for
from tests.support.trace_writer import PatWriter

INTO_THE_TEXTURE, INTO_DEPTH, INTO_THE_WINDOW = 68, 71, 76
TEXTURE_2D, CUBE_MAP, FACE, UNIT, FRAMEBUFFER, READ, COLOUR = 0xDE1, 0x8513, 0x8516, 0x84C0, 0x8D40, 0x8CA8, 0x8CE0


def read(request, result='{"result": [{"frames": 2}]}'):
    request.folder.mkdir(exist_ok=True)
    (request.folder / adapter.RESULT).write_text(result)
    return adapter.read(request, 0)


def test_only_the_textures_pixels_of_a_real_snapshot_are_kept(in_tmp):
    request = request_for("small-texture", in_tmp / "pair", INTO_THE_TEXTURE, INTO_THE_WINDOW)
    request.folder.mkdir()
    for call in (INTO_THE_TEXTURE, INTO_THE_WINDOW):
        shutil.copy(SAMPLES / "small-texture.png", request.folder / f"snap_{call:010}_c0.png")
    output, taken = read(request), pixels(SAMPLES / "small-texture.png")
    assert output.surface_parts == {INTO_THE_TEXTURE: Region(24, 16, 0, 32)}
    assert taken[:32].all(), "the sample's margin holds garbage"
    assert (pixels(output.pictures[INTO_THE_WINDOW]) == taken).all()
    taken[:32] = taken[:, 24:] = 0
    assert (pixels(output.pictures[INTO_THE_TEXTURE]) == taken).all()


def test_a_target_with_only_depth_is_named_as_a_cause(in_tmp):
    output = read(request_for("small-texture", in_tmp / "pair", INTO_DEPTH))
    assert (output.finding.kind, "only depth" in output.problem) == ("no-picture", True)


@pytest.mark.parametrize(("options", "cure"), [({}, "`depthBits=24`"), ({"msaa": "8"}, "`depthBits=24|msaa=0`")])
def test_a_config_that_the_driver_lacks_gets_its_own_cure(in_tmp, options, cure):
    result = '{"error_description": ["[c4294967295,f0] No suitable EGL configuration found: 0x3000"]}'
    assert (
        cure in read(request_for("small-texture", in_tmp / "pair", INTO_DEPTH, options=options), result).finding.remedy
    )


def test_sizes_follow_units_levels_faces_and_shared_contexts(in_tmp):
    trace = PatWriter()
    trace.call("eglCreateContext", 1, 1, 0, 0, 10)
    trace.call("eglCreateContext", 1, 1, 10, 0, 11)
    trace.call("eglMakeCurrent", 1, 1, 1, 10)
    trace.call("glBindTexture", TEXTURE_2D, 5)
    trace.call("glActiveTexture", UNIT + 1)
    trace.call("glBindTexture", CUBE_MAP, 6)
    trace.call("glTexImage2D", FACE, 0, 0, 8, 8)
    trace.call("glActiveTexture", UNIT)
    trace.call("glTexStorage2D", TEXTURE_2D, 3, 0, 40, 20)
    trace.call("eglMakeCurrent", 1, 1, 1, 11)
    trace.call("glBindFramebuffer", FRAMEBUFFER, 1)
    level = trace.call("glFramebufferTexture2D", FRAMEBUFFER, COLOUR, TEXTURE_2D, 5, 2)
    face = trace.call("glFramebufferTexture2D", FRAMEBUFFER, COLOUR, FACE, 6, 0)
    reading = trace.call("glBindFramebuffer", READ, 2)
    renderbuffer = trace.call("glFramebufferRenderbuffer", FRAMEBUFFER, COLOUR, 0, 5)
    found = surfaces_at(PatraceReader(trace.write(in_tmp / "a.pat"), "a"), {level, face, reading, renderbuffer})
    assert [surfaces.textures.get(COLOUR) for surfaces in found.values()] == [(10, 5), (8, 8), (8, 8), None]
