"""How often `bench` raises a false alarm, and how often it finds a slowdown of 10%, while another core is busy."""

import os
import sys
from collections import Counter
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import pandas as pd

from swapshot.host.compiler import compiled
from swapshot.host.processes import child
from tests.support.demo import BLOOM, CUBE, MISSING_TOWER, SKYLINE
from tests.support.workspace import LLVMPIPE, Workspace, row

_DEMOS = (CUBE, BLOOM, SKYLINE, MISSING_TOWER)
_BUSY = f"import os\nos.sched_setaffinity(0, {{{min(os.sched_getaffinity(0))}}})\nwhile True: pass"


def measure() -> list[tuple[str, str, str]]:
    with TemporaryDirectory() as folder, child([sys.executable, "-c", _BUSY]):
        workspace = Workspace(Path(folder))
        slower = {"env": LLVMPIPE["env"] | {"LD_PRELOAD": str(compiled(Path(__file__).with_name("slowdown.c")))}}
        backends = {"reference": LLVMPIPE, "same": LLVMPIPE, "slower": slower}
        # glretrace, which bloom would get, opens libGL itself and so passes a preloaded layer by.
        workspace.configure(
            {name: keys | {"program": "eglretrace"} for name, keys in backends.items()}, reference="reference"
        )
        workspace.table(*map(row, _DEMOS))
        return [
            ("A build against itself, 40 times", "no alarm", _tally(workspace, "same", 40)),
            ("A build that is 10% slower, 20 times", "at least 18 found", _tally(workspace, "slower", 20)),
        ]


def _tally(workspace: Workspace, backend: str, comparisons: int) -> str:
    runs = []
    for _ in range(comparisons // len(_DEMOS)):
        with workspace.start("bench", "--backend", backend) as bench:
            print(bench.communicate()[0], file=sys.stderr, flush=True)
        runs.append(pd.read_csv(workspace / "results/timing.csv"))
    table = pd.concat(runs)
    verdicts = ", ".join(f"{count} {verdict}" for verdict, count in Counter(table["verdict"]).most_common())
    ratios = f"ratios {table['ratio'].min():.3f} to {table['ratio'].max():.3f}"
    return f"{verdicts}; {ratios}; {median(table['rounds']):g} rounds in the median"
