"""The faults that SSIM lets through, and the differences between drivers that must pass."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageDraw, ImageFont

from swapshot.images.compare import compare
from swapshot.images.files import load_rgb, open_rgb
from swapshot.images.wording import describe_breach
from swapshot.records.specs import Criteria, Region
from tests.support.demo import BLOOM, CUBE, MISSING_TOWER
from tests.support.pictures import brightened, flat, levels, noise, painted

SKY = load_rgb(MISSING_TOWER.golden)
BOTH = pytest.mark.parametrize("tolerance", ["normal", "strict"])


def gates(actual, golden, tolerance="normal", **criteria):
    found = compare(actual, golden, Criteria(tolerance=tolerance, **criteria))
    assert not (found.matches and found.breaches)
    return [breach.gate for breach in found.breaches]


def drawn(picture, paint):
    canvas = Image.fromarray(picture)
    paint(ImageDraw.Draw(canvas), *canvas.size)
    return np.asarray(canvas)


def labelled(picture, text):
    def paint(draw, _, height):
        draw.rectangle((6, height - 22, 60, height - 6), (30, 30, 40))
        draw.text((10, height - 20), text, "white", ImageFont.load_default(10))

    return drawn(picture, paint)


def lined(picture, drop=0):
    return drawn(picture, lambda draw, width, height: draw.line((0, height // 5, width, height // 5 + drop), "silver"))


def without_green(picture):
    y, x = np.unravel_index(picture[16:-16, 16:-16, 1].argmax(), (picture.shape[0] - 32, picture.shape[1] - 32))
    picture = picture.copy()
    picture[y : y + 32, x : x + 32, 1] = 0
    return picture


def lit(picture):
    return picture.max(axis=2, keepdims=True) > 150


# Each gives the wrong picture and its golden.
FAULTS = {
    "more red": lambda scene: (levels(scene * (1.12, 1, 1)), scene),
    "less blue": lambda scene: (levels(scene * (1, 1, 0.88)), scene),
    "darker": lambda scene: (levels(scene * 0.9), scene),
    "dim objects": lambda scene: (levels(np.where(lit(scene), scene * 0.85, scene)), scene),
    "dim objects on black": lambda scene: (levels(scene * lit(scene) * 0.85), scene * lit(scene)),
    "no green": lambda scene: (without_green(scene), scene),
    "missing line": lambda scene: (scene, lined(scene)),
    "missing slanted line": lambda scene: (scene, lined(scene, 100)),
    "extra line": lambda scene: (lined(scene), scene),
    "HP 742": lambda scene: (labelled(scene, "HP 742"), labelled(scene, "HP 100")),
    "HP 180": lambda scene: (labelled(scene, "HP 180"), labelled(scene, "HP 100")),
}


@pytest.mark.parametrize("fault", FAULTS)
@pytest.mark.parametrize(
    ("demo", "size"),
    [(CUBE, (320, 240)), (BLOOM, (641, 479)), (MISSING_TOWER, (1280, 720))],
    ids=["small", "odd", "720p"],
)
def test_a_fault_fails_by_default_and_under_strict(demo, size, fault):
    wrong, golden = FAULTS[fault](np.asarray(open_rgb(demo.golden).resize(size)))
    assert gates(wrong, golden, "normal")
    assert gates(wrong, golden, "strict")


@BOTH
def test_a_wide_black_background_does_not_hide_a_tint_of_thin_lines(tolerance):
    golden = flat(720, 1280, 0)
    golden[::100] = 50
    assert gates(levels(golden * (1, 1, 0.88)), golden, tolerance) == ["brightness"]


def as_another_gpu(picture):
    return levels(picture + np.random.default_rng(0).integers(-2, 3, picture.shape))


@pytest.mark.parametrize("fault", ["less blue", "darker", "no green", "missing line", "HP 742", "HP 180"])
def test_the_room_for_another_gpu_hides_no_plain_fault(fault):
    wrong, golden = FAULTS[fault](SKY)
    assert gates(wrong, as_another_gpu(golden))


def test_normal_allows_other_lighting_only_if_the_golden_rounds_differently_too():
    relit = brightened(SKY, Region(40, 40, 20, 150), 20)
    assert gates(relit, as_another_gpu(SKY)) == []
    assert gates(relit, as_another_gpu(SKY), "strict")[0] == "colour"
    assert gates(relit, SKY)[0] == "colour"
    assert gates(relit, levels(SKY + 1.0))[0] == "colour"


def test_strict_sees_what_normal_allows():
    shaded = brightened(SKY, Region(40, 40, 20, 150), 6)
    assert (gates(shaded, SKY, "strict"), gates(shaded, SKY, "normal")) == (["colour"], [])


@BOTH
def test_what_correct_drivers_do_passes(tolerance):
    flipped = as_another_gpu(SKY)
    flipped[::9, ::11] ^= 128
    assert gates(flipped, SKY, tolerance) == []
    black = flat(100, 100, 0)
    dotted = black.copy()
    dotted[40:48:2, 40:46:2] = 100
    assert "spot" not in gates(dotted, black, tolerance)
    moved_edge = painted(black, Region(100, 51, 0, 0), 255), painted(black, Region(100, 50, 0, 0), 255)
    assert gates(*moved_edge, tolerance) == []
    assert gates(painted(black, Region(2, 1, 5, 5), 255), black, tolerance) == []
    assert gates(flat(100, 100, 5), flat(100, 100, 3), tolerance) == []


@BOTH
def test_a_shape_may_lie_one_pixel_off_but_not_two(tolerance):
    def shape(offset):
        return painted(flat(200, 200, 0), Region(60, 60, 20 + offset, 20 + offset), 255)

    assert gates(shape(1), shape(0), tolerance) == []
    assert "line" in gates(shape(2), shape(0), tolerance)


@BOTH
def test_specks_excuse_only_their_own_place(tolerance):
    golden = flat(240, 400, 120)
    actual = golden.copy()
    actual[:, 200:] = 120 + np.random.default_rng(0).choice([-45, 0, 45], (240, 200, 1), p=[0.05, 0.9, 0.05])
    assert gates(actual, golden, tolerance) == []
    assert gates(painted(actual, Region(4, 4, 20, 20), 60), golden, tolerance)[0] == "spot"
    assert "spot" in gates(painted(actual, Region(4, 4, 300, 100), 255), golden, tolerance)


@pytest.mark.parametrize(
    ("wrong", "words"),
    [
        (flat(64, 64, 180), "it is 10% darker overall (over the brightness gate's limit of 4%)"),
        (flat(64, 64, (224, 200, 176)), "it has 12% more red and 12% less blue overall"),
        (painted(flat(64, 64, 200), Region(16, 16, 30, 20), (200, 80, 200)), "16x16+30+20 has 120 levels less green"),
        (painted(flat(64, 64, 200), Region(4, 3, 30, 20), 0), "a spot at 4x3+30+20 has 12 pixels off by more than 40"),
        (painted(flat(64, 64, 200), Region(1, 14, 30, 20), 0), "thin line or detail at 1x14+30+20 is missing or extra"),
    ],
)
def test_a_breach_says_what_and_where_in_the_uncropped_picture(wrong, words):
    found = compare(wrong, flat(64, 64, 200), Criteria(tolerance="normal", crop=Region(58, 60, 5, 3)))
    assert words in describe_breach(found.breaches[0])


def test_exact_needs_equal_pixels():
    almost = painted(SKY, Region(1, 1, 7, 9), SKY[9, 7] + 1)
    (breach,) = compare(almost, SKY, Criteria(tolerance="exact")).breaches
    assert (breach.gate, breach.amount, breach.region) == ("exact", 1, Region(1, 1, 7, 9))
    assert compare(SKY, SKY, Criteria(tolerance="exact")).matches


@pytest.mark.parametrize("tolerance", ["ssim-only", "normal", "strict"])
@pytest.mark.parametrize(
    ("fuzz", "max_pixels", "passes"),
    [(5, 3, True), (4, 3, False), (5, 2, False), (9, None, True), (8, None, False), (None, 7, True), (None, 6, False)],
)
def test_fuzz_and_max_pixels(tolerance, fuzz, max_pixels, passes):
    actual = flat(50, 50, 100)
    actual[:4, 0, 0], actual[:3, 20, 2] = 105, 91
    found = gates(actual, flat(50, 50, 100), tolerance, fuzz=fuzz, max_pixels=max_pixels)
    assert found == ([] if passes else ["max_pixels"])


@pytest.mark.parametrize("tolerance", ["ssim-only", "normal", "strict", "exact"])
def test_wrong_pixels_and_the_mean_difference_are_of_the_judged_pixels(tolerance):
    actual = flat(20, 20, 100)
    actual[0], actual[1], actual[10:] = (109, 100, 100), 92, 0
    found = compare(actual, flat(20, 20, 100), Criteria(tolerance=tolerance, ignore=(Region(20, 10, 0, 10),)))
    assert (found.differing_pixels, found.wrong_pixels) == (40, 20)
    assert found.mean_difference == pytest.approx((3 + 8) / 10)


@given(st.integers(0, 99), st.sampled_from(["normal", "strict", "exact"]), st.sampled_from([1, 3, 15, 255]))
def test_pixels_that_are_not_judged_change_no_breach(seed, tolerance, bits):
    hidden, crop = Region(20, 15, seed % 30, seed // 4), Region(50, 40, 4, 6)
    criteria = Criteria(tolerance=tolerance, crop=crop, ignore=(hidden,), fuzz=2)
    golden = noise(60, 60, seed) // 8
    actual = golden ^ (noise(60, 60, seed + 1) & bits)
    others = (painted(painted(one, hidden, to), Region(60, 6, 0, 0), to) for one, to in ((actual, 255), (golden, 0)))
    assert compare(*others, criteria).breaches == compare(actual, golden, criteria).breaches


@BOTH
def test_a_narrow_gap_between_ignored_regions_is_judged(tolerance):
    golden, ignore = flat(200, 200, 100), (Region(99, 50, 0, 0), Region(99, 50, 101, 0))
    assert gates(painted(golden, Region(2, 30, 99, 0), 115), golden, tolerance, ignore=ignore)[0] == "colour"


@BOTH
@pytest.mark.parametrize("size", [(1, 1), (1, 40), (5, 3), (15, 17)])
def test_tiny_pictures(tolerance, size):
    assert gates(flat(*size, 180), flat(*size, 200), tolerance)
    assert not gates(flat(*size, 197), flat(*size, 200), tolerance)


def test_strict_sees_banding():
    ramp = np.repeat(np.tile(np.arange(256, dtype=np.uint8).repeat(3), (64, 1))[..., None], 3, axis=2)
    assert "line" in gates(levels(np.rint(ramp / 17) * 17), ramp, "strict")


@pytest.mark.parametrize("tolerance", ["strict", "normal"])
@pytest.mark.parametrize(("lone_pixels", "passes"), [(0, False), (20, True)])
def test_five_pixels_together_are_a_spot_unless_many_lone_ones_differ_too(tolerance, lone_pixels, passes):
    golden = np.full((240, 320, 3), 90, np.uint8)
    actual = golden.copy()
    actual[100:105, 100] = 140
    actual[200, 10 : 10 + 12 * lone_pixels : 12] = 140
    assert compare(actual, golden, Criteria(tolerance=tolerance)).matches == passes
