"""scikit-image's default SSIM map, with its mean and its worst tile.

scikit-image computes it block by block, and only where the pictures differ: elsewhere the map is exactly 1. It cannot
leave pixels out of a window, so the windows that touch an ignored region are computed here.
"""

from collections.abc import Iterator

import numpy as np
from skimage.metrics import structural_similarity

from swapshot.images.area import REACH, WINDOW, Area
from swapshot.images.sliding import TILE, Array, slide, tile_counts
from swapshot.images.ssim_global import C1, C2
from swapshot.records.specs import Region

BLOCK = 128  # the side of a unit of work: small enough for the processor's cache


class SsimMap:
    """Holds the loss, 1 - SSIM, averaged over the channels: 0 far from any difference, and at ignored pixels."""

    def __init__(self, area: Area) -> None:
        self._region = area.region
        self._kept = np.asarray(area.kept) > 0
        self._loss = np.zeros(self._kept.shape, np.float32)
        distance = np.asarray(area.distance)
        for top, bottom, left, right in _blocks(*distance.shape):
            if distance[max(top - REACH, 0) : bottom + REACH, max(left - REACH, 0) : right + REACH].any():
                self._loss[top:bottom, left:right] = _block_loss(area, top, bottom, left, right)

    def mean(self) -> float:
        """As in scikit-image, without the rim where windows hang over the edge."""
        inner = np.s_[REACH:-REACH, REACH:-REACH]
        return 1 - float(self._loss[inner].sum(dtype=np.float64)) / int(np.count_nonzero(self._kept[inner]))

    def worst_tile(self) -> tuple[float, Region]:
        """The lowest mean over the kept pixels of any tile, at any offset, and where it is in the uncropped picture."""
        height, width = min(TILE, self._region.height), min(TILE, self._region.width)
        counts = tile_counts(self._kept, height, width)
        worst, y, x = 0.0, 0, 0
        for top, bottom, left, right in _blocks(*counts.shape):
            loss = self._loss[top : bottom + height - 1, left : right + width - 1]
            if not loss.any():
                continue
            sums, count = slide(np.add, loss.astype(np.float64), height, width), counts[top:bottom, left:right]
            means = np.divide(sums, count, out=np.zeros_like(sums), where=count > 0)
            row, column = divmod(int(means.argmax()), right - left)
            if means[row, column] > worst:
                worst, y, x = float(means[row, column]), top + row, left + column
        return 1 - worst, Region(width, height, self._region.x + x, self._region.y + y)


def _block_loss(area: Area, top: int, bottom: int, left: int, right: int) -> Array:
    height, width = area.region.height, area.region.width
    box = (max(left - REACH, 0), max(top - REACH, 0), min(right + REACH, width), min(bottom + REACH, height))
    overhang = (
        (0, 0),
        (max(REACH - top, 0), max(bottom + REACH - height, 0)),
        (max(REACH - left, 0), max(right + REACH - width, 0)),
    )
    a, g, kept, distance = (
        np.pad(np.stack([np.asarray(band) for band in picture.crop(box).split()]), overhang, "symmetric")
        for picture in (area.actual, area.golden, area.kept, area.distance)
    )
    inner = np.s_[..., REACH:-REACH, REACH:-REACH]
    _, ssim = structural_similarity(a, g, win_size=WINDOW, data_range=255, channel_axis=0, full=True)
    ssim = ssim[inner]
    if not kept.all():
        ssim = np.where(slide(np.minimum, kept, WINDOW, WINDOW), ssim, _ssim_of_kept(a, g, kept))
    # Its running sums leave rounding errors in windows with no difference, which would decide between equal tiles.
    counts = (slide(np.maximum, distance, WINDOW, WINDOW) > 0) & (kept[inner] > 0)
    loss: Array = (1 - ssim.mean(axis=0)) * counts[0]
    return loss


def _ssim_of_kept(a: Array, g: Array, kept: Array) -> Array:
    """Each window's statistics are those of its kept pixels. They are exact integer sums up to the last step."""
    kept = (kept > 0).astype(np.int32)
    a, g = a * kept, g * kept
    n, sum_a, sum_g, sum_squares, sum_products = (
        slide(np.add, values, WINDOW, WINDOW) for values in (kept, a, g, a * a + g * g, a * g)
    )
    # The formula is scaled by n² and by n(n - 1), which turns sums into means and sample variances.
    c1, c2 = C1 * np.maximum(n * n, 1), C2 * np.maximum(n * (n - 1), 1)
    product, squares = sum_a * sum_g, sum_a * sum_a + sum_g * sum_g
    luminance = (2 * product + c1) / (squares + c1)
    structure = (2 * (n * sum_products - product) + c2) / (n * sum_squares - squares + c2)
    return np.asarray(luminance * structure)


def _blocks(height: int, width: int) -> Iterator[tuple[int, int, int, int]]:
    for top in range(0, height, BLOCK):
        for left in range(0, width, BLOCK):
            yield top, min(top + BLOCK, height), left, min(left + BLOCK, width)
