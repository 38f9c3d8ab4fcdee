"""A workspace of distinct traces that each take a given time to replay on this machine."""

import os
import shutil
import subprocess
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from time import perf_counter

from swapshot.host.display import display
from swapshot.traces.index import summarise

ROUNDS = 3
# llvmpipe spreads one replay over all cores. Without its threads a replay keeps one busy, as on a GPU.
MODES = {"one core": {"LP_NUM_THREADS": "0"}, "both cores": {}}
# Not bloom: in a long replay of it, Mesa 22.3 has corrupted its heap and hung.
_SCENES = ("cube", "skyline")
_PROGRAMS = Path(__file__).parents[1] / "examples/programs"


class TimedCorpus:
    def __init__(self, folder: Path, variables: Mapping[str, str], traces: int, seconds: float) -> None:
        self.folder, self._env = folder, os.environ | variables | {"GALLIUM_DRIVER": "llvmpipe"}
        self._times: dict[str, list[float]] = {}
        frames = {scene: self._frames_for(scene, seconds) for scene in _SCENES}
        self.last_swaps: dict[str, int] = {}
        for index in range(traces):
            scene, case = _SCENES[index % len(_SCENES)], f"t{index:02}"
            self.last_swaps[case] = self._record(case, scene, frames[scene] + index // 2 - traces // 4)
        self.replay_bare()  # takes the goldens, and warms the shader cache for every tool
        (folder / "config").mkdir()

    def golden(self, case: str) -> Path:
        return self.folder / f"{case}-{self.last_swaps[case]:010}.png"

    def run(self, argv: Sequence[str], **variables: str) -> None:
        subprocess.run(argv, cwd=self.folder, env=self._env | variables, check=True, capture_output=True, timeout=600)

    def replay_bare(self) -> None:
        with ThreadPoolExecutor(2) as two_at_a_time:
            list(two_at_a_time.map(self._replay, self.last_swaps, self.last_swaps.values()))

    def swapshot(self) -> None:
        self.run([str(Path(sys.executable).with_name("swapshot")), "run", "-j", "2"])

    def start_afresh(self, capture: str = "never") -> None:
        for stale in ("results", ".snakemake", ".swapshot"):
            shutil.rmtree(self.folder / stale, ignore_errors=True)
        backends = f"backends: {{llvmpipe: {{capture: {capture}, renderer: llvmpipe}}}}"
        (self.folder / "config/config.yaml").write_text(backends)
        self.write_table(first_threshold=0.99)

    def write_table(self, first_threshold: float) -> None:
        rows = [f"{case},{case}.trace,{self.golden(case).name}," for case in self.last_swaps]
        rows[0] += str(first_threshold)
        (self.folder / "config/cases.csv").write_text("\n".join(["name,trace,golden,threshold", *rows]))

    def time(self, name: str, work: Callable[[], object]) -> None:
        self._times.setdefault(name, []).append(_seconds(work))

    def ratio(self, ours: str, theirs: str) -> str:
        a, b = median(self._times[ours]), median(self._times[theirs])
        return f"{a / b:.2f} ({a:.1f} s against {b:.1f} s)"

    def _frames_for(self, scene: str, seconds: float) -> int:
        """So many make a replay take that long when it runs alone."""
        few, many = 50, 400
        short, long = (self._replay_time(scene, frames) for frames in (few, many))
        return round(few + (many - few) * (seconds - short) / (long - short))

    def _replay_time(self, scene: str, frames: int) -> float:
        swap = self._record("trial", scene, frames)
        return median(_seconds(lambda: self._replay("trial", swap)) for _ in range(ROUNDS))

    def _replay(self, case: str, call: int) -> None:
        self.run(f"eglretrace --headless -b -s {case}- -S {call} {case}.trace".split())

    def _record(self, case: str, scene: str, frames: int) -> int:
        """Gives the trace's last swap."""
        sources = shutil.copytree(_PROGRAMS, self.folder / "programs", dirs_exist_ok=True)
        (sources / "stage.h").write_text(
            (_PROGRAMS / "stage.h").read_text().replace("FRAMES = 12", f"FRAMES = {frames}")
        )
        self.run(f"gcc -o scene programs/{scene}.c programs/stage.c -lEGL -lGL -lX11 -lm".split())
        self.run(f"apitrace trace --api egl -o {case}.trace ./scene".split(), LP_NO_RAST="1")  # nobody sees its pixels
        return summarise(self.folder / f"{case}.trace").swaps[-1]


@contextmanager
def timed_corpus(mode: str, traces: int, seconds: float) -> Iterator[TimedCorpus]:
    with TemporaryDirectory() as folder, display():
        yield TimedCorpus(Path(folder), MODES[mode], traces, seconds)


def _seconds(work: Callable[[], object]) -> float:
    start = perf_counter()
    work()
    return perf_counter() - start
