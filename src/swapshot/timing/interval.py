"""From the ratios of several rounds to a verdict. The unit is a round: the frames of one replay drift together."""

import math
from collections.abc import Sequence
from statistics import fmean, stdev
from typing import NamedTuple

from scipy.special import stdtrit

from swapshot.records.inquiries import Speed

MARGIN = 1.03  # a smaller difference counts as none
_RISK = 0.01  # that any interval of a run misses its true ratio, at one look


class Interval(NamedTuple):
    ratio: float
    low: float
    high: float

    @property
    def verdict(self) -> Speed:
        if self.low > 1 and self.ratio > MARGIN:
            return "slower"
        if self.high < 1 and self.ratio < 1 / MARGIN:
            return "faster"
        return "same" if 1 / MARGIN <= self.low <= self.high <= MARGIN else "inconclusive"


def interval_of(ratios: Sequence[float], comparisons: int) -> Interval:
    """Student's, on the logarithms. The run's `comparisons` share the risk."""
    logs = [math.log(ratio) for ratio in ratios]
    mean, quantile = fmean(logs), float(stdtrit(len(logs) - 1, 1 - _RISK / comparisons / 2))
    reach = quantile * stdev(logs) / math.sqrt(len(logs))
    return Interval(math.exp(mean), math.exp(mean - reach), math.exp(mean + reach))


def verdict_beside(measured: Interval, same_build: Interval) -> Speed:
    """`same_build` is the reference against itself. A difference must stand clear of what that shows."""
    if same_build.verdict in ("slower", "faster"):
        return "inconclusive"
    is_clear = measured.verdict == "same" or not same_build.low <= measured.ratio <= same_build.high
    return measured.verdict if is_clear else "inconclusive"
