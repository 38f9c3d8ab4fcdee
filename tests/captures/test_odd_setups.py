"""What RenderDoc can be brought to capture on this machine, and what is found to be beyond it."""

from pathlib import Path

import pytest
from msgspec.structs import replace

from tests.support.demo import BLOOM, CHECKOUT, CUBE, TARGET_SWAP
from tests.support.replays import LLVMPIPE, ZINK, capture, made_for, record_rectangles, script, verdict_on
from tests.support.workspace import row

pytestmark = pytest.mark.renderdoc

ODD = CHECKOUT / "tests/samples/odd-traces"
ON_ZINK = pytest.param(ZINK, marks=pytest.mark.lavapipe, id="zink")


@pytest.mark.slow
def test_a_long_gles_trace_keeps_its_textures_at_the_cost_of_one_replay(workspace):
    workspace.configure(capture="always")
    workspace.table(row(CUBE, options="per-frame-delay=500000"))
    workspace.swapshot("run")
    assert float(workspace.summary()["cube", "llvmpipe"]["capture_ssim"]) > 0.999
    assert workspace.replays() == ["cube/llvmpipe", "cube/llvmpipe+capture"]


@pytest.mark.slow
@pytest.mark.parametrize("backend", [LLVMPIPE, ON_ZINK])
@pytest.mark.parametrize("swap", [10, 11])
def test_either_of_two_windows(backend, swap):
    spec = capture(ODD / "two-windows.trace", backend, swap=swap)
    record = verdict_on(spec)
    assert (record.verdict, record.frame, record.thumbnail_ssim) == ("valid", swap - 1, 1)
    assert len(list(Path().rglob("*.rdc"))) == 1


@pytest.mark.lavapipe
def test_on_zink_a_window_that_never_presents_is_passed_over():
    """GTK4 and SFML make one first."""
    spec = capture(record_rectangles(habit="hidden-window"), ZINK, swap=2)
    assert (made_for(spec).capture.frame, len(made_for(spec).tries)) == (2, 2)
    assert verdict_on(spec).thumbnail_ssim == 1


def test_a_crash_in_a_further_replay_keeps_the_capture_that_is_in_hand():
    """The first replay's picture is replaced, so that its capture does not match and the search goes on."""
    text = (
        f'case "$*" in */try-2/*) exit 3;; esac\neglretrace "$@"\ncp "{CUBE.golden}" pair/capture/*{BLOOM.target}.png'
    )
    backend = replace(LLVMPIPE, program=script("crashes-later", f"#!/bin/sh\n{text}"))
    record = verdict_on(capture(BLOOM.unpack(Path()), backend, call=BLOOM.target))
    assert (record.verdict, record.frame, "Another replay" in record.note) == ("unverified", TARGET_SWAP, True)


def test_a_swap_that_renderdoc_does_not_count_is_made_up_for():
    record = verdict_on(capture(BLOOM.unpack(Path()), call=BLOOM.target, options={"ignore-calls": str(BLOOM.swaps[2])}))
    assert (record.verdict, record.frame) == ("valid", TARGET_SWAP - 1)


@pytest.mark.parametrize(
    ("trace", "env", "words"),
    [
        (lambda: CUBE.path, {"WAFFLE_PLATFORM": "surfaceless_egl"}, "surfaceless"),
        (lambda: ODD / "terminator.trace", {}, "frame terminator"),
        (lambda: record_rectangles(habit="damage"), {}, "swaps with damage"),
    ],
    ids=["surfaceless", "terminator", "damage"],
)
def test_what_presents_nothing_is_unsupported_after_one_replay(trace, env, words):
    made = made_for(capture(trace(), replace(LLVMPIPE, env=LLVMPIPE.env | env)))
    assert (made.capture.state, len(made.tries)) == ("unsupported", 1)
    assert words in made.capture.note


def test_a_driver_that_cannot_start_under_renderdoc_is_unsupported():
    """As gl4es, which RenderDoc's hooks put out of the way, so that the replayer gets the wrong kind of context."""
    program = script("replayer", '#!/bin/sh\nMESA_GL_VERSION_OVERRIDE=2.1 exec eglretrace "$@"')
    made = made_for(capture(BLOOM.unpack(Path()), replace(LLVMPIPE, program=program), call=BLOOM.target))
    assert made.capture.state == "unsupported"
    assert "ends before its first frame" in made.capture.note
