"""swapshot against piglit's replayer and against bare eglretrace, on 30 traces of about a second each."""

import os
import shutil
import subprocess
import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from time import perf_counter

import yaml

from swapshot.host.display import display
from swapshot.images.files import checksum
from swapshot.traces.index import summarise

TRACES = 30
ROUNDS = 3
# Frames for about a second on llvmpipe. Not bloom: in a long replay of it, Mesa 22.3 has corrupted its heap and hung.
ON_BOTH_CORES = {"cube": 900, "skyline": 280}
ON_ONE_CORE = {"cube": 400, "skyline": 125}
PROGRAMS = Path(__file__).parents[1] / "examples/programs"
SWAPSHOT = [str(Path(sys.executable).with_name("swapshot")), "run", "-j", "2"]


def measure() -> list[tuple[str, str, str]]:
    """llvmpipe spreads one replay over all cores. Without its threads a replay keeps one busy, as on a GPU."""
    return race("one core", ON_ONE_CORE, {"LP_NUM_THREADS": "0"}) + race("both cores", ON_BOTH_CORES, {})


def race(cores: str, frames: dict[str, int], variables: dict[str, str]) -> list[tuple[str, str, str]]:
    piglit = next(Path("/usr/lib").glob("*/piglit"))
    replayer = ["/usr/bin/python3", str(piglit / "bin/replayer.py"), "compare", "yaml", "-y", "traces.yml"]
    replayer += ["-d", "llvmpipe", "-p", ".", "-o", "piglit"]
    with TemporaryDirectory() as name, display(), ThreadPoolExecutor(2) as two_at_a_time:
        folder = Path(name)
        env = os.environ | variables | {"GALLIUM_DRIVER": "llvmpipe", "PIGLIT_SOURCE_DIR": str(piglit)}

        def run(argv: list[str]) -> None:
            subprocess.run(argv, cwd=folder, env=env, check=True, capture_output=True, timeout=90)

        last_swaps = {f"t{index:02}": _record(folder, index, frames, run) for index in range(TRACES)}
        bare = [
            f"eglretrace --headless -b -s {case}- -S {call} {case}.trace".split() for case, call in last_swaps.items()
        ]
        list(two_at_a_time.map(run, bare))  # takes the goldens, and warms the shader cache for all three
        _describe(folder, last_swaps)

        times: dict[str, list[float]] = {}
        for _ in range(ROUNDS):
            for stale in ("results", ".snakemake", ".swapshot", "piglit"):
                shutil.rmtree(folder / stale, ignore_errors=True)
            _write_table(folder, last_swaps, first_threshold=0.99)
            _time(times, "bare", lambda: list(two_at_a_time.map(run, bare)))
            _time(times, "piglit", lambda: run(replayer))
            _time(times, "cold", lambda: run(SWAPSHOT))
            _time(times, "again", lambda: run(SWAPSHOT))
            _write_table(folder, last_swaps, first_threshold=0.98)
            _time(times, "threshold", lambda: run(SWAPSHOT))

    def ratio(ours: str, theirs: str) -> str:
        a, b = median(times[ours]), median(times[theirs])
        return f"{a / b:.2f} ({a:.1f} s against {b:.1f} s)"

    return [
        (f"30 traces whose replays use {cores}, cold, against piglit", "at most 1", ratio("cold", "piglit")),
        ("The same against bare eglretrace, two at a time", "toward 1.15", ratio("cold", "bare")),
        ("Again with nothing changed, against piglit", "at most 0.2", ratio("again", "piglit")),
        ("One threshold changed, against piglit", "at most 0.25", ratio("threshold", "piglit")),
    ]


def _time(times: dict[str, list[float]], name: str, work: Callable[[], object]) -> None:
    start = perf_counter()
    work()
    times.setdefault(name, []).append(perf_counter() - start)


def _record(folder: Path, index: int, frames: dict[str, int], run: Callable[[list[str]], None]) -> int:
    """Record a demo program for a number of frames that no other trace has, and give its last swap."""
    program = list(frames)[index % len(frames)]
    sources = shutil.copytree(PROGRAMS, folder / "programs", dirs_exist_ok=True)
    header = (PROGRAMS / "stage.h").read_text().replace("FRAMES = 12", f"FRAMES = {frames[program] + index // 2}")
    (sources / "stage.h").write_text(header)
    run(f"gcc -o scene programs/{program}.c programs/stage.c -lEGL -lGL -lX11 -lm".split())
    run(f"apitrace trace --api egl -o t{index:02}.trace ./scene".split())
    return summarise(folder / f"t{index:02}.trace").swaps[-1]


def _describe(folder: Path, last_swaps: dict[str, int]) -> None:
    """In the form of traces.yml that Debian's piglit reads."""
    traces = [
        {
            "path": f"{case}.trace",
            "expectations": [{"device": "llvmpipe", "checksum": checksum(folder / f"{case}-{call:010}.png")}],
        }
        for case, call in last_swaps.items()
    ]
    (folder / "traces.yml").write_text(yaml.safe_dump({"traces": traces}))
    (folder / "config").mkdir()
    (folder / "config/config.yaml").write_text("backends: {llvmpipe: {capture: never, renderer: llvmpipe}}")


def _write_table(folder: Path, last_swaps: dict[str, int], first_threshold: float) -> None:
    rows = [f"{case},{case}.trace,{case}-{call:010}.png," for case, call in last_swaps.items()]
    rows[0] += str(first_threshold)
    (folder / "config/cases.csv").write_text("\n".join(["name,trace,golden,threshold", *rows]))
