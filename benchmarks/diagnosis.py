"""Replays and disk that the search takes to find one dropped draw among 5,000, at 1920x1080. It takes minutes."""

import contextlib
import os
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from swapshot.host.display import display
from swapshot.records.diagnosis import DiagnosisRecord
from swapshot.records.files import read_json, write_text
from swapshot.traces.index import calls

_STAGE = Path(__file__).parents[1] / "examples/programs"
_SWAPSHOT = str(Path(sys.executable).with_name("swapshot"))
_DROPPED = 1234  # among the draws
_CONFIG = """
reference: right
backends:
  right: {{capture: never}}
  wrong: {{capture: never, args: [--ignore-calls={call}]}}
"""


def measure() -> list[tuple[str, str, str]]:
    rows = []
    for passes in (1, 50):
        with TemporaryDirectory() as folder, display():
            replays, peak = _search(Path(folder), passes)
        what = f"Search of 5,000 draws in {passes} pass{'es' * (passes > 1)}"
        rows += [
            (f"{what}: replays on each backend", "at most 4", str(replays)),
            (f"{what}: peak disk", "under 1 GB", f"{peak / 10**6:.0f} MB"),
        ]
    return rows


def _search(workspace: Path, passes: int) -> tuple[int, int]:
    def run(*argv: str | Path) -> None:
        subprocess.run(argv, cwd=workspace, check=True, capture_output=True)

    sources = Path(__file__).with_name("many_draws.c"), _STAGE / "stage.c"
    run("gcc", "-std=gnu11", f"-I{_STAGE}", "-o", "draws", *sources, "-lEGL", "-lGL", "-lX11")
    run("apitrace", "trace", "--api", "egl", "--output", "draws.trace", "./draws", str(passes))
    draws = [call.number for call in calls(workspace / "draws.trace") if call.name == "glDrawArrays"]
    run("eglretrace", "--headless", "-b", "-s", "golden", "-S", str(draws[-1]), "draws.trace")
    row = f"draws,draws.trace,{draws[-1]},golden{draws[-1]:010}.png,wrong,1,fail"
    write_text(workspace / "config/cases.csv", f"name,trace,target_call,golden,backends,threshold,expect\n{row}\n")
    write_text(workspace / "config/config.yaml", _CONFIG.format(call=draws[_DROPPED]))
    run(_SWAPSHOT, "run")

    folder, peak = workspace / "results/pairs/draws/wrong/diagnosis", 0
    with subprocess.Popen(
        [_SWAPSHOT, "diagnose", "--repeat", "0"], cwd=workspace, stdout=subprocess.DEVNULL, stderr=subprocess.STDOUT
    ) as process:
        while process.poll() is None:
            peak = max(peak, _bytes_in(workspace))
            time.sleep(0.1)
    assert read_json(folder / "diagnose.json", DiagnosisRecord).first_bad_call == draws[_DROPPED]
    lines = (folder / "replays.log").read_text().splitlines()
    return sum(line.startswith("$ ") and "/probes/own/" in line for line in lines), peak


def _bytes_in(folder: Path) -> int:
    total = 0
    for parent, _, names in os.walk(folder):
        for name in names:
            with contextlib.suppress(FileNotFoundError):
                total += Path(parent, name).stat().st_size
    return total


if __name__ == "__main__":
    for row in measure():
        print(*row, sep=" | ")
