"""A run redoes what failed or changed, and nothing else."""

import os
import shutil
import time

import pytest

from tests.support import this_mesa
from tests.support.demo import BLOOM, CUBE, SKYLINE
from tests.support.waiting import wait_until
from tests.support.workspace import LLVMPIPE, row

pytestmark = pytest.mark.slow

ALL = ["bloom/llvmpipe", "cube/llvmpipe", "skyline/llvmpipe"]
ARCHIVE = "examples/traces/scenes.tar.gz"


@pytest.fixture
def passed(workspace):
    workspace.table(row(BLOOM), row(CUBE), row(SKYLINE))
    workspace.swapshot("run")
    assert workspace.replays() == ALL
    return workspace


def test_dates_and_places_redo_nothing(passed):
    assert passed.steps_since({}).count("unpack") == 2  # bloom and skyline share one
    before = passed.records()
    assert "Everything is up to date" in passed.swapshot("run")

    (passed / ARCHIVE).touch()
    shutil.move(
        shutil.copy(passed / "examples/traces/cube.trace", passed / "clone"), passed / "examples/traces/cube.trace"
    )
    passed.table(row(BLOOM, timeout=77), row(CUBE, tags="new"), row(SKYLINE))
    away = (passed / ARCHIVE).rename(passed / "away")
    passed.clean()
    away.rename(passed / ARCHIVE)
    passed.root = passed.root.rename(passed.root.with_name("moved"))
    passed.swapshot("run")

    shutil.rmtree(passed / ".snakemake")
    shutil.rmtree(passed / ".swapshot")
    passed.swapshot("run")
    assert (passed.replays(), passed.steps_since(before)) == ([], [])
    assert set(passed.statuses().values()) == {"pass"}


@pytest.mark.parametrize("shift", [-86400, 86400])
def test_a_change_is_redone_whatever_the_dates_of_the_results(passed, shift):
    """As after a CI cache, from a machine with another clock. Shared records that are lost cost no replay."""
    for path in (passed / "results").rglob("*"):
        os.utime(path, (time.time() + shift,) * 2)
    shutil.rmtree(passed / "results/traces")
    passed.table(row(BLOOM, threshold=0.5), row(CUBE, options="singlethread="), row(SKYLINE))
    passed.swapshot("run")
    assert passed.replays() == ["cube/llvmpipe"]


def test_a_threshold_or_golden_rescores_its_row_only(passed):
    before = passed.records()
    shutil.copy(BLOOM.golden, passed / "examples/goldens/cube.png")
    passed.swapshot("status", code=1)
    assert passed.statuses()["cube/llvmpipe"] == "pending"
    passed.swapshot("run", code=1)
    assert passed.steps_since(before) == ["cube/llvmpipe/score"]
    assert passed.statuses()["cube/llvmpipe"] == "fail"

    before = passed.records()
    shutil.rmtree(passed / ".snakemake")  # as when only results/ comes back from a CI cache
    passed.table(row(BLOOM, threshold=0.5), row(CUBE), row(SKYLINE))
    assert "score bloom on llvmpipe" in passed.swapshot("run", "-n")
    assert passed.records() == before
    passed.swapshot("run", "--case", "bl*")
    assert passed.steps_since(before) == ["bloom/llvmpipe/score"]
    assert len(passed.summary()) == 3
    assert passed.replays() == []


def test_new_content_with_the_old_date_and_size_redoes_its_cases(passed):
    archive = passed / ARCHIVE
    old, content = archive.stat(), bytearray(archive.read_bytes())
    content[4] ^= 1  # gzip's own date field
    archive.write_bytes(content)
    os.utime(archive, ns=(old.st_atime_ns, old.st_mtime_ns))
    passed.swapshot("run")
    assert passed.replays() == ["bloom/llvmpipe", "skyline/llvmpipe"]


