"""The gates of `tolerance` and `max_pixels`: each sees a kind of fault to which SSIM is nearly blind."""

import math

import numpy as np
from PIL import Image, ImageChops
from PIL.ImageStat import Stat

from swapshot.images.area import ROUNDING, Area
from swapshot.images.driver_noise import in_straight_runs, speckled_places, without_lone_pixels
from swapshot.images.sliding import TILE, Array, slide, tile_counts
from swapshot.images.tolerances import LAST_BITS, LEAST_SPOT, SPECKLED_COLOUR, SPECKLED_PIXEL, Count, limits_for
from swapshot.records.outputs import Breach
from swapshot.records.specs import Criteria, Region

_SPOT = 8  # the side of a small letter
_NOT_BLACK = [255 * (level > ROUNDING) for level in range(256)] * 3
_FEW_PIXELS_OF_LIGHT = 16 * 255**2


def breaches_of(area: Area, criteria: Criteria) -> tuple[Breach, ...]:
    """Of pictures that differ. The most general comes first."""
    found: list[Breach | None] = []
    if criteria.tolerance == "exact":
        found.append(Breach(gate="exact", amount=area.pixels_over(0), limit=0, region=area.bounds_over(0)))
    elif criteria.tolerance != "ssim-only" and area.pixels_over(LAST_BITS):
        limits = limits_for(area, criteria.tolerance)
        near = area.around_differences(2 * TILE)  # the tiles that hold one, and those that `tile_counts` weighs them by
        speckled = speckled_places(np.asarray(near.distance))
        found += [
            _brightness(area, limits.brightness),
            _colour(near, limits.colour, speckled),
            _spot(near, limits.spot, speckled),
            _line(near, limits.line, speckled),
        ]
    if criteria.fuzz is not None or criteria.max_pixels is not None:
        found.append(_max_pixels(area, Count(criteria.max_pixels or 0, criteria.fuzz or 0)))
    return tuple(filter(None, found))


def _brightness(area: Area, limit: float) -> Breach | None:
    """Each channel's root mean square, which a moved edge does not change, over the pixels that are not black."""
    lit = ImageChops.darker(area.kept, ImageChops.lighter(area.actual, area.golden).point(_NOT_BLACK).convert("L"))
    if not lit.getbbox():
        return None
    actual, golden = Stat(area.actual, lit), Stat(area.golden, lit)
    change = [0.0] * 3
    for band, (ours, theirs) in enumerate(zip(actual.rms, golden.rms, strict=True)):
        # In a channel that is nearly black, rounding or a few pixels would make a large share.
        if abs(ours - theirs) > 1 and abs(actual.sum2[band] - golden.sum2[band]) > _FEW_PIXELS_OF_LIGHT:
            change[band] = (ours - theirs) / max(theirs, 1)
    amount = max(map(abs, change))
    return Breach(gate="brightness", amount=amount, limit=limit, change=tuple(change)) if amount > limit else None


def _colour(area: Area, limit: int, speckled: Array) -> Breach | None:
    """The mean difference of each channel in a tile. It has a sign, so noise cancels out."""
    if not area.pixels_over(limit):
        return None
    kept = np.asarray(area.kept) > 0
    height, width = _fitted(TILE, kept)
    counts = tile_counts(kept, height, width)
    cap = 4 * limit  # so a quarter of the tile must be off, which is more than an edge that moved
    largest = np.zeros(counts.shape, np.int32)
    for band in range(3):
        difference = (_band(area.actual, band).astype(np.int32) - _band(area.golden, band)) * kept
        np.maximum(largest, abs(slide(np.add, difference.clip(-cap, cap), height, width)), out=largest)
    means = np.divide(largest, counts, out=np.zeros(counts.shape, np.float32), where=counts > 0)
    means[speckled[: means.shape[0], : means.shape[1]] & (means <= SPECKLED_COLOUR * limit)] = 0
    amount, x, y = _peak(means)
    if amount <= limit:
        return None
    box = (x, y, x + width, y + height)
    ours, theirs = (Stat(picture.crop(box), area.kept.crop(box)).mean for picture in (area.actual, area.golden))
    change = tuple(one - other for one, other in zip(ours, theirs, strict=True))
    region = Region(width, height, area.region.x + x, area.region.y + y)
    return Breach(gate="colour", amount=amount, limit=limit, region=region, change=change)


