"""How many visible faults each tolerance catches, and how many correct pictures it fails. It takes some minutes."""

from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp

from benchmarks.judging.drivers import DRIVERS, GOLDEN_DRIVER, check_in_use, draw
from benchmarks.judging.scenes import CORPORA, DISPUTED, HELD_OUT, TUNING, Recorder
from benchmarks.judging.tally import TOLERANCES, Tally
from swapshot.host.display import display
from swapshot.images.compare import compare
from swapshot.images.files import Pixels, load_rgb
from swapshot.records.specs import Criteria

Row = tuple[str, str, str]

_CATCHES = {"strict": "at least 98%", "normal": "at least 90%", "ssim-only": "none"}


def measure() -> Iterator[Row]:
    if not (CORPORA / "gl4es").is_dir():
        yield "Judging", "", "not measured: set SWAPSHOT_TEST_CORPORA to the folder with gl4es/ and apitrace-tests/"
        return
    with TemporaryDirectory() as name, display():
        folder = Path(name)
        for driver in DRIVERS:
            check_in_use(TUNING["bloom"](folder), driver, folder / driver)
        for half, scenes in (("tuning", TUNING), ("held-out", HELD_OUT)):
            tally = Tally()
            for scene, record in scenes.items():
                tally.add_scene(scene, _pictures(record, folder))
            yield from _rows(f"Judging {len(scenes)} {half} scenes", tally)
        neverball = _pictures(TUNING["neverball"], folder)[GOLDEN_DRIVER]
        foreign = load_rgb(CORPORA / "gl4es/neverball.0000078750.png")
        yield "Judging neverball by gl4es' golden", "none of normal's further gates fails", _outcome(neverball, foreign)
        for scene, record in DISPUTED.items():
            pictures = _pictures(record, folder)
            golden = pictures.pop(GOLDEN_DRIVER)
            for driver, picture in pictures.items():
                yield f"Judging {scene} on {driver}", "none", _outcome(picture, golden)


def _pictures(record: Recorder, folder: Path) -> dict[str, Pixels]:
    recording = record(Path(mkdtemp(dir=folder)))
    able = [name for name, driver in DRIVERS.items() if driver.has_gles or not recording.is_gles]
    return {name: draw(recording, name, folder / name) for name in able}


def _rows(work: str, tally: Tally) -> Iterator[Row]:
    for tolerance in TOLERANCES:
        misses, alarms = tally.misses[tolerance], tally.false_alarms[tolerance]
        caught = tally.faults - misses.total()
        share = f"{caught / tally.faults:.1%} ({caught} of {tally.faults}; {tally.invisible} more are not visible)"
        missed = "".join(f"; missed {kind} ({count})" for kind, count in misses.most_common(6))
        yield f"{work}, {tolerance}: faults caught", _CATCHES[tolerance], share + missed
        failed = f"{len(alarms)} of {tally.correct}, of which {tally.differing} differ from the golden"
        yield f"{work}, {tolerance}: correct pictures failed", "0", "; ".join([failed, *alarms])


def _outcome(actual: Pixels, golden: Pixels) -> str:
    failed = []
    for tolerance in ("strict", "normal"):
        found = compare(actual, golden, Criteria(tolerance=tolerance))
        failed.append(f"{tolerance} fails {', '.join(breach.gate for breach in found.breaches) or 'no further gate'}")
    return "; ".join([f"ssim {found.ssim:.3f}", *failed])
