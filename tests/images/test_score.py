import hashlib
import subprocess
from pathlib import Path

import msgspec
import numpy as np
import pytest

from swapshot.images.files import load_rgb, save_png
from swapshot.images.score import score
from swapshot.records.errors import StepError
from swapshot.records.files import read_json, write_json
from swapshot.records.outputs import ReplayRecord, ScoreRecord, Target, TraceFacts
from swapshot.records.specs import Criteria, Limits, Region, ScoreSpec
from swapshot.records.step import run_step
from tests.support.pictures import flat, levels, noise, painted
from tests.support.scripts import command_for

pytestmark = pytest.mark.usefixtures("in_tmp")

PICTURE = noise(300, 400) // 4
SPOTTED = painted(PICTURE, Region(16, 16, 40, 30), 255)
DARKER = levels(PICTURE * 0.93)
STRICT = Criteria(tolerance="strict")
MD5 = hashlib.md5(PICTURE.tobytes()).hexdigest()


def spec_for(actual, *goldens, **settings):
    """Goldens are pixels, which are saved as 0.png, 1.png and so on, or paths."""
    if actual is not None:
        save_png(Path("pair/actual.png"), actual)
    replay = ReplayRecord(
        trace=TraceFacts(format="apitrace", sha256="", size=0, api="gl", window_system="egl"),
        target=Target(call=None, swap=None, swap_call=None, mapping="no-swap"),
        actual="" if actual is None else "pair/actual.png",
    )
    write_json(Path("pair/replay.json"), replay)
    paths = [golden if isinstance(golden, str) else f"{index}.png" for index, golden in enumerate(goldens)]
    for path, golden in zip(paths, goldens, strict=True):
        if not isinstance(golden, str):
            save_png(Path(path), golden)
    return ScoreSpec(
        digest="d",
        record="pair/score.json",
        diff="pair/diff.png",
        supersedes=("diff.png",),
        replay_record="pair/replay.json",
        goldens=tuple(paths),
        **settings,
    )


def test_a_mismatch_says_how_much_and_where():
    record = score(spec_for(SPOTTED, PICTURE))
    found = record.comparison
    assert (record.image, record.golden, record.diff) == ("mismatch", "0.png", "pair/diff.png")
    assert record.cause == (
        f"The picture differs from 0.png in 256 pixels: ssim is {found.ssim:.5f} "
        f"and the worst tile, at {found.worst_region}, is {found.worst_tile:.5f} (below 0.4)."
    )


def test_a_score_just_below_the_threshold_is_not_rounded_up_to_it():
    golden = PICTURE.copy()
    golden[9, 9, 0] += 1
    record = score(spec_for(PICTURE, golden, criteria=Criteria(threshold=1.0)))
    assert f"1 pixel: ssim is {record.comparison.ssim} (below 1.0)" in record.cause


def test_a_passing_golden_beats_a_failing_one_that_scores_higher():
    noisy = PICTURE + noise(300, 400, 1) % 7
    assert score(spec_for(PICTURE, SPOTTED)).comparison.ssim > score(spec_for(PICTURE, noisy)).comparison.ssim
    record = score(spec_for(PICTURE, SPOTTED, noisy, SPOTTED))
    assert (record.image, record.golden, record.cause) == ("match", "1.png", "")


def test_the_highest_score_is_reported_and_a_tie_goes_to_the_earlier():
    assert score(spec_for(PICTURE, 255 - PICTURE, SPOTTED, SPOTTED)).golden == "1.png"


def test_an_unusable_golden_is_an_error_although_another_matches():
    with pytest.raises(StepError, match=r"lost\.png does not exist"):
        score(spec_for(PICTURE, PICTURE, "lost.png"))


def test_a_golden_of_another_size_is_excused_only_by_a_match():
    assert score(spec_for(PICTURE, PICTURE[:50], PICTURE)).golden == "1.png"
    for others in ([], [SPOTTED]):
        with pytest.raises(StepError, match=r"is 400x300 and the golden 400x50 \(0\.png\)"):
            score(spec_for(PICTURE, PICTURE[:50], *others))


@pytest.mark.parametrize("settings", [{"goldens": ("0.png",)}, {"checksum": MD5}])
def test_the_size_limit_is_the_specs(settings):
    spec = spec_for(PICTURE, PICTURE, limits=Limits(image_pixels=119_999))
    with pytest.raises(StepError, match=r"limits\.image_pixels"):
        score(msgspec.structs.replace(spec, **{"goldens": (), **settings}))


