import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.lib.stride_tricks import sliding_window_view
from skimage.metrics import structural_similarity

from swapshot.images.compare import compare
from swapshot.records.errors import StepError
from swapshot.records.specs import Criteria, Region
from tests.support.pictures import flat, noise, painted

MAGENTA = (255, 0, 255)


def regions(height, width):
    return st.builds(
        Region, st.integers(1, 24), st.integers(1, 24), st.integers(0, width - 1), st.integers(0, height - 1)
    )


@st.composite
def pairs(draw, sides):
    height, width, seed = draw(sides), draw(sides), draw(st.integers(0, 99))
    golden = noise(height, width, seed) // draw(st.sampled_from([1, 16, 255]))
    actual = golden ^ (noise(height, width, seed + 1) & draw(st.sampled_from([0, 0, 3])))
    for region in draw(st.lists(regions(height, width), max_size=3)):
        actual = painted(actual, region, draw(st.integers(0, 255)))
    return actual, golden


def plain_global(a, g):
    a, g = a.reshape(-1, 3).astype(float), g.reshape(-1, 3).astype(float)
    ma, mg = a.mean(0), g.mean(0)
    covariance = ((a - ma) * (g - mg)).mean(0)
    luminance = (2 * ma * mg + 6.5025) / (ma**2 + mg**2 + 6.5025)
    return (luminance * (2 * covariance + 58.5225) / (a.var(0) + g.var(0) + 58.5225)).mean()


def assert_equals_scikit_image(actual, golden):
    ssim, full = structural_similarity(actual, golden, channel_axis=2, data_range=255, full=True)
    tiles = sliding_window_view(full.mean(axis=2), [min(16, side) for side in actual.shape[:2]]).mean(axis=(2, 3))
    found = compare(actual, golden, Criteria())
    assert found.ssim == pytest.approx(ssim, abs=1e-7)
    assert found.worst_tile == pytest.approx(tiles.min(), abs=1e-7)
    assert found.ssim_global == pytest.approx(plain_global(actual, golden), abs=1e-9)
    assert found.differing_pixels == (actual != golden).any(axis=2).sum()
    if found.differing_pixels:
        assert tiles[found.worst_region.y, found.worst_region.x] == pytest.approx(tiles.min(), abs=1e-7)
    else:
        assert found.worst_region is None


@given(pairs(st.integers(7, 40) | st.integers(120, 150)))  # the larger straddle the blocks of the map
def test_scores_equal_scikit_image(pair):
    assert_equals_scikit_image(*pair)


@pytest.mark.parametrize("at", range(124, 133))
def test_one_pixel_reaches_across_a_seam_between_blocks(at):
    golden = flat(150, 150, 255)
    assert_equals_scikit_image(painted(golden, Region(1, 1, at, at), 0), golden)


CORNERS = [[(255, 0, 0), (0, 255, 0)], [(0, 0, 255), (255, 255, 255)]]
ORANGE = [CORNERS[0], [(0, 0, 255), (255, 128, 0)]]
BLACK, WHITE = (0, 0, 0), (255, 255, 255)


@pytest.mark.parametrize(
    ("actual", "golden", "crop", "expected", "differing"),
    [
        (flat(2, 2, 100), flat(2, 2, 110), None, 0.995476444, 4),
        ([[BLACK, WHITE], [WHITE, BLACK]], [[WHITE, BLACK], [BLACK, WHITE]], None, -0.996406468, 4),
        (ORANGE, CORNERS, None, 0.770876212, 1),
        (ORANGE, CORNERS, Region(2, 1, 0, 0), 1, 0),
        (ORANGE, CORNERS, Region(0, 1, 0, 1), 0.548794218, 1),
    ],
)
def test_tiny_pictures_are_judged_by_mobilegls_formula(actual, golden, crop, expected, differing):
    found = compare(np.array(actual, np.uint8), np.array(golden, np.uint8), Criteria(crop=crop))
    assert found.ssim_global == pytest.approx(expected, abs=1e-9)
    assert (found.ssim, found.differing_pixels, found.matches) == (None, differing, expected >= 0.99)


@pytest.mark.parametrize(("height", "width"), [(1, 1), (1, 300), (300, 6)])
def test_tiles_shrink_to_fit(height, width):
    found = compare(flat(height, width, 0), flat(height, width, 200), Criteria(threshold=-1))
    assert not found.matches
    assert found.worst_region == Region(min(width, 16), min(height, 16), 0, 0)


@pytest.fixture(scope="module", params=["flat", "busy"])
def frame(request):
    return flat(1080, 1920, (30, 60, 90)) if request.param == "flat" else noise(1080, 1920)


@pytest.mark.parametrize(("x", "y"), [(0, 0), (1904, 1064), (1904, 500), (701, 0), (1019, 505)])
def test_a_wrong_block_in_a_full_frame_fails_by_default(frame, x, y):
    found = compare(painted(frame, Region(16, 16, x, y), MAGENTA), frame, Criteria())
    assert found.ssim > 0.999
    assert not found.matches
    assert abs(found.worst_region.x - x) < 16
    assert abs(found.worst_region.y - y) < 16


