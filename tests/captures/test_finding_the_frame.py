"""MobileGL's stand-ins stop before the target swap, and the app swaps a window of its own. Pixels are the judge."""

import subprocess
from pathlib import Path

import numpy as np
import pytest
from msgspec.structs import replace

from swapshot.images.files import load_rgb
from tests.support.demo import CUBE, SKYLINE, TARGET_SWAP
from tests.support.phone_jobs import backend, desktop
from tests.support.replays import capture, made_for, verdict_on
from tests.support.rig.phone import CAPTURES

pytestmark = [pytest.mark.android, pytest.mark.slow, pytest.mark.renderdoc]

MODES = ["DirectGLES", pytest.param("DirectVulkan", marks=pytest.mark.lavapipe)]


def cut_cube():
    """As MobileGL's fixtures are: the set-up, a swap, and the target's frame."""
    subprocess.run(["gltrim", f"--frames={TARGET_SWAP}", "-o", "cut.trace", CUBE.path], check=True, capture_output=True)
    return Path("cut.trace")


def shows_the_scored_frame(spec):
    """By RenderDoc's own command, and none of our comparisons."""
    subprocess.run(["renderdoccmd", "thumb", "-o", "thumb.png", spec.rdc], check=True, capture_output=True)
    return np.abs(load_rgb(Path("thumb.png")).astype(int) - load_rgb(CUBE.golden)).mean() < 0.1


def still_scene(first_swap=0):
    """The calls to leave out, so that the cube stands still after that swap."""
    dump = subprocess.check_output(["apitrace", "dump", "--multiline=no", "--grep=glUniform", CUBE.path], text=True)
    calls = [int(line.split()[0]) for line in dump.splitlines() if line[:1].isdigit()]
    return ",".join(str(call) for call in calls if call > CUBE.swaps[first_swap])


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("ui_swaps", ["", "-1 -1"], ids=["no-ui", "two-ui-swaps"])
@pytest.mark.parametrize("is_cut", [False, True], ids=["full", "cut"])
def test_the_scored_frame_is_captured(phone, mode, ui_swaps, is_cut):
    phone.misbehave("ui-swaps", ui_swaps)
    before = phone.state()
    spec = capture(cut_cube(), backend(mode)) if is_cut else capture(CUBE.path, backend(mode), call=CUBE.target)
    assert len(phone.launches()) <= 3
    record = verdict_on(spec)
    assert shows_the_scored_frame(spec)
    # On a busy machine, RenderDoc can turn to the trace's window too late for its second frame.
    was_late = is_cut and ui_swaps and "first frame of a GL context" in record.note
    expected = "unverified" if was_late else "valid"
    assert (record.verdict, record.frame) == (expected, made_for(spec).capture_frame), record.note
    assert (phone.state(), phone.files(CAPTURES)) == (before, [])


def test_an_offset_is_told_remembered_and_checked(phone):
    def capture_with(ui_swaps, folder):
        phone.misbehave("ui-swaps", ui_swaps)
        spec = capture(CUBE.path, backend(), call=CUBE.target, folder=folder, offsets="offsets")
        record = verdict_on(spec)
        assert (record.verdict, shows_the_scored_frame(spec)) == ("valid", True)
        return record, [len(one.heard.frames) for one in made_for(spec).tries]

    first, _ = capture_with("-1 -1 3", "first")
    assert (first.frame, "an offset of +3" in first.note) == (TARGET_SWAP + 3, True)
    assert capture_with("-1 -1 3", "second")[1] == [1]  # one replay, which captured one frame
    assert capture_with("-1", "fewer")[0].frame == TARGET_SWAP + 1


@pytest.mark.parametrize("ui_swaps", ["7 7", "8", "-1 -1 7 8 8", "-1 " * 12], ids=str.strip)
def test_with_ui_swaps_near_the_target_it_is_the_scored_frame_or_not_valid(phone, ui_swaps):
    phone.misbehave("ui-swaps", ui_swaps)
    spec = capture(CUBE.path, backend(), call=CUBE.target)
    assert len(phone.launches()) <= 3
    assert verdict_on(spec).verdict != "valid" or shows_the_scored_frame(spec)


def test_a_target_in_the_middle_of_a_frame_is_held_against_its_swap(phone):
    record = verdict_on(capture(SKYLINE.unpack(Path()), backend(), call=SKYLINE.target))
    assert (record.verdict, record.frame, len(phone.launches())) == ("valid", TARGET_SWAP, 1)


@pytest.mark.parametrize("fault", ["refuse-dumps", "ignore-dumps"])
@pytest.mark.parametrize("mode", MODES)
def test_without_run_on_it_falls_back_to_mobilegls_rule(phone, mode, fault):
    phone.misbehave(fault)
    spec = capture(CUBE.path, backend(mode), call=CUBE.target)
    assert len(phone.launches()) <= 3
    record = verdict_on(spec)
    if mode == "DirectGLES":  # the target's frame never ends
        assert record.verdict == "unsupported"
    else:
        assert (record.verdict, record.frame) == ("unverified", TARGET_SWAP - 1)
        assert ("invalid texture dump" if fault == "refuse-dumps" else "taken by its number") in record.note


