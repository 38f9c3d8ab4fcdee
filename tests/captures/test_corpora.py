"""Other projects' traces: fixed-function GL, which only Zink makes capturable."""

import tarfile
from pathlib import Path

import pytest

from swapshot.captures.validate import validate
from swapshot.replayers import apitrace, local
from tests.captures.rig import LLVMPIPE, ZINK, capture, replay_of, request_for, same_pixels, verdict_on

pytestmark = pytest.mark.slow

GL4ES = [("glxgears", 8203, 310), ("neverball", 78750, 2)]


def unpacked(corpora, name):
    with tarfile.open(corpora / f"gl4es/{name}.tgz") as archive:
        Path(f"{name}.trace").write_bytes(archive.extractfile(f"{name}.trace").read())
    return Path(f"{name}.trace")


def is_plain_picture(spec, trace, call):
    plain = local.run(apitrace, request_for(trace, spec.backend, call=call, folder="plain"))
    return same_pixels(replay_of(spec).actual, plain.output.pictures[call])


@pytest.mark.parametrize(("name", "call", "swap"), GL4ES)
def test_fixed_function_gl_is_unsupported(corpora, name, call, swap):
    trace = unpacked(corpora, name)
    spec = capture(trace, LLVMPIPE, call=call)
    record = verdict_on(spec)
    assert record.verdict == "unsupported"
    assert "glBegin" in record.note
    assert is_plain_picture(spec, trace, call)


def capture_on_zink(trace, **aim):
    """Debian 12's Zink now and then crashes under RenderDoc on display lists."""
    for attempt in range(12):
        spec = capture(trace, ZINK, **aim | {"folder": f"{aim['folder']}-{attempt}"})
        if not replay_of(spec).crash_under_capture:
            break
    return spec


@pytest.mark.parametrize(("name", "call", "swap"), GL4ES)
def test_zink_tells_the_frame_from_the_one_before(corpora, name, call, swap):
    trace = unpacked(corpora, name)
    right = capture_on_zink(trace, call=call, folder="right")
    record = verdict_on(right)
    assert (record.verdict, record.frame) == ("valid", swap)
    assert is_plain_picture(right, trace, call)
    assert verdict_on(capture_on_zink(trace, call=call, folder="early", capture_frame=swap - 1)).verdict == "invalid"


@pytest.mark.parametrize(
    ("name", "verdict"), [("tri_glsl", "valid"), ("glxsimple", "valid"), ("tri", "invalid")], ids=lambda value: value
)
def test_small_traces_on_zink(corpora, name, verdict):
    """tri has only frame 0, which is drawn into a window of 32x32."""
    assert verdict_on(capture(corpora / f"apitrace-tests/{name}.trace", ZINK)).verdict == verdict


def test_a_frame_of_a_second_window_is_never_valid(corpora):
    spec = capture(corpora / "apitrace-tests/glthreads.trace", ZINK, swap=1)
    assert replay_of(spec).capture.state == "missing"
    assert validate(spec).verdict == "invalid"
