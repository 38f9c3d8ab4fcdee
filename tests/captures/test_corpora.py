"""Other projects' traces: fixed-function GL, which only Zink makes capturable."""

import tarfile
from pathlib import Path

import pytest

from swapshot.captures.validate import validate
from swapshot.replayers import apitrace, local
from tests.captures.rig import LLVMPIPE, ZINK, capture, replay_of, request_for, same_pixels, verdict_on

pytestmark = pytest.mark.slow


def unpacked(corpora, name):
    with tarfile.open(corpora / f"gl4es/{name}.tgz") as archive:
        Path(f"{name}.trace").write_bytes(archive.extractfile(f"{name}.trace").read())
    return Path(f"{name}.trace")


def is_plain_picture(spec, trace, call):
    plain = local.run(apitrace, request_for(trace, spec.backend, call=call, folder="plain"))
    return same_pixels(replay_of(spec).actual, plain.output.pictures[call])


@pytest.mark.parametrize(("name", "call"), [("glxgears", 8203), ("neverball", 78750)])
def test_fixed_function_gl_is_unsupported(corpora, name, call):
    trace = unpacked(corpora, name)
    spec = capture(trace, LLVMPIPE, call=call)
    record = verdict_on(spec)
    assert record.verdict == "unsupported"
    assert "glBegin" in record.note
    assert is_plain_picture(spec, trace, call)


@pytest.mark.lavapipe
def test_zink_tells_glxgears_frame_from_the_one_before(corpora):
    """The two differ in 200 pixels, for an SSIM of 0.9955."""
    trace = unpacked(corpora, "glxgears")
    right = capture(trace, ZINK, call=8203)
    assert verdict_on(right).verdict == "valid"
    assert same_pixels(replay_of(right).actual, corpora / "gl4es/glxgears.0000008203.png")
    assert verdict_on(capture(trace, ZINK, call=8203, folder="early", capture_frame=309)).verdict == "invalid"


@pytest.mark.lavapipe
def test_neverball_on_zink_keeps_its_picture_whether_or_not_it_crashes_under_renderdoc(corpora):
    trace = unpacked(corpora, "neverball")
    spec = capture(trace, ZINK, call=78750)
    assert is_plain_picture(spec, trace, 78750)
    if replay_of(spec).crash_under_capture:
        assert replay_of(spec).capture.state == "missing"
    else:
        assert verdict_on(spec).verdict == "valid"


@pytest.mark.parametrize(
    ("name", "verdict"), [("tri_glsl", "valid"), ("glxsimple", "valid"), ("tri", "invalid")], ids=lambda value: value
)
@pytest.mark.lavapipe
def test_small_traces_on_zink(corpora, name, verdict):
    """tri has only frame 0, which is drawn into a window of 32x32."""
    # A trace's last frame is sometimes lost on Zink. The next run replays it, and so does this.
    attempts = (capture(corpora / f"apitrace-tests/{name}.trace", ZINK, folder=f"try{n}") for n in range(5))
    spec = next(spec for spec in attempts if replay_of(spec).capture.state != "missing")
    assert verdict_on(spec).verdict == verdict


def test_a_frame_of_a_second_window_is_never_valid(corpora):
    spec = capture(corpora / "apitrace-tests/glthreads.trace", ZINK, swap=1)
    assert replay_of(spec).capture.state == "missing"
    assert validate(spec).verdict == "invalid"
