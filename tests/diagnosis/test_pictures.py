"""What counts as noise, and what a transform may be credited with."""

import numpy as np
import pytest

from swapshot.diagnosis.noise import FAINT, STRONG, beyond_noise, bounds, really_differ, tolerance_between
from swapshot.diagnosis.transforms import explain
from swapshot.images.files import load_rgb
from swapshot.records.specs import Criteria, Region
from tests.support.demo import BLOOM, CUBE, MISSING_TOWER
from tests.support.pictures import brightened, levels

GOLDEN = load_rgb(CUBE.golden)


def spoilt(picture, where=np.s_[100:120, 40:60]):
    picture = picture.copy()
    picture[where] ^= 128
    return picture


def test_rounding_and_single_pixels_are_noise():
    rounded = levels(GOLDEN + np.random.default_rng(0).integers(-4, 5, GOLDEN.shape))
    assert not beyond_noise(spoilt(rounded, np.s_[::9, ::11]), GOLDEN).any()


@pytest.mark.parametrize("where", [np.s_[8:11, 8:11], np.s_[9, 8:14]], ids=["3x3 block", "thin line"])
def test_a_few_pixels_together_are_not(where):
    assert beyond_noise(spoilt(GOLDEN, where), GOLDEN).any()


def test_only_what_the_case_judges_counts():
    wrong = spoilt(GOLDEN)
    assert bounds(beyond_noise(wrong, GOLDEN)) == Region(20, 20, 40, 100)
    assert not beyond_noise(wrong, GOLDEN, Criteria(ignore=(Region(20, 20, 40, 100),))).any()
    assert not beyond_noise(wrong, GOLDEN, Criteria(crop=Region(0, 100, 0, 0))).any()


def test_a_faint_difference_everywhere_raises_the_tolerance():
    assert tolerance_between(spoilt(GOLDEN), GOLDEN, Criteria()) == FAINT
    assert tolerance_between(spoilt(levels(GOLDEN + 12.0)), GOLDEN, Criteria()) == STRONG


def moved_down(picture):
    return np.vstack([np.zeros_like(picture[:1]), picture[:-1]])


CHANGES = {
    "upside down": lambda picture: picture[::-1],
    "mirrored": lambda picture: picture[:, ::-1],
    "GBR as RGB": lambda picture: picture[..., [1, 2, 0]],
    "moved 1 px down": moved_down,
    "moved 7 px left": lambda picture: np.roll(picture, -7, axis=1),
    "is brighter": lambda picture: levels(picture * 1.5),
    "is darker": lambda picture: levels(picture - 30.0),
    "gamma": lambda picture: levels(255 * (picture / 255) ** 2.2),
}


@pytest.mark.parametrize("words", CHANGES)
@pytest.mark.parametrize("demo", [BLOOM, MISSING_TOWER], ids=lambda demo: demo.name)
def test_a_transform_must_explain_the_whole_difference(demo, words):
    golden = load_rgb(demo.golden)
    changed = CHANGES[words](golden)
    assert words in explain(changed, golden, Criteria())
    assert not explain(spoilt(changed), golden, Criteria())


def test_blank():
    assert explain(np.zeros_like(GOLDEN), GOLDEN, Criteria()) == "blank: the picture is all #000000."
    assert explain(GOLDEN, np.full_like(GOLDEN, 255), Criteria()) == "blank: the golden is all #ffffff."


def test_a_fault_at_the_edge_is_no_shift():
    stripes = np.repeat(GOLDEN[120:121], 240, axis=0)  # moving it up or down changes nothing
    assert not explain(spoilt(stripes, np.s_[:8]), stripes, Criteria())


def test_a_slight_shade_that_fails_the_case_is_no_noise():
    shaded = brightened(GOLDEN, Region(40, 40, 40, 100), 6)
    assert really_differ(shaded, GOLDEN, Criteria(tolerance="strict"))
    assert not really_differ(shaded, GOLDEN, Criteria(tolerance="normal"))
    assert not really_differ(spoilt(GOLDEN, np.s_[::9, ::11]), GOLDEN, Criteria(tolerance="exact"))
