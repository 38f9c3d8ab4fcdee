"""A layer's history holds a broken shader, a commit that does not build and a slowdown. Each command finds its own."""

import shutil
import subprocess
import zipfile

import pytest
from playwright.sync_api import expect

from swapshot.traces.index import calls
from tests.support import growing_layer
from tests.support.browser import chromium, watched_page
from tests.support.demo import DROPPED_TOWER, MISSING_TOWER
from tests.support.growing_layer import RED_TOWER, SLOW, UNBUILDABLE
from tests.support.replays import same_pixels
from tests.support.shading_layer import preloading
from tests.support.workspace import LLVMPIPE, Workspace, row

pytestmark = pytest.mark.slow

HISTORY = {
    "Start": {},
    "Tidy": {},
    "Check more": SLOW,
    "Begin a rewrite": UNBUILDABLE,
    "End the rewrite": SLOW,
    "Fold a constant": SLOW | RED_TOWER,
    "Document it": SLOW | RED_TOWER,
}
PAIR = "missing-tower", "layer"


def files_of(workspace):
    return {path: path.read_bytes() for path in (workspace / "results").rglob("*") if path.is_file()}


@pytest.mark.browser
def test_from_a_red_row_to_the_fix(tmp_path, x_display):
    workspace = Workspace(tmp_path / "Zoë's work $pace")
    commits = growing_layer.make_history(workspace / "layer", HISTORY)
    builds = {"before": "Tidy", "after": "Check more"}
    for name, title in builds.items():
        growing_layer.git(workspace / "layer", "worktree", "add", "--detach", workspace / name, commits[title])
        growing_layer.build(workspace / name)
    backends = {name: preloading(f"{name}/build/liblayer.so") for name in ("layer", *builds)}
    workspace.configure({"llvmpipe": LLVMPIPE, **backends}, reference="llvmpipe")
    workspace.table(row(MISSING_TOWER, backends="layer|after"))

    workspace.swapshot("run", code=1)
    assert workspace.statuses() == {"missing-tower/after": "pass", "missing-tower/layer": "fail"}
    (report,) = (workspace / "results/bugs").iterdir()
    assert all(words in report.read_text() for words in ("layer/build/liblayer.so over", "actual.png", "eglretrace"))

    workspace.swapshot("diagnose", "--repeat", 0)
    assert workspace.summary()[PAIR]["first_bad_call"] == str(DROPPED_TOWER.first_bad_call)

    workspace.replays()
    workspace.swapshot("minimize")
    assert len(workspace.replays()) < 150
    trace = workspace / workspace.summary()[PAIR]["repro"]
    names = [call.name for call in calls(trace)]
    assert (len(names) < 50, names.count("glDrawArrays")) == (True, 1)
    shutil.unpack_archive(trace.parent.with_suffix(".zip"), sent := tmp_path / "sent")
    subprocess.run(["env", f"DISPLAY={x_display}", "sh", "repro.sh"], cwd=sent / "repro", check=True)
    for role in ("actual", "reference"):
        assert same_pixels(next(sent.glob(f"repro/again/{role}/*.png")), trace.with_name(f"{role}.png"))
    assert not same_pixels(trace.with_name("actual.png"), trace.with_name("reference.png"))
    assert b"vec4 tower" in zipfile.ZipFile(trace.parent.with_suffix(".zip")).read("repro/repro.txt")
    assert "Everything is up to date" in workspace.swapshot("minimize")

    before = files_of(workspace)
    ends = "--good", commits["Start"], "--bad", "main"
    said = workspace.swapshot("bisect", "--backend", "layer", "--repo", "layer", *ends, "--build", growing_layer.BUILD)
    assert "does not build" in said
    assert said.endswith(f"First bad commit: {commits['Fold a constant']} Fold a constant\n")
    assert files_of(workspace).items() > before.items()
    assert list((workspace / "results/bisect").glob(f"*-{commits['Fold a constant'][:10]}/*/layer/actual.png"))
    assert "Everything is up to date" in workspace.swapshot("run", code=1)

    workspace.swapshot("bench", "--backend", "after", "--reference", "before", code=1)
    (cells,) = workspace.summary("results/timing.csv").values()
    assert (cells["reference"], cells["verdict"], cells["method"]) == ("before", "slower", "cpu")
    assert 1 < float(cells["low"]) < float(cells["ratio"]) < float(cells["high"])
    with chromium() as browser, watched_page(browser, workspace / "results/report") as page:
        expect(page.locator("#timing li")).to_contain_text("slower against before")
        interval, band = (page.locator(f"#timing {part}").bounding_box() for part in ("circle", ".margin"))
        assert interval["x"] > band["x"] + band["width"]
