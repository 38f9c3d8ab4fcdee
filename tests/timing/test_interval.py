import math
import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from swapshot.timing.interval import Interval, interval_of, verdict_beside

RATIOS = st.lists(st.floats(0.2, 5), min_size=2, max_size=12)


def test_the_interval_is_students():
    """Logarithms of -1, 0 and 1 have a standard error of 0.577, and t is 9.925 at 99% with two degrees of freedom."""
    assert math.log(interval_of([1 / math.e, 1, math.e], 1).high) == pytest.approx(9.925 / math.sqrt(3), rel=1e-3)


@given(RATIOS)
def test_swapping_the_backends_mirrors_it_and_more_comparisons_widen_it(ratios):
    found, swapped, wider = interval_of(ratios, 1), interval_of([1 / one for one in ratios], 1), interval_of(ratios, 2)
    assert found.low == pytest.approx(1 / swapped.high)
    assert wider.low <= found.low <= found.ratio <= found.high <= wider.high


@pytest.mark.parametrize(
    ("interval", "verdict"),
    [
        ((1.1, 1.05, 1.15), "slower"),
        ((0.9, 0.85, 0.95), "faster"),
        ((1.02, 1.015, 1.025), "same"),
        ((1.1, 0.99, 1.22), "inconclusive"),
        ((1.0, 0.9, 1.1), "inconclusive"),
    ],
)
def test_verdicts(interval, verdict):
    assert Interval(*interval).verdict == verdict


def test_noise_alone_seldom_raises_an_alarm():
    noise = random.Random(1)
    verdicts = [interval_of([noise.lognormvariate(0, 0.3) for _ in range(5)], 1).verdict for _ in range(2000)]
    assert verdicts.count("slower") < 20
    assert verdicts.count("same") < 2


def test_a_difference_must_stand_clear_of_the_same_builds():
    slower = Interval(1.1, 1.05, 1.15)
    assert verdict_beside(slower, Interval(1, 0.98, 1.02)) == "slower"
    assert verdict_beside(slower, Interval(1, 0.8, 1.2)) == "inconclusive"
    assert verdict_beside(Interval(1, 0.99, 1.01), slower) == "inconclusive"