def _spot(area: Area, limit: Count, speckled: Array) -> Breach | None:
    """Correct drivers disagree on single pixels, and a wrong letter is several close together.

    Single ones meet by chance only where there are many, so the limit grows with their number.
    """
    if area.pixels_over(limit.levels) <= LEAST_SPOT:
        return None
    off = np.asarray(area.distance) > _allowed(limit, speckled)
    in_company = without_lone_pixels(off)
    most = min(LEAST_SPOT + round(1.5 * math.sqrt((off & ~in_company).sum())), limit.pixels)
    pixels, region = _densest(in_company & ~in_straight_runs(off), _SPOT, area)
    if pixels <= most:
        return None
    return Breach(gate="spot", amount=pixels, limit=most, region=region, levels=limit.levels)


def _line(area: Area, limit: Count, speckled: Array) -> Breach | None:
    """A line that is missing, or extra, has a colour that the other picture lacks there. One that moved has not."""
    if area.pixels_over(limit.levels) <= limit.pixels:
        return None
    kept = np.asarray(area.kept) > 0
    unmatched, allowed = np.zeros_like(kept), _allowed(limit, speckled)
    for band in range(3):
        actual, golden = _band(area.actual, band), _band(area.golden, band)
        unmatched |= _outside_range(actual, golden, kept) > allowed
        unmatched |= _outside_range(golden, actual, kept) > allowed
    pixels, region = _densest(unmatched & kept, TILE, area)
    if pixels <= limit.pixels:
        return None
    return Breach(gate="line", amount=pixels, limit=limit.pixels, region=region, levels=limit.levels)


def _max_pixels(area: Area, limit: Count) -> Breach | None:
    pixels = area.pixels_over(limit.levels)
    if pixels <= limit.pixels:
        return None
    region = area.bounds_over(limit.levels)
    return Breach(gate="max_pixels", amount=pixels, limit=limit.pixels, region=region, levels=limit.levels)


def _allowed(limit: Count, speckled: Array) -> Array:
    return np.where(speckled, np.uint8(SPECKLED_PIXEL), np.uint8(limit.levels))


def _outside_range(values: Array, other: Array, kept: Array) -> Array:
    """How far each value is from the range of the other picture's kept pixels in the 3x3 around it."""
    lowest = slide(np.minimum, np.pad(np.where(kept, other, 255), 1, "edge"), 3, 3)
    highest = slide(np.maximum, np.pad(np.where(kept, other, 0), 1, "edge"), 3, 3)
    outside: Array = np.maximum(np.maximum(values, highest) - highest, lowest - np.minimum(values, lowest))
    return outside


def _densest(marked: Array, side: int, area: Area) -> tuple[int, Region]:
    """The most marked pixels in any window, and the rectangle around them in the uncropped picture."""
    height, width = _fitted(side, marked)
    count, x, y = _peak(slide(np.add, marked.astype(np.uint16), height, width))
    left, top, right, bottom = Image.fromarray(marked[y : y + height, x : x + width]).getbbox() or (0, 0, 0, 0)
    return int(count), Region(right - left, bottom - top, area.region.x + x + left, area.region.y + y + top)


def _peak(values: Array) -> tuple[float, int, int]:
    y, x = divmod(int(values.argmax()), values.shape[1])
    return float(values[y, x]), x, y


def _fitted(side: int, values: Array) -> tuple[int, int]:
    return min(side, values.shape[0]), min(side, values.shape[1])


def _band(picture: Image.Image, band: int) -> Array:
    return np.asarray(picture.getchannel(band))
