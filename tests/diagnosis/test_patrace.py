"""A .pat case, on the stand-in for paretrace."""

import sys

import pytest

from tests.support.demo import CHECKOUT
from tests.support.pat_samples import FRAMES, SAMPLES
from tests.support.workspace import LLVMPIPE

pytestmark = pytest.mark.slow

STAND_IN = CHECKOUT / "tests/support/paretrace"
COLOUR, CLEAR, SWAP = 39, 40, 43

FAULTY = f"""#!{sys.executable} -B
import runpy, sys
sys.path.insert(0, {str(STAND_IN)!r})
from scenes import Scene
play = Scene.play
Scene.play = lambda scene, call, *rest: call == {COLOUR} or play(scene, call, *rest)
runpy.run_path({str(STAND_IN / "paretrace")!r})
"""


def test_a_lost_clear_colour_is_traced_to_its_clear(workspace):
    workspace.write("faulty", FAULTY).chmod(0o755)
    programs = {"good": str(STAND_IN / "paretrace"), "bad": "./faulty"}
    backends = {name: {"replayer": "paretrace", "program": path, **LLVMPIPE} for name, path in programs.items()}
    workspace.configure(backends, reference="good")
    trace = SAMPLES / "window.pat.gz"
    workspace.table({"name": "window", "trace": trace, "target_call": SWAP, "golden": FRAMES[2], "backends": "bad"})
    workspace.swapshot("diagnose", "--repeat", 0)
    cells = workspace.summary()["window", "bad"]
    assert cells["first_bad_call"] == str(CLEAR), cells["diagnosis"]
