"""Sums and extremes over every window of a picture, at any offset."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

TILE = 16

Array: TypeAlias = NDArray[Any]


def tile_counts(kept: Array, height: int, width: int) -> Array:
    """The number of kept pixels in each tile, or 0 for a tile that is not judged.

    Beside an ignored region lie tiles that keep a pixel or two, where noise would decide the verdict. So a tile that is
    mostly ignored is judged only if it is the fullest that one of its pixels has, as in a narrow gap between regions.
    """
    full = np.uint16(height * width)
    if kept.all():
        return np.broadcast_to(full, (kept.shape[0] - height + 1, kept.shape[1] - width + 1))
    counts = slide(np.add, kept.astype(np.uint16), height, width)
    fullest = slide(np.maximum, np.pad(counts, ((height - 1,), (width - 1,))), height, width)
    needed = slide(np.minimum, np.where(kept, fullest, full), height, width)
    return np.where(counts >= np.minimum(needed, full // 2), counts, 0)


def slide(combine: np.ufunc, values: Array, height: int, width: int) -> Array:
    """Combine the values in every window that fits within the last two axes."""
    for size in (width, height):
        length = values.shape[-1] - size + 1
        combined = values[..., :length].copy(order="K")
        for offset in range(1, size):
            combine(combined, values[..., offset : offset + length], out=combined)
        values = combined.swapaxes(-1, -2)
    return values