def test_a_fault_in_one_channel_needs_a_higher_tile_threshold():
    """The limit that the manual states."""
    golden = flat(400, 400, 0)
    actual = painted(golden, Region(16, 16, 50, 50), (255, 0, 0))
    assert compare(actual, golden, Criteria()).worst_tile == pytest.approx(2 / 3, abs=0.01)
    assert not compare(actual, golden, Criteria(tile_threshold=0.9)).matches


def test_a_tile_threshold_of_zero_lets_even_a_negative_tile_pass():
    golden = noise(300, 300)
    actual = golden.copy()
    actual[:16, :16] ^= 255
    found = compare(actual, golden, Criteria(tile_threshold=0))
    assert found.worst_tile < 0
    assert found.matches


def test_the_metric_chooses_the_score_and_the_threshold_itself_passes():
    golden = np.concatenate([flat(30, 60, 20), flat(30, 60, 220)])
    actual = golden + noise(60, 60) % 6
    whole = compare(actual, golden, Criteria()).ssim_global
    assert compare(actual, golden, Criteria(metric="ssim_global", threshold=whole)).matches
    assert not compare(actual, golden, Criteria(metric="ssim_global", threshold=whole + 1e-12)).matches
    assert not compare(actual, golden, Criteria(threshold=whole)).matches
    assert not compare(golden, golden, Criteria(threshold=float("nan"))).matches


@given(pairs(st.integers(60, 140)), st.lists(regions(60, 60), min_size=1, max_size=3))
def test_ignored_pixels_have_no_influence(pair, ignore):
    actual, golden = pair
    criteria = Criteria(ignore=tuple(ignore))
    before, kept = compare(actual, golden, criteria), np.ones(actual.shape[:2], bool)
    for region in ignore:
        actual, golden, kept = painted(actual, region, 255), painted(golden, region, 7), painted(kept, region, False)
    assert compare(actual, golden, criteria) == before
    assert before.ssim_global == pytest.approx(plain_global(actual[kept], golden[kept]), abs=1e-9)


def test_windows_take_their_statistics_from_kept_pixels_alone():
    actual, golden, hole = noise(14, 15, 1) // 8, noise(14, 15, 2) // 8, Region(5, 4, 4, 5)
    kept, values = painted(np.ones((14, 15), bool), hole, False), []
    for y, x, channel in np.ndindex(8, 9, 3):
        if kept[y + 3, x + 3]:
            a, g = (each[y : y + 7, x : x + 7, channel][kept[y : y + 7, x : x + 7]] for each in (actual, golden))
            (var_a, covariance), (_, var_g) = np.cov(a, g)
            luminance = (2 * a.mean() * g.mean() + 6.5025) / (a.mean() ** 2 + g.mean() ** 2 + 6.5025)
            values.append(luminance * (2 * covariance + 58.5225) / (var_a + var_g + 58.5225))
    assert compare(actual, golden, Criteria(ignore=(hole,))).ssim == pytest.approx(np.mean(values), abs=1e-7)


@pytest.mark.parametrize("gap", [1, 4, 12])
def test_a_wrong_strip_between_ignored_regions_is_not_diluted(gap):
    golden = flat(200, 200, 200)
    ignore = (Region(50, 100, 0, 0), Region(10**12, 100, 50 + gap, 0))
    found = compare(painted(golden, Region(gap, 20, 50, 30), 0), golden, Criteria(ignore=ignore))
    assert found.worst_tile < 0.01


def test_one_pixel_beside_an_ignored_region_is_not_a_tile_of_its_own():
    golden = flat(200, 200, 200)
    ignore = (Region(100, 200, 0, 0), Region(100, 100, 100, 0))
    found = compare(painted(golden, Region(1, 1, 100, 100), 0), golden, Criteria(ignore=ignore))
    assert 0.8 < found.worst_tile < 1
    assert found.matches


def test_a_crop_lets_sizes_differ_and_regions_stay_uncropped():
    golden = noise(90, 100)
    actual = painted(painted(golden[:80], Region(16, 16, 40, 30), 0), Region(20, 20, 10, 10), 0)
    found = compare(actual, golden, Criteria(crop=Region(60, 50, 20, 15), ignore=(Region(20, 20, 10, 10),)))
    assert (found.differing_pixels, found.worst_region) == (256, Region(16, 16, 40, 30))


@pytest.mark.parametrize(
    ("golden_height", "criteria", "cause"),
    [
        (31, Criteria(), "is 40x30 and the golden 40x31"),
        (31, Criteria(crop=Region(0, 0, 0, 0)), "is 40x30 and the golden 40x31"),
        (20, Criteria(crop=Region(10, 0, 0, 0)), "too small for the crop 10x30"),
        (30, Criteria(crop=Region(0, 10, 1, 0)), r"crop 40x10\+1\+0 does not fit"),
        (30, Criteria(crop=Region(5, 5, -1, 0)), "does not fit"),
        (30, Criteria(ignore=(Region(20, 30, 0, 0), Region(99, 99, 20, 0))), "no pixel"),
        (30, Criteria(crop=Region(9, 9, 5, 5), ignore=(Region(9, 9, 5, 5),)), "no pixel"),
        (30, Criteria(ignore=(Region(40, 27, 0, 3),)), "within 3 of the edge"),
    ],
)
def test_equal_pixels_do_not_excuse_impossible_criteria(golden_height, criteria, cause):
    with pytest.raises(StepError, match=cause):
        compare(flat(30, 40, 0), flat(golden_height, 40, 0), criteria)
