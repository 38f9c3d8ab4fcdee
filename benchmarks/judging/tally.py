"""What each tolerance makes of a set of scenes."""

import zlib
from collections import Counter, defaultdict
from dataclasses import dataclass, field

import numpy as np

from benchmarks.judging.drivers import GOLDEN_DRIVER
from benchmarks.judging.faults import FAULTS, is_visible
from swapshot.images.compare import compare
from swapshot.images.files import Pixels
from swapshot.records.specs import Criteria, Tolerance

TOLERANCES: tuple[Tolerance, ...] = ("strict", "normal", "ssim-only")


@dataclass
class Tally:
    correct: int = 0
    differing: int = 0  # correct pictures that are not equal to their golden
    faults: int = 0
    invisible: int = 0  # planted too, but not counted
    false_alarms: dict[Tolerance, list[str]] = field(default_factory=lambda: defaultdict(list))
    misses: dict[Tolerance, Counter[str]] = field(default_factory=lambda: defaultdict(Counter))

    def add_scene(self, scene: str, pictures: dict[str, Pixels]) -> None:
        """`pictures` are the correct ones, by driver. Each fault is planted in the golden's driver and in softpipe."""
        golden = pictures[GOLDEN_DRIVER]
        for driver in pictures.keys() - {GOLDEN_DRIVER}:
            self.correct += 1
            self.differing += not np.array_equal(pictures[driver], golden)
            for tolerance in set(TOLERANCES) - _passed_by(pictures[driver], golden):
                self.false_alarms[tolerance].append(f"{scene} on {driver}")
        for driver in (GOLDEN_DRIVER, "softpipe"):
            for kind, plant in FAULTS.items():
                random = np.random.default_rng(zlib.crc32(f"{scene} {driver} {kind}".encode()))
                planted = plant(golden, pictures[driver], random)
                if not is_visible(planted):
                    self.invisible += 1
                    continue
                self.faults += 1
                for tolerance in _passed_by(planted.wrong, planted.golden):
                    self.misses[tolerance][kind] += 1


def _passed_by(actual: Pixels, golden: Pixels) -> set[Tolerance]:
    if not compare(actual, golden, Criteria()).matches:
        return set()  # the others have its gates too
    return {one for one in TOLERANCES if compare(actual, golden, Criteria(tolerance=one)).matches}