def test_a_still_scene_teaches_no_offset_and_needs_the_run_on(phone):
    phone.misbehave("drop-calls", still_scene())
    phone.misbehave("ui-swaps", "-1 -1")
    made = made_for(capture(CUBE.path, backend(), call=CUBE.target, offsets="offsets"))
    assert (made.capture_frame, made.doubt) == (TARGET_SWAP + 2, "")
    phone.misbehave("ignore-dumps")
    made = made_for(capture(CUBE.path, backend(), call=CUBE.target, offsets="offsets", folder="again"))
    assert made.tries[0].aim.first < TARGET_SWAP
    assert "did not show that it went past the target swap" in made.doubt


@pytest.mark.parametrize("ui_swaps", ["", "-1"])
def test_a_frame_before_the_target_that_looks_the_same_is_not_valid(phone, ui_swaps):
    phone.misbehave("drop-calls", still_scene(TARGET_SWAP - 2))
    phone.misbehave("ui-swaps", ui_swaps)
    phone.misbehave("ignore-dumps")
    record = verdict_on(capture(CUBE.path, backend(), call=CUBE.target, offsets="offsets"))
    assert (record.verdict, "may be an earlier one" in record.note) == ("unverified", True)
    assert not Path("offsets").exists()


def test_a_users_later_dump_point_does_not_make_a_later_frame_valid(phone):
    options = {"texture_2d_dumps": f"{CUBE.swaps[TARGET_SWAP + 2] + 1},1,0,files"}
    assert verdict_on(capture(CUBE.path, backend(), call=CUBE.target, options=options)).verdict == "valid"
    phone.misbehave("drop-calls", still_scene())
    record = verdict_on(capture(CUBE.path, backend(), call=CUBE.target, options=options, folder="still"))
    assert (record.verdict, record.frame) == ("unverified", TARGET_SWAP)


def test_in_a_still_scene_the_search_goes_on_to_the_last_frame(phone):
    phone.misbehave("drop-calls", still_scene())
    phone.misbehave("ui-swaps", "-1 " * 9)
    record = verdict_on(capture(CUBE.path, backend(), call=CUBE.target))
    assert (record.verdict, record.frame) == ("valid", TARGET_SWAP + 9), record.note


def test_a_named_earlier_frame_of_a_still_scene_is_told_from_the_targets(phone):
    phone.misbehave("drop-calls", still_scene())
    record = verdict_on(capture(CUBE.path, backend(), call=CUBE.target, capture_frame=TARGET_SWAP - 2))
    assert (record.verdict, record.is_other_frame) == ("unverified", True)


def test_one_crash_is_not_taken_for_a_refusal_to_run_on(phone):
    phone.misbehave("crash-under-renderdoc", "once")
    spec = capture(CUBE.path, backend(), call=CUBE.target)
    assert (verdict_on(spec).verdict, shows_the_scored_frame(spec)) == ("valid", True)


@pytest.mark.parametrize(("offset", "verdict"), [(0, "valid"), (-1, "unverified")])
def test_a_named_offset_is_obeyed_in_one_replay(phone, offset, verdict):
    record = verdict_on(capture(CUBE.path, replace(backend(), frame_offset=offset, offset_is_named=True), swap=8))
    assert (record.frame, record.verdict, len(phone.launches())) == (8 + offset, verdict, 1)


@pytest.mark.parametrize(("options", "launches"), [({"use_pbuffer": "true"}, 0), ({}, 1)])
def test_a_pbuffer_is_unsupported_without_a_timeout(phone, options, launches):
    phone.misbehave("pbuffer")
    record = verdict_on(capture(CUBE.path, backend(capture_timeout=10_000), call=CUBE.target, options=options))
    assert (record.verdict, "pbuffer" in record.note, len(phone.launches())) == ("unsupported", True, launches)


@pytest.mark.lavapipe
def test_the_desktop_replayer_is_captured_on_vulkan_though_it_crashes_at_its_exit(in_tmp):
    spec = capture(CUBE.path, desktop(in_tmp, "DirectVulkan"), call=CUBE.target)
    record = verdict_on(spec)
    assert (record.verdict, shows_the_scored_frame(spec)) == ("valid", True), record.note
    assert "SIGSEGV after the replay was complete" in " ".join(made_for(spec).warnings)
    assert len(list(Path().rglob("*.rdc"))) == 1
    assert verdict_on(capture(CUBE.path, desktop(in_tmp), call=CUBE.target, folder="gles")).verdict == "unsupported"
