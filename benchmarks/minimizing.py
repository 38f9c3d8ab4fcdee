"""How far `minimize` gets, and in how many replays. neverball's trace comes from SWAPSHOT_TEST_CORPORA."""

import os
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from swapshot.host.compiler import compiled
from swapshot.records.files import read_json
from swapshot.records.inquiries import ReproRecord
from tests.support import growing_layer
from tests.support.demo import MISSING_TOWER
from tests.support.shading_layer import preloading
from tests.support.workspace import LLVMPIPE, Workspace

_NEVERBALL = Path(os.environ.get("SWAPSHOT_TEST_CORPORA", "corpora"), "gl4es/neverball.tgz").absolute()


def measure() -> list[tuple[str, str, str]]:
    with TemporaryDirectory() as folder:
        growing_layer.build(layer := Path(folder, "layer"), growing_layer.RED_TOWER)
        skyline = MISSING_TOWER.unpack(Path(folder))
        measured = _minimize(Path(folder, "skyline"), skyline, 8, layer / "build/liblayer.so")
        rows = [("One wrong shader in the demo's skyline", "under 50 calls; one draw; about 150 replays", measured)]
        if _NEVERBALL.exists():
            wrong_colour = compiled(Path(__file__).with_name("wrong_colour.c"))
            measured = _minimize(Path(folder, "neverball"), _NEVERBALL, 20, wrong_colour)
            rows.append(("Red and blue swapped by glColor3fv, in neverball", "", measured))
    return rows


def _minimize(folder: Path, trace: Path, swap: int, layer: Path) -> str:
    workspace = Workspace(folder)
    workspace.configure(
        {"llvmpipe": LLVMPIPE, "layer": preloading(str(layer), program="eglretrace")}, reference="llvmpipe"
    )
    workspace.write("config/cases.csv", "name,trace,golden\n")
    workspace.swapshot("add", trace, "--name", "case", "--target-swap", swap)
    workspace.swapshot("run", code=1)
    started = time.monotonic()
    print(workspace.swapshot("minimize"), file=sys.stderr)
    seconds = time.monotonic() - started
    made = read_json(workspace / "results/pairs/case/layer/minimize.json", ReproRecord)
    sizes = f"{made.calls_before:,} calls to {made.calls:,}, with {made.draws} draw{'s' * (made.draws != 1)}"
    return f"{sizes}; {made.replays:,} replays; {seconds:.0f} s{'' if made.is_complete else ', at the time limit'}"
