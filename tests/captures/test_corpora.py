"""Other projects' traces: fixed-function GL, which only Zink makes capturable."""

import tarfile
from pathlib import Path

import pytest

from swapshot.records.errors import StepError
from swapshot.replayers import policy
from tests.support.replays import (
    LLVMPIPE,
    ZINK,
    capture,
    capture_taken_for_the_targets,
    request_for,
    same_pixels,
    verdict_on,
)

pytestmark = pytest.mark.slow


def unpacked(corpora, name):
    with tarfile.open(corpora / f"gl4es/{name}.tgz") as archive:
        Path(f"{name}.trace").write_bytes(archive.extractfile(f"{name}.trace").read())
    return Path(f"{name}.trace")


@pytest.mark.parametrize(("name", "call"), [("glxgears", 8203), ("neverball", 78750)])
def test_fixed_function_gl_is_unsupported(corpora, name, call):
    trace = unpacked(corpora, name)
    spec = capture(trace, LLVMPIPE, call=call)
    record = verdict_on(spec)
    assert record.verdict == "unsupported"
    assert "glBegin" in record.note


@pytest.mark.lavapipe
def test_zink_tells_glxgears_frame_from_the_one_before(corpora):
    """The two differ in 200 pixels, for an SSIM of 0.9955."""
    trace = unpacked(corpora, "glxgears")
    right = capture(trace, ZINK, call=8203)
    assert verdict_on(right).verdict == "valid"
    plain = policy.run(request_for(trace, ZINK, call=8203, folder="plain"))
    assert same_pixels(plain.output.pictures[8203], corpora / "gl4es/glxgears.0000008203.png")
    assert verdict_on(capture_taken_for_the_targets(trace, ZINK, 8203, 309, "early")).verdict == "unverified"


@pytest.mark.lavapipe
def test_neverball_on_zink_gives_a_valid_capture_unless_it_crashes_under_renderdoc(corpora):
    try:
        found = verdict_on(capture(unpacked(corpora, "neverball"), ZINK, call=78750)).verdict
    except StepError as error:
        found = str(error).partition(":")[0]
    assert found in ("valid", "The replay under RenderDoc failed")


@pytest.mark.parametrize(
    ("name", "verdict"), [("tri_glsl", "valid"), ("glxsimple", "valid"), ("tri", "unverified")], ids=lambda value: value
)
@pytest.mark.lavapipe
def test_small_traces_on_zink(corpora, name, verdict):
    """tri has only frame 0, which is drawn into a window of 32x32."""
    assert verdict_on(capture(corpora / f"apitrace-tests/{name}.trace", ZINK)).verdict == verdict
