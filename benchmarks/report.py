"""What the summary's files cost, and how quick the page is at 5,000 pairs.

One pair is really run, with a capture. The others are copies of its files, each with a picture and a log of its own.
"""

import contextlib
import os
import shutil
import zlib
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter, process_time, sleep
from typing import Any

from PIL import Image

from swapshot.host.display import display
from swapshot.plan.plan import make_plan
from swapshot.records import layout
from swapshot.records.files import sha256_of
from swapshot.records.layout import REPORT
from swapshot.report.summary import write_summary
from swapshot.verdicts.gate import judge_all
from tests.support.browser import chromium, watched_page
from tests.support.demo import CUBE
from tests.support.workspace import Workspace, row

FIRST = "case0000"


def measure() -> list[tuple[str, str, str]]:
    with TemporaryDirectory() as folder, display():
        workspace = Workspace(Path(folder, "workspace"))
        workspace.configure(capture="auto")
        workspace.table(row(CUBE, name=FIRST))
        shutil.rmtree(workspace / "bin")  # the plan here must see the same replayer as the run
        one_run = _seconds(lambda: workspace.swapshot("run"))
        with contextlib.chdir(workspace.root):
            _grow(workspace, 30, Image.open(CUBE.golden).resize((1920, 1080), Image.Resampling.BICUBIC))
            large, _, _ = _summary_costs()
            _grow(workspace, 30, Image.open(CUBE.golden))
            cold, warm, _ = _summary_costs()
            _grow(workspace, 5000, Image.open(CUBE.golden))
            many_cold, many_warm, judging = _summary_costs()
            opening, searching = _page_costs()
    return [
        (
            "First summary of 30 pairs, against a run of one pair",
            "a fraction",
            f"{cold / one_run:.2f} ({cold:.2f} s against {one_run:.1f} s); {large / one_run:.2f} at 1920x1080",
        ),
        ("Summary of 30 unchanged pairs, CPU", "tens of ms", f"{warm * 1000:.0f} ms"),
        (
            "Summary of 5,000 unchanged pairs, CPU, against only reading their records",
            "at most 3 times",
            f"{many_warm / judging:.1f} times ({many_warm:.1f} s against {judging:.1f} s); first {many_cold:.0f} s",
        ),
        ("The page at 5,000 pairs", "opens in a second", f"opens in {opening:.2f} s, searches in {searching:.2f} s"),
    ]


def _seconds(work: Callable[[], object], clock: Callable[[], float] = perf_counter) -> float:
    start = clock()
    work()
    return clock() - start


def _grow(workspace: Any, size: int, picture: Image.Image) -> None:
    names = [f"case{index:04}" for index in range(size)]
    workspace.table(*(row(CUBE, name=name) for name in names))
    first = layout.PAIRS / FIRST / "llvmpipe"
    records = {path.name: path.read_text() for path in first.iterdir() if path.suffix in (".json", ".log")}
    first_sha256 = sha256_of(first / layout.ACTUAL)
    picture.save("picture.png")
    content = Path("picture.png").read_bytes()
    for name in names[1:]:
        folder = layout.PAIRS / name / "llvmpipe"
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(parents=True)
        (folder / layout.ACTUAL).write_bytes(content[:-12] + _unique_chunk(name) + content[-12:])
        sha256 = sha256_of(folder / layout.ACTUAL)
        for file, text in records.items():
            (folder / file).write_text(text.replace(FIRST, name).replace(first_sha256, sha256))
        for file in (layout.RDC, layout.DIFF):
            os.link(first / file, folder / file)
    sleep(2)  # younger files are hashed every time


def _unique_chunk(text: str) -> bytes:
    """A PNG comment, so that no two pictures share a file of the report."""
    body = b"tEXtComment\0" + text.encode()
    return (len(body) - 4).to_bytes(4) + body + zlib.crc32(body).to_bytes(4)


def _summary_costs() -> tuple[float, float, float]:
    """The first summary, and the CPU time of a later one and of the part of that which only judges."""
    plan = make_plan()
    assert {verdict.row.status for verdict in judge_all(plan, plan.pairs, False, None).verdicts} == {"pass"}
    shutil.rmtree(REPORT.parent)
    cold = _seconds(lambda: write_summary(plan, plan.pairs))
    warm = min(_seconds(lambda: write_summary(plan, plan.pairs), process_time) for _ in range(3))
    judging = min(_seconds(lambda: judge_all(plan, plan.pairs, False, None), process_time) for _ in range(3))
    return cold, warm, judging


def _page_costs() -> tuple[float, float]:
    with chromium() as browser, watched_page(browser, REPORT.parent.resolve()) as page:
        opening = _seconds(lambda: (page.reload(), page.wait_for_selector(".cell")))
        found = "document.querySelectorAll('.cell').length === 1"
        searching = _seconds(lambda: (page.fill("#search", "case4999"), page.wait_for_function(found)))
    return opening, searching


if __name__ == "__main__":
    for line in measure():
        print(*line, sep=" | ")
