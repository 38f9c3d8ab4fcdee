"""Workspaces that the real release 0.1 wrote open whole, and repeat a replay only to correct its result."""

import os
import shutil

import pytest
from PIL import Image

from swapshot.records.specs import RenderDocSettings
from swapshot.renderdoc.install import find
from swapshot.verdicts.row import COLUMNS
from tests.support.demo import BLOOM, CUBE, DROPPED_CUBE, FRACTAL
from tests.support.release import on_release, unpack_release
from tests.support.rig.phone import MOBILEGL
from tests.support.shading_layer import WRONG, build_layer, build_shade, preloading
from tests.support.windows import sample
from tests.support.workspace import LLVMPIPE, ZINK, Workspace, row

pytestmark = pytest.mark.slow

NOTE = "swapshot 0.1 drew this picture under RenderDoc. `swapshot run --redo` draws it without."
RECHECKED = ("capture_note", "capture_ssim")
# Each cell that reads differently since 0.1. A later correction of a result is listed here, with its reason.
CHANGED = {
    ("cube", "llvmpipe"): {"warnings": NOTE},
    ("bloom", "llvmpipe"): {"warnings": NOTE},
    ("wrong", "llvmpipe"): {"warnings": NOTE},
}


@pytest.fixture(scope="module")
def release(tmp_path_factory):
    return unpack_release(tmp_path_factory.mktemp("release"))


@pytest.fixture(scope="module")
def written(release, tmp_path_factory):
    """With captures, a diagnosis, and 0.1's own Snakefile, profile and .snakemake/."""
    workspace = Workspace(tmp_path_factory.mktemp("written"))
    shutil.rmtree(workspace / "config")
    with on_release(workspace, release):
        workspace.swapshot("init", ".")
        workspace.configure({"llvmpipe": LLVMPIPE, "zink": ZINK}, capture="auto", reference="zink")
        dropped = {"options": f"ignore-calls={DROPPED_CUBE.ignore}", "expect": "fail"}
        workspace.table(
            row(CUBE),
            row(BLOOM, backends="llvmpipe"),
            row(FRACTAL, backends="llvmpipe", golden="", target_call=""),
            row(CUBE, name="plain", backends="llvmpipe", capture="never"),
            row(CUBE, name="wrong", backends="llvmpipe", **dropped),
        )
        workspace.swapshot("run", "--diagnose", "--repeat", 1)
    workspace.replays()
    assert workspace.summary()["wrong", "llvmpipe"]["first_bad_call"]
    assert not list((workspace / "results").rglob("capture.json"))
    assert any((workspace / ".snakemake/metadata").iterdir())
    return workspace


@pytest.fixture
def old(written, workspace):
    shutil.copytree(written.root, workspace.root, dirs_exist_ok=True)
    return workspace


def released_cells(workspace):
    """The summary without the columns that follow those of 0.1."""
    last = COLUMNS.index("warnings")
    return {pair: dict(list(cells.items())[: last + 1]) for pair, cells in workspace.summary().items()}


def upgraded(rows):
    return {pair: cells | CHANGED.get(pair, {}) for pair, cells in rows.items()}


@pytest.mark.lavapipe  # or 0.1 leaves the Zink capture unverified, and that is rightly checked again
@pytest.mark.parametrize("command", [("swapshot", "run"), ("snakemake",), ("swapshot", "status")], ids=" ".join)
def test_it_opens_with_the_same_rows_and_no_step(old, command):
    rows, records = old.summary(), old.records()
    assert "Everything is up to date" in old.swapshot("run", "-n")
    assert old.records() == records
    for _ in range(2):
        old.swapshot(*command[1:], program=command[0])
        assert released_cells(old) == upgraded(rows)
    old.swapshot("diagnose", "--repeat", 1)
    assert old.replays() == []


@pytest.mark.renderdoc
def test_later_changes_redo_no_more_than_in_a_new_workspace(old):
    """Through a bare Snakemake, whose own notes on the old rules must not count."""
    for backend in ("llvmpipe", "zink"):
        (old / f"results/pairs/cube/{backend}/validate_capture.json").unlink()
    (old / "results/pairs/bloom/llvmpipe/capture.rdc").unlink()
    (old / "results/pairs/plain/llvmpipe/diff.png").unlink()
    rows = old.summary()
    old.swapshot(program="snakemake")
    assert old.replays() == ["bloom/llvmpipe+capture"]
    for pair, cells in old.summary().items():
        assert [cells[key] for key in ("status", "capture")] == [rows[pair][key] for key in ("status", "capture")]


def test_turning_capture_off_as_one_upgrades_keeps_the_pictures(old):
    old.configure({"llvmpipe": LLVMPIPE, "zink": ZINK}, capture="never", reference="zink")
    old.swapshot("run")
    assert old.replays() == []


@pytest.mark.renderdoc
def test_naming_another_renderdoc_as_one_upgrades_redoes_only_the_captures(old):
    system, folder = find(RenderDocSettings()), old / "renderdoc_1.0"
    for part in ("bin", "lib"):
        (folder / part).mkdir(parents=True)
    (folder / "bin/qrenderdoc").symlink_to(system.qrenderdoc)
    (folder / "lib/librenderdoc.so").write_bytes(system.library.read_bytes() + b"another build")
    old.configure({"llvmpipe": LLVMPIPE, "zink": ZINK}, capture="auto", reference="zink", renderdoc={"folder": "."})
    old.swapshot("run", "--case", "bloom")
    assert old.replays() == ["bloom/llvmpipe+capture"]
    assert old.summary()["bloom", "llvmpipe"]["capture"] == "valid"


