"""The two ways to measure. Both builds are always measured in the same round: a machine drifts by more than a fault."""

import math
import random
from collections.abc import Callable
from multiprocessing.pool import ThreadPool  # unlike an executor's, its threads do not hold up Ctrl-C
from statistics import median
from typing import NamedTuple

from swapshot.host.processes import on_one_core
from swapshot.records.inquiries import Method, Speed
from swapshot.replayers.protocol import Attempt
from swapshot.timing.interval import MARGIN, Interval, interval_of, verdict_beside
from swapshot.timing.looping import LoopedFrame, not_timed

_LEAST_ROUNDS, _MOST_ROUNDS = 5, 12
_LOOP_SECONDS = 0.7  # at least, in each replay
_FIRST_LOOPS, _MOST_LOOPS = 8, 50_000


class Measurement(NamedTuple):
    method: Method
    verdict: Speed
    interval: Interval
    rounds: int
    loops: int
    note: str = ""


def by_cpu_time(own: LoopedFrame, reference: LoopedFrame, comparisons: int) -> Measurement | None:
    """Both at once on one core, so that both are disturbed alike. None if the backend only waits longer."""
    loops = _enough_loops(reference, lambda attempt: attempt.cpu_seconds)
    cpu, wall = [], []
    with ThreadPool(2, initializer=on_one_core) as pool:

        def together(times: int) -> list[Attempt]:
            return pool.map(lambda side: side.timed(times), (own, reference), chunksize=1)

        for rounds in range(1, _MOST_ROUNDS + 1):
            starts, wholes = together(1), together(1 + loops)
            mine, theirs = (whole.cpu_seconds - start.cpu_seconds for start, whole in zip(starts, wholes, strict=True))
            cpu.append(_ratio(mine, theirs))
            mine, theirs = (whole.seconds - start.seconds for start, whole in zip(starts, wholes, strict=True))
            wall.append(_ratio(mine, theirs))
            if rounds >= _LEAST_ROUNDS and interval_of(cpu, comparisons).verdict != "inconclusive":
                break
    found = interval_of(cpu, comparisons)
    # They share the core, so with no more work to do, the backend must not end later.
    if found.verdict != "slower" and median(wall) > MARGIN:
        return None
    return Measurement("cpu", found.verdict, found, rounds, loops)


def by_frame_times(own: LoopedFrame, reference: LoopedFrame, comparisons: int) -> Measurement:
    """In turn, since each needs the GPU to itself. The reference goes twice, which shows the noise."""
    loops = _enough_loops(reference, lambda attempt: attempt.seconds, clocks_frames=True)
    sides, measured, same_build = (own, reference, reference), [], []
    for rounds in range(1, _MOST_ROUNDS + 1):
        times = {turn: _frame_seconds(sides[turn], loops) for turn in random.sample(range(len(sides)), len(sides))}
        measured.append(_ratio(times[0], times[1]))
        same_build.append(_ratio(times[2], times[1]))
        if rounds >= _LEAST_ROUNDS:
            found, noise = interval_of(measured, comparisons), interval_of(same_build, comparisons)
            if (verdict := verdict_beside(found, noise)) != "inconclusive":
                break
    note = f"Against itself, {reference.name} gave {noise.low:.3f} to {noise.high:.3f}."
    return Measurement("frames", verdict, found, rounds, loops, note)


def _enough_loops(side: LoopedFrame, seconds_of: Callable[[Attempt], float], clocks_frames: bool = False) -> int:
    """The loop must also outlast the start-up, whose own noise would drown it."""
    start, loops = seconds_of(side.timed(1, clocks_frames)), _FIRST_LOOPS
    wanted = max(_LOOP_SECONDS, 2 * start)
    while (looping := seconds_of(side.timed(1 + loops, clocks_frames)) - start) < wanted / 4 and loops < _MOST_LOOPS:
        loops *= 8
    return min(math.ceil(loops * wanted / max(looping, wanted / 4)), _MOST_LOOPS)


def _frame_seconds(side: LoopedFrame, loops: int) -> float:
    if not (frames := side.timed(1 + loops, clocks_frames=True).output.frame_seconds[-loops:]):
        raise not_timed(f"{side.name}'s replayer gave no frame times.")
    return median(frames)


def _ratio(seconds: float, other: float) -> float:
    if min(seconds, other) <= 0:
        raise not_timed("The frame takes too little time to be measured apart from the replayer's start-up.")
    return seconds / other
