"""Faults to plant in a correct picture, and whether a person would see one."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray
from PIL import Image, ImageDraw, ImageFilter, ImageFont
from skimage.color import deltaE_ciede2000, rgb2lab

from swapshot.images.files import Pixels

Levels = NDArray[Any]

# CIEDE2000 is 1 for a difference that is just seen side by side. The gates use nothing like it.
_FAINT, _FAINT_PIXELS = 2, 256
_GLARING, _GLARING_PIXELS = 10, 8


class Planted(NamedTuple):
    golden: Pixels
    right: Pixels  # the driver's picture without the fault
    wrong: Pixels


Fault = Callable[[Pixels, Pixels, Generator], Planted]  # of the golden and a driver's picture


def is_visible(planted: Planted) -> bool:
    """A faint change of a tile's worth of pixels, or a glaring one of a few."""
    changed = (planted.right != planted.wrong).any(axis=2)
    if not changed.any():
        return False
    distances = deltaE_ciede2000(rgb2lab(planted.right[changed]), rgb2lab(planted.wrong[changed]))
    return bool((distances > _FAINT).sum() >= _FAINT_PIXELS or (distances > _GLARING).sum() >= _GLARING_PIXELS)


def _everywhere(change: Callable[[Levels], Levels]) -> Fault:
    return lambda golden, right, _: Planted(golden, right, _pixels(change(right.astype(np.float32))))


def _block(side: int, change: Callable[[Levels], Levels]) -> Fault:
    def plant(golden: Pixels, right: Pixels, random: Generator) -> Planted:
        x, y = _lit_place(golden, side, side, random)
        block, wrong = np.s_[y : y + side, x : x + side], right.copy()
        wrong[block] = _pixels(change(right[block].astype(np.float32)))
        return Planted(golden, right, wrong)

    return plant


def _dim_objects(golden: Pixels, right: Pixels, _: Generator) -> Planted:
    """The brighter half of what is not black stands for the lit objects."""
    light = golden.max(axis=2, keepdims=True)
    return Planted(golden, right, _pixels(np.where(light >= np.median(light[light > 0]), right * 0.85, right)))


def _drop_row(golden: Pixels, right: Pixels, random: Generator) -> Planted:
    wrong = right.copy()
    wrong[_lit_place(golden, 1, 1, random)[1]] = 0
    return Planted(golden, right, wrong)


def _lose_line(golden: Pixels, right: Pixels, random: Generator) -> Planted:
    """A grey line across the picture, which only the right pictures have."""
    height, width = golden.shape[:2]
    ends = [(0, int(random.integers(height))), (width - 1, int(random.integers(height)))]
    lined = [_drawn(one, lambda draw: draw.line(ends, (160, 160, 160))) for one in (golden, right)]
    return Planted(lined[0], lined[1], right)


def _mislabel(text: str, size: int, golden: Pixels, right: Pixels, random: Generator) -> Planted:
    x, y = _lit_place(golden, 4 * size, 2 * size, random)
    ink = "white" if golden[y : y + 2 * size, x : x + 4 * size].mean() < 128 else "black"

    def labelled(picture: Pixels, label: str) -> Pixels:
        return _drawn(picture, lambda draw: draw.text((x, y), label, ink, ImageFont.load_default(size)))

    return Planted(labelled(golden, "HP 100"), labelled(right, "HP 100"), labelled(right, text))


def _lit_place(picture: Pixels, width: int, height: int, random: Generator) -> tuple[int, int]:
    """The top left of a rectangle around a pixel that is not black."""
    y, x = random.choice(np.argwhere(picture.max(axis=2) > 32))
    rows, columns = picture.shape[:2]
    return int(np.clip(x - width // 2, 0, columns - width)), int(np.clip(y - height // 2, 0, rows - height))


def _drawn(picture: Pixels, paint: Callable[[ImageDraw.ImageDraw], None]) -> Pixels:
    canvas = Image.fromarray(picture)
    paint(ImageDraw.Draw(canvas))
    return np.asarray(canvas)


def _blurred(levels: Levels) -> Levels:
    return np.asarray(Image.fromarray(_pixels(levels)).filter(ImageFilter.BoxBlur(2)))


def _pixels(levels: Levels) -> Pixels:
    return np.asarray(np.rint(levels).clip(0, 255), np.uint8)


FAULTS: dict[str, Fault] = {
    "10% darker": _everywhere(lambda levels: levels * 0.9),
    "12% less blue": _everywhere(lambda levels: levels * (1, 1, 0.88)),
    "12% more red": _everywhere(lambda levels: levels * (1.12, 1, 1)),
    "a gamma of 1.2": _everywhere(lambda levels: 255 * (levels / 255) ** 1.2),
    "red and blue swapped": _everywhere(lambda levels: levels[..., ::-1]),
    "4 bits a channel": _everywhere(lambda levels: np.rint(levels / 17) * 17),
    "moved by one pixel": _everywhere(lambda levels: np.roll(levels, 1, axis=1)),
    "lit objects 15% dimmer": _dim_objects,
    "a 32x32 block with no green": _block(32, lambda levels: levels * (1, 0, 1)),
    "a 32x32 block blurred": _block(32, _blurred),
    "a 16x16 block at half brightness": _block(16, lambda levels: levels / 2),
    "an 8x8 block black": _block(8, np.zeros_like),
    "a 4x4 block inverted": _block(4, lambda levels: 255 - levels),
    "a row of pixels black": _drop_row,
    "a thin line missing": _lose_line,
    "HP 742 for HP 100": partial(_mislabel, "HP 742", 10),
    "HP 180 for HP 100": partial(_mislabel, "HP 180", 10),
}
