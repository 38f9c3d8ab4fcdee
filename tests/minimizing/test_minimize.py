"""`swapshot minimize` on faults of other kinds than the layer's broken shader, and where it can do nothing."""

import signal
import subprocess
from pathlib import Path

import pytest

from swapshot.traces.index import calls
from tests.support import growing_layer
from tests.support.demo import CUBE, DROPPED_CUBE, FRACTAL, MISSING_TOWER, SKYLINE
from tests.support.replays import same_pixels
from tests.support.shading_layer import preloading
from tests.support.workspace import LLVMPIPE, row

pytestmark = pytest.mark.slow

NASTY = "it's $(id) `a` <b>"


def replay_by_script(trace, x_display):
    script = trace.with_name("repro.sh")
    return subprocess.run(["env", f"DISPLAY={x_display}", "sh", script], cwd="/", capture_output=True, text=True)


def test_a_crash_and_an_ignored_call_are_cut_down_and_outlast_a_run(workspace, x_display):
    growing_layer.build(workspace / "layer", growing_layer.CRASH)
    ignoring = LLVMPIPE | {"args": ["--ignore-calls", f"{DROPPED_CUBE.ignore}/draw"]}
    backends = {"llvmpipe": LLVMPIPE, "crashing": preloading("layer/build/liblayer.so"), "ignoring": ignoring}
    workspace.configure(backends, reference="llvmpipe")
    workspace.table(row(SKYLINE, backends="crashing"), row(CUBE, name=NASTY, backends="ignoring"))
    workspace.swapshot("minimize")
    workspace.swapshot("run", code=1)
    ignored, crash = (workspace / cells["repro"] for _, cells in sorted(workspace.summary().items()))

    assert [call.name for call in calls(crash)].count("glDrawArrays") == 3, "the third crashes"
    again = replay_by_script(crash, x_display)
    assert (again.returncode, "liblayer.so" in again.stderr) == (128 + signal.SIGSEGV, True)
    assert "count_draw" in crash.with_name("README.md").read_text()

    assert [call.name for call in calls(ignored) if "glDraw" in call.name] == ["glDrawArraysInstanced"]
    assert replay_by_script(ignored, x_display).returncode == 0
    assert not same_pixels(*ignored.parent.glob("again/*/*.png"))

    growing_layer.build(workspace / "layer", growing_layer.CRASH | {"CRASHING_DRAW": 5})
    workspace.swapshot("run", code=1)
    assert workspace.summary()["skyline", "crashing"]["repro"] == "", "it was proved on another build"


def test_the_best_so_far_outlasts_the_time_limit_and_ctrl_c(workspace):
    growing_layer.build(workspace / "layer", growing_layer.RED_TOWER)
    workspace.configure({"llvmpipe": LLVMPIPE, "layer": preloading("layer/build/liblayer.so")}, reference="llvmpipe")
    workspace.table(row(MISSING_TOWER, backends="layer"))
    assert "Time ran out" in workspace.swapshot("minimize", "--minutes", "0.001")
    trace = workspace / workspace.summary()["missing-tower", "layer"]["repro"]
    assert len(list(calls(trace))) == MISSING_TOWER.target + 1

    with workspace.start("minimize") as search:
        next(line for line in search.stdout if "dropping draws" in line)
        search.send_signal(signal.SIGINT)
        assert "The smallest trace so far is in" in search.communicate()[0]
    assert search.returncode == 1
    assert 0 < len(list(calls(trace))) <= MISSING_TOWER.target + 1

    frames = f"--calls=0-{SKYLINE.swaps[0]},{SKYLINE.swaps[7] + 1}-{MISSING_TOWER.target}"
    subprocess.run(["apitrace", "trim", frames, "-o", trace, MISSING_TOWER.unpack(workspace.root)], check=True)
    workspace.swapshot("minimize", "--minutes", "0.001")
    assert len(list(calls(trace))) < 500, "it goes on from the earlier one"


def test_the_references_own_fault_is_not_followed(workspace):
    for name, fault in (("sails", growing_layer.GREEN_SAILS), ("tower", growing_layer.RED_TOWER)):
        growing_layer.build(workspace / name, fault)
    workspace.configure(
        {name: preloading(f"{name}/build/liblayer.so") for name in ("sails", "tower")}, reference="tower"
    )
    workspace.table(row(MISSING_TOWER, backends="sails"))
    workspace.swapshot("minimize")
    trace = workspace / workspace.summary()["missing-tower", "sails"]["repro"]
    assert "glUniform1i(location = 1, v0 = 5)" in trace.with_suffix(".txt").read_text(), "the boat"


def test_each_pair_without_a_reproducer_says_why(workspace):
    workspace.configure({"llvmpipe": LLVMPIPE, "twin": LLVMPIPE}, reference="llvmpipe")
    workspace.table(
        row(CUBE, name="stale", golden=SKYLINE.golden, backends="twin"),
        row(CUBE, name="itself", golden=SKYLINE.golden, backends="llvmpipe"),
        row(CUBE, name="absent", trace="absent.trace", backends="twin"),
        row(CUBE, name="once", backends="twin"),
        row(FRACTAL, backends="twin"),
    )
    workspace.write(
        "sabotage", f'case "$*" in */once/twin/replay/*) set -- --ignore-calls={DROPPED_CUBE.ignore} "$@";; esac'
    )
    said = " ".join(workspace.swapshot("minimize", code=1).split())
    for reason in (
        "draws the same picture",
        "is the reference itself",
        "absent.trace does not exist",
        "could not be reproduced",
    ):
        assert reason in said
    assert not list(Path(workspace / "results").rglob("repro*"))
    assert "nothing to minimize" in workspace.swapshot("minimize", "--case", "fractal")
    assert "out of range" in workspace.swapshot("minimize", "--minutes", "0", code=2)