def test_a_pair_whose_replay_now_fails_stays_an_error_until_it_is_mended(passed):
    passed.write("sabotage", 'case "$*" in *cube*) exit 3;; esac')
    assert "replay cube on llvmpipe" in passed.swapshot("run", "-n", "--redo", "--case", "cube")
    passed.swapshot("run", "--redo", "--case", "cube", code=1)
    passed.replays()
    for command, replays in (("run", ["cube/llvmpipe"]), ("status", []), ("run", ["cube/llvmpipe"])):
        passed.swapshot(command, code=1)
        cube = passed.summary()["cube", "llvmpipe"]
        assert (cube["status"], cube["failed_step"], cube["image"], cube["ssim"]) == ("error", "replay", "", "")
        assert passed.replays() == replays

    (passed / "sabotage").unlink()
    before = passed.records()
    passed.swapshot("run")
    assert passed.steps_since(before) == ["cube/llvmpipe/replay", "cube/llvmpipe/score"]


def test_a_rebuilt_driver_or_watched_file_redoes_its_backend_only(workspace):
    installed, search_path = this_mesa.driver()
    driver = workspace / "build" / installed.name
    driver.parent.mkdir()
    shutil.copy(installed, driver)
    workspace.write("shaders/cache.txt", "one")
    built = {"env": {**LLVMPIPE["env"], search_path: "build"}}
    workspace.configure({"built": built, "watching": {**LLVMPIPE, "watch": ["shaders"]}})
    workspace.table(row(CUBE))
    workspace.swapshot("run")
    assert workspace.replays() == ["cube/built", "cube/watching"]

    with driver.open("ab") as file:
        file.write(b"another build, with the same version string")
    workspace.swapshot("run")
    assert workspace.replays() == ["cube/built"]

    workspace.write("shaders/cache.txt", "two")
    workspace.swapshot("run")
    assert workspace.replays() == ["cube/watching"]

    workspace.env["MESA_NO_ERROR"] = "1"
    workspace.swapshot("status", code=1)
    assert set(workspace.statuses().values()) == {"pending"}


@pytest.mark.renderdoc
def test_a_lost_or_damaged_capture_is_made_again_and_a_failed_pull_is_not(workspace):
    workspace.configure(capture="auto")
    workspace.table(row(CUBE))
    workspace.swapshot("run")
    workspace.replays()
    rdc = workspace / workspace.summary()["cube", "llvmpipe"]["rdc"]

    rdc.write_bytes(rdc.read_bytes()[:-20])
    workspace.swapshot("status", code=1)
    cube = workspace.summary()["cube", "llvmpipe"]
    assert (cube["status"], cube["capture"], cube["image"]) == ("error", "invalid", "match")
    workspace.swapshot("run")
    assert workspace.replays() == ["cube/llvmpipe+capture"]

    manifest = rdc.with_name("capture.rdc.json")
    manifest.unlink()
    (rdc.parent / "pull_capture.json").unlink()
    manifest.mkdir()  # in the way
    workspace.swapshot("run", code=1)
    assert workspace.summary()["cube", "llvmpipe"]["failed_step"] == "pull_capture"
    manifest.rmdir()
    before = workspace.records()
    workspace.swapshot("run")
    assert workspace.steps_since(before) == ["cube/llvmpipe/pull_capture", "cube/llvmpipe/validate_capture"]
    assert workspace.replays() == []
    assert workspace.summary()["cube", "llvmpipe"]["capture"] == "valid"


def test_a_golden_that_was_replaced_during_a_run_leaves_no_pass_behind(workspace):
    workspace.table(row(CUBE, golden="golden.png"))
    shutil.copy(BLOOM.golden, workspace / "golden.png")
    workspace.write("sabotage", "cp examples/goldens/cube.png golden.png")
    assert "golden.png changed during the run" in workspace.swapshot("run", code=1)
    shutil.copy(BLOOM.golden, workspace / "golden.png")
    workspace.swapshot("run", code=1)
    assert workspace.statuses() == {"cube/llvmpipe": "fail"}


def test_a_stopped_redo_leaves_no_result_that_it_was_to_replace(workspace):
    workspace.table(row(CUBE), row(BLOOM))
    workspace.swapshot("run")
    workspace.write("sabotage", "touch waiting; sleep 60")
    with workspace.start("run", "--redo", "-j1") as run:
        wait_until((workspace / "waiting").exists)
        run.terminate()
        run.communicate()
    assert sorted(workspace.statuses().values()) == ["error", "pending"]
