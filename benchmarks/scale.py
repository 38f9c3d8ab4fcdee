"""A run with nothing to do at 5,000 pairs, against 0.1 and against 500, and the scheduler's CPU while jobs wait.

Each release really runs one pair, with a capture. The others are copies of its files and of Snakemake's notes on them.
"""

import base64
import contextlib
import os
import signal
import statistics
import time
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import psutil

from swapshot.host.display import display
from tests.support.demo import CUBE
from tests.support.release import on_release, unpack_release
from tests.support.waiting import wait_until
from tests.support.workspace import Workspace, row

FIRST = "case0000"
ROUNDS = 3
WATCHED_SECONDS = 10


def measure() -> list[tuple[str, str, str]]:
    with TemporaryDirectory() as folder, display():
        old, new = Workspace(Path(folder, "old")), Workspace(Path(folder, "new"))
        with on_release(old, unpack_release(Path(folder, "release"))):
            _grow(new, 500)
            small = statistics.median(_seconds(new) for _ in range(ROUNDS))
            _grow(new, 5000)
            _grow(old, 5000)
            rounds = [(_seconds(old), _seconds(new)) for _ in range(ROUNDS)]
            before, now = map(statistics.median, zip(*rounds, strict=True))
            memory = f"{_peak_mb(new)} MB against {_peak_mb(old)}"
        share = _cpu_while_waiting(new)
    return [
        (
            "Nothing to do at 5,000 pairs, against release 0.1",
            "at most 0.25; under 500 MB",
            f"{now / before:.2f} ({now:.1f} s against {before:.1f} s); {memory}",
        ),
        ("The same, against 500 pairs", "at most 12 times", f"{now / small:.1f} times ({small:.1f} s at 500)"),
        ("The scheduler while 5,000 pairs wait for one replay", "near zero CPU", f"{share:.1%} of a core"),
    ]


def _grow(workspace: Any, size: int) -> None:
    workspace.configure(capture="auto")
    if not (workspace / "results").exists():
        workspace.table(row(CUBE, name=FIRST))
        workspace.swapshot("run")
    names = [f"case{index:04}" for index in range(size)]
    workspace.table(*(row(CUBE, name=name) for name in names))
    _copy_first_pair(workspace.root, [name for name in names if not (workspace / "results/pairs" / name).exists()])
    time.sleep(2)  # younger files are hashed every time
    _seconds(workspace)


def _seconds(workspace: Any) -> float:
    start = time.perf_counter()
    assert "Everything is up to date" in workspace.swapshot("run")
    return time.perf_counter() - start


def _peak_mb(workspace: Any) -> int:
    """Of all its processes together, with shared pages counted once. The X server is the machine's, as on a desktop."""
    peak = 0
    with workspace.start("run") as run:
        while run.poll() is None:
            with contextlib.suppress(psutil.NoSuchProcess):
                peak = max(peak, sum(process.memory_full_info().pss for process in _family(run.pid)))
            time.sleep(0.02)
    assert run.returncode == 0
    return peak // 1_000_000


def _family(pid: int) -> list[psutil.Process]:
    return [psutil.Process(pid), *psutil.Process(pid).children(recursive=True)]


def _copy_first_pair(root: Path, names: list[str]) -> None:
    files = [path for path in (root / "results/pairs" / FIRST).rglob("*") if path.is_file()]
    metadata = root / ".snakemake/metadata"
    notes = {base64.urlsafe_b64decode(path.name).decode(): path.read_text() for path in metadata.iterdir()}
    notes = {output: text for output, text in notes.items() if FIRST in output}
    for name in names:
        for path in sorted(files, key=lambda path: path.stat().st_mtime_ns):
            copy = Path(str(path).replace(FIRST, name))
            copy.parent.mkdir(parents=True, exist_ok=True)
            if path.suffix == ".json":
                copy.write_text(path.read_text().replace(FIRST, name))
            else:
                copy.hardlink_to(path)
        for output, text in notes.items():
            key = base64.urlsafe_b64encode(output.replace(FIRST, name).encode()).decode()
            (metadata / key).write_text(text.replace(FIRST, name))


def _cpu_while_waiting(workspace: Any) -> float:
    """After 30 replays, one hangs, as a long one on a phone would, and all other jobs wait behind it."""
    workspace.replays()
    workspace.write("sabotage", '[ "$(wc -l < replays.txt)" -gt 30 ] && touch hanging && sleep 600')
    with workspace.start("run", "--redo", "-j", "1") as run:
        wait_until((workspace / "hanging").exists, 900)
        family = _family(run.pid)
        before = sum(sum(process.cpu_times()[:2]) for process in family)
        time.sleep(WATCHED_SECONDS)
        share = (sum(sum(process.cpu_times()[:2]) for process in family) - before) / WATCHED_SECONDS
        os.killpg(run.pid, signal.SIGKILL)
    return share