@pytest.mark.parametrize(
    ("goldens", "checksum", "image"),
    [
        ([], MD5, "match"),
        ([], MD5.upper(), "match"),
        ([], "0" * 32, "mismatch"),
        ([PICTURE], MD5, "match"),
        ([PICTURE], "0" * 32, "mismatch"),
        ([SPOTTED], MD5, "mismatch"),
    ],
)
def test_golden_and_checksum_must_both_hold(goldens, checksum, image):
    record = score(spec_for(PICTURE, *goldens, checksum=checksum))
    assert (record.image, record.checksum) == (image, MD5)
    assert (MD5 in record.cause) == (checksum == "0" * 32)


@pytest.mark.parametrize("actual", [PICTURE, None])
def test_nothing_to_judge_by_gives_no_verdict_and_leaves_no_old_diff(actual):
    diff = Path(score(spec_for(PICTURE, SPOTTED)).diff)
    assert run_step(spec_for(actual), score) == ScoreRecord(digest="d", image="")
    assert not diff.exists()


def test_an_expectation_without_a_picture_asks_for_a_target_call():
    for spec in (spec_for(None, PICTURE), spec_for(None, checksum=MD5)):
        with pytest.raises(StepError, match="target_call"):
            score(spec)


def test_the_heat_map_reads_by_brightness_alone():
    golden = flat(20, 300, 0)
    actual = golden.copy()
    actual[10, :256, 2] = np.arange(256)
    actual[[1, 5, 15]] = golden[[1, 5, 15]] = 255
    golden[16] = 255
    criteria = Criteria(crop=Region(300, 17, 0, 3), ignore=(Region(300, 4, 0, 14),))
    heat = load_rgb(Path(score(spec_for(actual, golden, criteria=criteria)).diff))
    brightness = heat @ [0.299, 0.587, 0.114]
    assert heat.shape == actual.shape
    assert np.all(np.diff(brightness[10, :256]) >= 0)
    assert brightness[10, 1] > brightness[5, 0]  # the least difference outshines an equal white pixel
    assert brightness[5, 0] > brightness[6, 0] > brightness[1, 0] > brightness[0, 0]  # cropped away: dim but visible
    assert np.array_equal(heat[[15, 16]], heat[[1, 0]])  # and so is what is ignored, although it differs


@pytest.mark.parametrize(("actual", "image"), [(PICTURE, "match"), (SPOTTED, "mismatch")])
def test_the_script_writes_its_record_and_starts_scikit_image_only_for_a_difference(actual, image):
    command = ["env", "PYTHONPROFILEIMPORTTIME=1", *command_for("score", spec_for(actual, PICTURE, criteria=STRICT))]
    imports = subprocess.run(command, capture_output=True, text=True, check=True).stderr.split()
    record = read_json("pair/score.json", ScoreRecord)
    assert (record.image, record.digest, load_rgb(Path(record.diff)).shape) == (image, "d", PICTURE.shape)
    assert {"numpy", "scipy", "skimage"} & set(imports) == (
        {"numpy", "scipy", "skimage"} if image == "mismatch" else set()
    )


def test_a_picture_that_only_the_further_gates_fail_names_the_way_back():
    assert score(spec_for(DARKER, PICTURE)).image == "match"
    cause = score(spec_for(DARKER, PICTURE, criteria=STRICT)).cause
    assert "pixels: it is 7% darker overall (over the brightness gate's limit of 2%)." in cause
    assert cause.endswith("change `tolerance` from strict to ssim-only.")


@pytest.mark.parametrize(
    ("actual", "settings"),
    [
        (SPOTTED, {"criteria": STRICT}),
        (DARKER, {"criteria": STRICT, "checksum": MD5}),
        (DARKER, {"criteria": Criteria(tolerance="strict", max_pixels=5)}),
    ],
)
def test_no_way_back_is_named_that_would_still_fail(actual, settings):
    cause = score(spec_for(actual, PICTURE, **settings)).cause
    assert "gate's limit" in cause
    assert "ssim-only" not in cause


def test_the_golden_that_passes_every_gate_wins():
    noisy = levels(PICTURE + (noise(300, 400, 1) % 7 - 3.0))
    assert score(spec_for(PICTURE, DARKER, noisy)).golden == "0.png"
    record = score(spec_for(PICTURE, DARKER, noisy, criteria=STRICT))
    assert (record.image, record.golden) == ("match", "1.png")
