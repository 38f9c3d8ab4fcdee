"""The demo traces and the calls in them that tests aim at.

Naming a fault's `ignore` call in `--ignore-calls` visibly spoils the picture at the trace's `target`.
"""

import gzip
import tarfile
from dataclasses import dataclass
from pathlib import Path

CHECKOUT = Path(__file__).parents[2]
TRACES = CHECKOUT / "examples/traces"
GOLDENS = CHECKOUT / "examples/goldens"

SIZE = (320, 240)
TARGET_SWAP = 8  # the frame that holds every target, but for the fractal's


@dataclass(frozen=True)
class Demo:
    """A case of config/cases.csv."""

    name: str
    path: Path
    member: str | None
    swaps: tuple[int, ...]
    target: int

    @property
    def golden(self):
        return GOLDENS / f"{self.name}.png"

    def unpack(self, folder):
        """Write the bare trace into `folder` and return its path."""
        if self.member:
            with tarfile.open(self.path) as archive:
                content = archive.extractfile(self.member).read()
        elif self.path.suffix == ".gz":
            content = gzip.decompress(self.path.read_bytes())
        else:
            content = self.path.read_bytes()
        bare = folder / f"{self.name}.trace"
        bare.write_bytes(content)
        return bare


@dataclass(frozen=True)
class Fault:
    demo: Demo
    ignore: int
    first_bad_call: int  # the first draw after which the picture is wrong
    frame: int = TARGET_SWAP


ARCHIVE = TRACES / "scenes.tar.gz"

CUBE = Demo("cube", TRACES / "cube.trace", None, tuple(range(86, 406, 29)), target=318)
BLOOM = Demo("bloom", ARCHIVE, "bloom.trace", (176, *range(216, 577, 36)), target=468)
SKYLINE = Demo("skyline", ARCHIVE, "skyline.trace", tuple(range(232, 2356, 193)), target=1771)  # the river
MISSING_TOWER = Demo("missing-tower", ARCHIVE, "skyline.trace", SKYLINE.swaps, target=1776)
FRACTAL = Demo("fractal", TRACES / "fractal.trace.gz", None, (), target=58)
DEMOS = (CUBE, BLOOM, SKYLINE, MISSING_TOWER, FRACTAL)

VULKAN_BLOOM = TRACES / "bloom.gfxr.gz"  # the same frames, recorded on Zink

BOAT_DRAW = 1775  # between the skyline's target and its swap

DROPPED_CUBE = Fault(CUBE, ignore=302, first_bad_call=302)
WRONG_TINT = Fault(CUBE, ignore=301, first_bad_call=302)  # the orange cube comes out blue
DROPPED_MAP = Fault(BLOOM, ignore=180, first_bad_call=180, frame=1)  # the planet stays black in every frame
DROPPED_TOWER = Fault(MISSING_TOWER, ignore=1767, first_bad_call=1767)
DROPPED_BAND = Fault(FRACTAL, ignore=52, first_bad_call=52, frame=0)
FAULTS = (DROPPED_CUBE, WRONG_TINT, DROPPED_MAP, DROPPED_TOWER, DROPPED_BAND)
