"""Ways in which correct drivers differ in many pixels close together, which the gates must not take for a fault."""

import numpy as np

from swapshot.images.area import ROUNDING
from swapshot.images.sliding import Array, slide

_RUN = 12  # pixels: longer than the stroke of a small letter

_CELL = 8  # pixels on a side
_REACH = 8  # cells
_MOST_CELLS = 36  # within reach: two lines cross 34


def without_lone_pixels(marked: Array) -> Array:
    """Drivers choose different pixels for a slanted line, and dense lines put many such pixels close together."""
    padded = np.pad(marked, 1)
    in_company: Array = marked & (padded[:-2, 1:-1] | padded[2:, 1:-1] | padded[1:-1, :-2] | padded[1:-1, 2:])
    return in_company


def in_straight_runs(marked: Array) -> Array:
    """An edge that lies exactly between two rows or columns may be drawn on either."""
    found = np.zeros_like(marked)
    for height, width in ((1, _RUN), (_RUN, 1)):
        padded = np.pad(marked, ((height - 1,), (width - 1,)))
        found |= slide(np.maximum, slide(np.minimum, padded, height, width), height, width)
    return found


def speckled_places(distance: Array) -> Array:
    """The pixels around which differences are scattered more widely than a line or a label could scatter them.

    Refraction and fine textures blow rounding errors up into such specks.
    """
    off: Array = distance > ROUNDING
    for axis, length in enumerate(distance.shape):  # scikit-image's `block_reduce` is slow to import
        off = np.add.reduceat(off, np.arange(0, length, _CELL), axis, np.uint8)
    has_specks = (off > 0) & (off <= _CELL**2 // 2)
    around = slide(np.add, np.pad(has_specks.astype(np.uint16), _REACH), 2 * _REACH + 1, 2 * _REACH + 1)
    height, width = distance.shape
    return (around > _MOST_CELLS).repeat(_CELL, axis=0).repeat(_CELL, axis=1)[:height, :width]
