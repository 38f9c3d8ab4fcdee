"""How much each tolerance allows. `benchmarks/judging` measures what these limits catch."""

from typing import NamedTuple

import numpy as np

from swapshot.images.area import Area
from swapshot.records.specs import Tolerance


class Count(NamedTuple):
    """At most so many `pixels` of a window may be off by more than `levels`."""

    pixels: int
    levels: int


class GateLimits(NamedTuple):
    brightness: float  # a share of the golden's light
    colour: int  # levels
    spot: Count
    line: Count


STRICT = GateLimits(brightness=0.02, colour=4, spot=Count(14, 32), line=Count(14, 6))
NORMAL = GateLimits(brightness=0.04, colour=8, spot=Count(14, 40), line=Count(10, 24))
ANOTHER_GPU = GateLimits(brightness=0.08, colour=40, spot=Count(10, 48), line=Count(10, 48))

LEAST_SPOT = 3  # the spot gate's limit, in pixels, where the pictures agree elsewhere

# What every tolerance allows in a speckled place.
SPECKLED_COLOUR = 3  # times its limit
SPECKLED_PIXEL = 128  # levels

LAST_BITS = 2  # levels
_RARER_WAY = 0.2  # of the pixels that are rounded the commoner way


def limits_for(area: Area, tolerance: Tolerance) -> GateLimits:
    """Another GPU may light a surface 20% brighter, so room for that is given only where one seems to have drawn."""
    if tolerance == "strict":
        return STRICT
    return ANOTHER_GPU if _rounds_differently(area) else NORMAL


def _rounds_differently(area: Area) -> bool:
    """Whether more pixels differ in their last bits than are equal, and not just one way, as under a tint.

    Flat colour, on which all GPUs agree, is left out.
    """
    actual, golden = (np.asarray(picture.convert("L")) for picture in (area.actual, area.golden))
    kept, distance = np.asarray(area.kept) > 0, np.asarray(area.distance)
    shaded = np.zeros_like(kept)
    shaded[1:] = (golden[1:] != golden[:-1]) & kept[:-1]
    shaded[:, 1:] |= (golden[:, 1:] != golden[:, :-1]) & kept[:, :-1]
    shaded &= kept
    equal = shaded & (distance == 0)
    rounded = shaded & (distance <= LAST_BITS) & ~equal
    rarer, commoner = sorted((rounded & side).sum() for side in (actual < golden, actual > golden))
    return bool(rounded.sum() > equal.sum() and rarer > _RARER_WAY * commoner)
