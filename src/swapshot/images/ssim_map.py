"""scikit-image's default SSIM map, with its mean and its worst tile.

scikit-image computes it block by block, and only where the pictures differ: elsewhere the map is exactly 1. It cannot
leave pixels out of a window, so the windows that touch an ignored region are computed here.
"""

from collections.abc import Iterator
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray
from skimage.metrics import structural_similarity

from swapshot.images.area import REACH, WINDOW, Area
from swapshot.images.ssim_global import C1, C2
from swapshot.records.specs import Region

TILE = 16
BLOCK = 128  # the side of a unit of work: small enough for the processor's cache

Array: TypeAlias = NDArray[Any]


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
        counts = _tile_counts(self._kept, height, width)
        worst, y, x = 0.0, 0, 0
        for top, bottom, left, right in _blocks(*counts.shape):
            loss = self._loss[top : bottom + height - 1, left : right + width - 1]
            if not loss.any():
                continue
            sums, count = _slide(np.add, loss.astype(np.float64), height, width), counts[top:bottom, left:right]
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
        ssim = np.where(_slide(np.minimum, kept, WINDOW, WINDOW), ssim, _ssim_of_kept(a, g, kept))
    # Its running sums leave rounding errors in windows with no difference, which would decide between equal tiles.
    counts = (_slide(np.maximum, distance, WINDOW, WINDOW) > 0) & (kept[inner] > 0)
    loss: Array = (1 - ssim.mean(axis=0)) * counts[0]
    return loss


def _ssim_of_kept(a: Array, g: Array, kept: Array) -> Array:
    """Each window's statistics are those of its kept pixels. They are exact integer sums up to the last step."""
    kept = (kept > 0).astype(np.int32)
    a, g = a * kept, g * kept
    n, sum_a, sum_g, sum_squares, sum_products = (
        _slide(np.add, values, WINDOW, WINDOW) for values in (kept, a, g, a * a + g * g, a * g)
    )
    # The formula is scaled by n² and by n(n - 1), which turns sums into means and sample variances.
    c1, c2 = C1 * np.maximum(n * n, 1), C2 * np.maximum(n * (n - 1), 1)
    product, squares = sum_a * sum_g, sum_a * sum_a + sum_g * sum_g
    luminance = (2 * product + c1) / (squares + c1)
    structure = (2 * (n * sum_products - product) + c2) / (n * sum_squares - squares + c2)
    return np.asarray(luminance * structure)


def _tile_counts(kept: Array, height: int, width: int) -> Array:
    """The number of kept pixels in each tile, or 0 for a tile that is not judged.

    Beside an ignored region lie tiles that keep a pixel or two, where noise would decide the verdict. So a tile that is
    mostly ignored is judged only if it is the fullest that one of its pixels has, as in a narrow gap between regions.
    """
    full = np.uint16(height * width)
    if kept.all():
        return np.broadcast_to(full, (kept.shape[0] - height + 1, kept.shape[1] - width + 1))
    counts = _slide(np.add, kept.astype(np.uint16), height, width)
    fullest = _slide(np.maximum, np.pad(counts, ((height - 1,), (width - 1,))), height, width)
    needed = _slide(np.minimum, np.where(kept, fullest, full), height, width)
    return np.where(counts >= np.minimum(needed, full // 2), counts, 0)


def _slide(combine: np.ufunc, values: Array, height: int, width: int) -> Array:
    """Combine the values in every window that fits within the last two axes."""
    for size in (width, height):
        length = values.shape[-1] - size + 1
        combined = values[..., :length].copy(order="K")
        for offset in range(1, size):
            combine(combined, values[..., offset : offset + length], out=combined)
        values = combined.swapaxes(-1, -2)
    return values


def _blocks(height: int, width: int) -> Iterator[tuple[int, int, int, int]]:
    for top in range(0, height, BLOCK):
        for left in range(0, width, BLOCK):
            yield top, min(top + BLOCK, height), left, min(left + BLOCK, width)
