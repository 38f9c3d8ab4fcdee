"""The diff picture: where and how much two pictures differ, over a grey copy of the actual one.

It has a palette, so it is a third of the data to compress, and it needs no numpy.
"""

import math

from PIL import Image, ImageChops

from swapshot.images.area import Area

# Brightness rises with the difference, so no one has to tell hues apart.
_STOPS = ((70, 110, 245), (200, 105, 205), (255, 165, 70), (255, 255, 150))
_GREYS = 32
_HEATS = 64


def _heat(share: float) -> list[int]:
    position = share * (len(_STOPS) - 1)
    stop = min(int(position), len(_STOPS) - 2)
    return [round(low + (high - low) * (position - stop)) for low, high in zip(*_STOPS[stop : stop + 2], strict=True)]


_PALETTE = [
    *(level for grey in range(_GREYS) for level in [grey] * 3),  # not judged
    *(level for grey in range(_GREYS) for level in [40 + 2 * grey] * 3),  # judged and equal
    *(level for heat in range(_HEATS) for level in _heat(heat / (_HEATS - 1))),
]
_GREY_INDEX = [round((_GREYS - 1) * math.sqrt(value / 255)) for value in range(256)]  # the root lifts dark scenes
# A logarithmic scale tells rounding noise from a slightly wrong colour.
_HEAT_INDEX = [0] + [2 * _GREYS + round((_HEATS - 1) * math.log(value, 255)) for value in range(1, 256)]


def heatmap(actual: Image.Image, area: Area) -> Image.Image:
    """`actual` is the uncropped picture, and the heat map has its size."""
    indices = actual.convert("L").point(_GREY_INDEX)
    x, y = area.region.x, area.region.y
    backdrop = indices.crop((x, y, x + area.region.width, y + area.region.height)).point(lambda grey: grey + _GREYS)
    indices.paste(ImageChops.lighter(backdrop, area.distance.point(_HEAT_INDEX)), (x, y), area.kept)
    indices.putpalette(_PALETTE)
    return indices
