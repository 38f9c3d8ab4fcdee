"""Where two pictures differ by more than correct drivers do.

Correct drivers round many pixels a few levels apart, and put single pixels on the other side of an edge, which can
change them by any amount. So a pixel counts only if it differs clearly and has neighbours that do.
"""

from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray
from skimage.filters import rank
from skimage.measure import block_reduce

from swapshot.images.area import ROUNDING
from swapshot.images.compare import compare
from swapshot.images.files import Pixels
from swapshot.records.specs import Criteria, Region

Mask: TypeAlias = NDArray[np.bool_]  # one value for each square of _CELL pixels on a side

SLIGHT, FAINT, STRONG = 2, ROUNDING, 32  # tolerances, in levels of 255
_WINDOW, _CLUSTER = 7, 5  # so many differing pixels in one window are no accident
_CELL = 4


def beyond_noise(first: Pixels, second: Pixels, criteria: Criteria | None = None, tolerance: int = FAINT) -> Mask:
    """With `criteria`, only where they judge. Pictures of different sizes differ everywhere."""
    if first.shape != second.shape:
        return everywhere()
    differing = difference(first, second) > tolerance
    if criteria:
        differing &= judged(first, criteria)
    return np.asarray(block_reduce(clustered(differing), _CELL, np.any))


def difference(first: Pixels, second: Pixels) -> NDArray[np.uint8]:
    """Of each pixel's most different channel."""
    levels = np.maximum(first, second) - np.minimum(first, second)
    return np.asarray(np.maximum(np.maximum(levels[..., 0], levels[..., 1]), levels[..., 2]))


def clustered(pixels: NDArray[np.bool_]) -> NDArray[np.bool_]:
    if not pixels.any():
        return pixels
    neighbours = rank.sum(pixels.view(np.uint8), np.ones((_WINDOW, _WINDOW), bool))
    return np.asarray(pixels & (neighbours >= min(_CLUSTER, pixels.size)))


class WrongPixels(NamedTuple):
    mask: NDArray[np.bool_]  # one value for each pixel
    tolerance: int
    is_clustered: bool


def wrong_pixels(first: Pixels, second: Pixels, criteria: Criteria) -> WrongPixels:
    """Those beyond noise. Where a strict row tells the pictures apart without any, all that differ."""
    tolerance, levels = tolerance_between(first, second, criteria), difference(first, second) * judged(first, criteria)
    found = clustered(levels > tolerance)
    if found.any() or compare(first, second, criteria).matches:
        return WrongPixels(found, tolerance, is_clustered=True)
    return WrongPixels(levels > 0, 0, is_clustered=False)


def really_differ(first: Pixels, second: Pixels, criteria: Criteria) -> bool:
    """Whether there is a difference for the search to follow."""
    return bool(beyond_noise(first, second, criteria, tolerance_between(first, second, criteria)).any())


def everywhere() -> Mask:
    return np.ones((1, 1), bool)


def within(mask: Mask, region: Mask) -> Mask:
    """A region says nothing about a picture of another size."""
    return mask & region if mask.shape == region.shape else mask


def tolerance_between(first: Pixels, second: Pixels, criteria: Criteria) -> int:
    """Faint differences that are far more widespread than the strong ones are the drivers', and not the fault."""
    faint, strong = (int(beyond_noise(first, second, criteria, level).sum()) for level in (FAINT, STRONG))
    if not faint and compare(first, second, criteria).breaches:  # a shade that is a little off, over a wide area
        return SLIGHT
    return STRONG if 0 < 4 * strong < faint else FAINT


def bounds(mask: Mask) -> Region:
    """The rectangle around a mask that is not empty, to within a cell."""
    rows, columns = np.nonzero(mask)
    top, left, bottom, right = (
        int(cell) * _CELL for cell in (rows.min(), columns.min(), rows.max() + 1, columns.max() + 1)
    )
    return Region(right - left, bottom - top, left, top)


def judged(picture: Pixels, criteria: Criteria) -> NDArray[np.bool_]:
    """The pixels inside the crop that are not ignored."""
    height, width = picture.shape[:2]
    crop = criteria.crop or Region(0, 0, 0, 0)
    kept = np.zeros((height, width), bool)
    kept[crop.y : crop.y + (crop.height or height), crop.x : crop.x + (crop.width or width)] = True
    for region in criteria.ignore:
        kept[region.y : region.y + region.height, region.x : region.x + region.width] = False
    return kept
