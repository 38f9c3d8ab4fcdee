"""A run with nothing to do at 500 and at 5,000 pairs, and the scheduler's CPU while jobs wait.

One pair is really run, with a capture. The others are copies of its files and of Snakemake's notes on them.
"""

import base64
import os
import signal
import time
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import psutil

from tests.support.demo import CUBE
from tests.support.waiting import wait_until
from tests.support.workspace import Workspace, row

SIZES = (500, 5000)
FIRST = "case0000"
WATCHED_SECONDS = 10


def measure() -> list[tuple[str, str, str]]:
    with TemporaryDirectory() as folder:
        workspace = Workspace(Path(folder, "workspace"))
        workspace.configure(capture="auto")
        workspace.table(row(CUBE, name=FIRST))
        workspace.swapshot("run")
        (small, _), (large, mib) = (_nothing_to_do(workspace, size) for size in SIZES)
        share = _cpu_while_waiting(workspace)
    return [
        (
            "Nothing to do, 5,000 pairs against 500",
            "at most 12 times; under 1 GB",
            f"{large / small:.1f} times ({large:.1f} s against {small:.1f} s); {mib} MiB",
        ),
        ("The scheduler while 5,000 pairs wait for one replay", "near zero CPU", f"{share:.1%} of a core"),
    ]


def _nothing_to_do(workspace: Any, size: int) -> tuple[float, int]:
    names = [f"case{index:04}" for index in range(size)]
    workspace.table(*(row(CUBE, name=name) for name in names))
    _copy_first_pair(workspace.root, [name for name in names if not (workspace / "results/pairs" / name).exists()])
    time.sleep(2)  # younger files are hashed every time
    assert "Everything is up to date" in workspace.swapshot("run")
    start = time.perf_counter()
    with workspace.start("run") as run:
        _, status, usage = os.wait4(run.pid, 0)
        assert status == 0
        assert "Everything is up to date" in run.stdout.read()
    return time.perf_counter() - start, usage.ru_maxrss // 1024


def _copy_first_pair(root: Path, names: list[str]) -> None:
    files = [path for path in (root / "results/pairs" / FIRST).glob("*/*") if path.is_file()]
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
    workspace.configure(capture="never")
    with workspace.start("run", "-j", "1") as run:
        wait_until((workspace / "hanging").exists, 900)
        share = psutil.Process(run.pid).cpu_percent(WATCHED_SECONDS) / 100
        os.killpg(run.pid, signal.SIGKILL)
    return share