def test_a_result_for_another_build_is_not_taken_over(old):
    old.env["MESA_NO_ERROR"] = "1"
    old.swapshot("status", code=1)
    assert set(old.statuses().values()) == {"pending"}


@pytest.mark.renderdoc
def test_its_results_can_be_merged(written, old):
    shutil.rmtree(old / "results")
    old.swapshot("merge", written.root)
    assert released_cells(old) == upgraded(written.summary())


@pytest.mark.renderdoc
def test_its_failures_keep_their_cause_and_are_known_to_its_baseline(release, workspace):
    workspace.configure(capture="auto")
    workspace.table(row(CUBE, name="crashes"), row(CUBE, name="lost", capture_frame=500))
    workspace.write("sabotage", 'case "$*" in */crashes/*) exit 3;; esac')
    with on_release(workspace, release):
        workspace.swapshot("run", code=1)
    rows, baseline = workspace.summary(), shutil.copy(workspace / "results/summary.csv", workspace / "old.csv")
    workspace.swapshot("status", code=1)
    remedy = workspace.summary()["lost", "llvmpipe"]["remedy"]  # advice is today's
    rows["lost", "llvmpipe"] |= {"failed_step": "capture", "warnings": NOTE, "remedy": remedy}
    assert released_cells(workspace) == rows
    workspace.replays()
    workspace.swapshot("run", "--baseline", baseline)
    assert "lost/llvmpipe" not in workspace.replays()


@pytest.mark.android
@pytest.mark.lavapipe
def test_a_phones_results_stand_but_its_capture_of_the_frame_before_is_valid_no_more(release, phone, workspace):
    workspace.env = dict(os.environ)  # with the rig's adb server
    workspace.configure({"DirectVulkan": {"replayer": "mobilegl", "devices": "any"}}, capture="auto")
    workspace.table(row(CUBE))
    with on_release(workspace, release):
        workspace.swapshot("run")
    old = workspace.summary()["cube", "DirectVulkan"]
    assert (old["capture"], old["capture_frame"]) == ("valid", "7")

    for command, words in (("status", "The next run checks that"), ("run", "not the picture at swap 8")):
        workspace.swapshot(command)
        cells = released_cells(workspace)["cube", "DirectVulkan"]
        assert words in cells["capture_note"]
        assert cells == old | {"warnings": NOTE, "capture": "unverified"} | {key: cells[key] for key in RECHECKED}
    assert [launch["package"] for launch in phone.launches()].count(MOBILEGL) == 1
    assert "Everything is up to date" in workspace.swapshot("run")

    workspace.swapshot("run", "--redo")
    assert [workspace.summary()["cube", "DirectVulkan"][key] for key in ("capture", "capture_frame")] == ["valid", "8"]


@pytest.mark.renderdoc
def test_its_capture_that_lost_a_texture_is_valid_no_more(release, workspace):
    workspace.configure(capture="auto")
    workspace.table(row(CUBE, options="per-frame-delay=500000"))
    with on_release(workspace, release):
        workspace.swapshot("run")
    assert workspace.summary()["cube", "llvmpipe"]["capture"] == "valid"
    workspace.replays()
    assert "replays it to a wrong picture" in workspace.swapshot("run")
    assert (workspace.summary()["cube", "llvmpipe"]["capture"], workspace.replays()) == ("unverified", [])


def test_its_passes_face_the_new_gates_and_the_next_rebuild(release, workspace):
    build_layer(workspace / "build")
    workspace.configure({"layer": preloading()})
    Image.open(CUBE.golden).point(lambda level: level * 0.9).save(workspace / "darker.png")
    workspace.table(row(CUBE), row(CUBE, name="darker", golden="darker.png"))
    workspace.env["HOME"] = str(workspace / "bin")  # 0.1 lets the layer write there
    with on_release(workspace, release):
        workspace.swapshot("run")
    workspace.replays()
    for command in ("status", "run"):
        assert "ssim-only" in workspace.swapshot(command, code=1)
        assert workspace.statuses() == {"cube/layer": "pass", "darker/layer": "fail"}
    assert workspace.replays() == []
    build_shade(workspace / "build", WRONG)
    workspace.swapshot("run", code=1)
    assert workspace.statuses()["cube/layer"] == "fail"


@pytest.mark.multisampled
def test_its_replays_in_a_wrong_window_are_corrected(release, workspace):
    samples = sample("msaa"), sample("single-flush", target_call=55), sample("viewport-first")
    workspace.table(row(CUBE), *samples, sample("msaa", name="own", options="samples=4"))
    with on_release(workspace, release):
        workspace.swapshot("run", code=1)
    workspace.replays()
    workspace.swapshot("status", code=1)
    assert workspace.statuses()["msaa/llvmpipe"] == "pending"
    output = workspace.swapshot("run")
    assert "swapshot 0.1 replayed msaa on llvmpipe without samples=4" in output
    assert "swapshot 0.1 replayed single-flush on llvmpipe without sb=true" in output
    assert workspace.replays() == ["msaa/llvmpipe", "single-flush/llvmpipe"]
    assert "0.1 replayed" not in workspace.swapshot("run")
    assert workspace.replays() == []
