"""What `swapshot bench` refuses to time, and the slowdown that CPU time cannot see. Its accuracy is a benchmark's."""

import pytest

from swapshot.plan.inquiries import plan_bench
from swapshot.plan.plan import make_plan
from tests.support import growing_layer
from tests.support.demo import BLOOM, CUBE, DROPPED_CUBE, FRACTAL, MISSING_TOWER, SKYLINE
from tests.support.shading_layer import preloading
from tests.support.workspace import LLVMPIPE, row

pytestmark = pytest.mark.slow

# The one does not loop, and the other loses a draw only when it does.
SABOTAGE = f"""
case "$*" in
  */unlooped/*--loop*) set -- $(echo "$*" | sed 's/--loop=[0-9]*//');;
  */drifting/*/own/*--loop*) set -- --ignore-calls={DROPPED_CUBE.ignore} "$@";;
esac
"""


def test_what_cannot_be_timed_is_inconclusive_and_says_why(workspace):
    workspace.configure({"llvmpipe": LLVMPIPE, "twin": LLVMPIPE})
    workspace.table(
        row(CUBE, name="unlooped"),
        row(CUBE, name="drifting"),
        row(CUBE, name="wrong", golden=SKYLINE.golden),
        row(BLOOM, name="absent", trace="absent.trace"),
        row(FRACTAL),
    )
    workspace.write("sabotage", SABOTAGE)
    workspace.swapshot("bench", "--backend", "twin", "--reference", "llvmpipe")
    rows = {case: cells for (case, _), cells in workspace.summary("results/timing.csv").items()}
    assert {(cells["verdict"], cells["ratio"]) for cells in rows.values()} == {("inconclusive", "")}
    reasons = {
        "unlooped": "did not loop",
        "drifting": "twin does not draw the right picture when the frame is looped",
        "wrong": "Only a pair that draws the right picture",
        "absent": "absent.trace does not exist",
        "fractal": "in a trace with swaps",
    }
    assert {case: reason in rows[case]["note"] for case, reason in reasons.items()} == dict.fromkeys(rows, True)

    workspace.configure({"twin": LLVMPIPE, "unbuilt": preloading()}, defaults={"backends": "twin"})
    assert "build/liblayer.so" in workspace.swapshot("bench", "--backend", "twin", "--reference", "unbuilt", code=2)
    assert "Give --reference" in workspace.swapshot("bench", "--backend", "twin", code=2)
    assert not (workspace / "results/timing.csv").exists(), "no gate may read the earlier run's"


def test_the_last_loop_is_the_one_that_is_judged(workspace):
    """Without its clear and its sky, the frame is blended over itself."""
    workspace.configure({"llvmpipe": LLVMPIPE, "twin": LLVMPIPE}, reference="llvmpipe")
    workspace.table(row(MISSING_TOWER, golden="", options="ignore-calls=1584-1591", tolerance="exact"))
    assert "twin does not draw the right picture" in workspace.swapshot("bench", "--backend", "twin")


def test_a_layer_that_only_waits_is_not_the_same(workspace):
    growing_layer.build(workspace / "layer", growing_layer.IDLE)
    workspace.configure({"llvmpipe": LLVMPIPE, "idle": preloading("layer/build/liblayer.so")}, reference="llvmpipe")
    workspace.table(row(CUBE, backends="idle"))
    with workspace.start("bench", "--backend", "idle") as bench:
        said = bench.communicate()[0]
    cells = workspace.summary("results/timing.csv")["cube", "idle"]
    assert (cells["verdict"] in ("slower", "inconclusive"), float(cells["ratio"]) > 1) == (True, True), said


def test_a_reference_without_a_row_is_timed_with_the_rows_settings(workspace, monkeypatch):
    workspace.configure({"llvmpipe": LLVMPIPE, "twin": LLVMPIPE}, reference="llvmpipe")
    workspace.table(row(CUBE, backends="twin", env="LP_NUM_THREADS=1", options="singlethread"))
    monkeypatch.chdir(workspace.root)
    plan = make_plan()
    reference = plan_bench(plan, plan.pairs[0], plan.pairs[0].steps, "").reference
    assert (reference.backend.env["LP_NUM_THREADS"], list(reference.options)) == ("1", ["singlethread"])
