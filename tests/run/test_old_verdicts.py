"""A command that ends early leaves no verdict of an earlier run, and one that only looks loses none."""

import json
import os
import shutil
import subprocess
import sys

import pytest

from swapshot.host.locks import locked
from swapshot.records.layout import BUILDS, SUMMARY, VERDICTS
from tests.support.demo import CHECKOUT, CUBE
from tests.support.workspace import BIN, Workspace, row

pytestmark = pytest.mark.slow

SNAKEFILE = ("-s", CHECKOUT / "Snakefile")


@pytest.fixture(scope="module")
def passed(tmp_path_factory, x_display):
    workspace = Workspace(tmp_path_factory.mktemp("passed"))
    workspace.table(row(CUBE))
    workspace.swapshot("run")
    return workspace


@pytest.fixture
def green(passed, workspace):
    shutil.copytree(passed.root, workspace.root, dirs_exist_ok=True)
    return workspace


@pytest.fixture
def merger(tmp_path):
    workspace = Workspace(tmp_path / "merger")
    workspace.table(row(CUBE))
    return workspace


def verdicts(workspace):
    return [path for path in VERDICTS if (workspace / path).exists() and (workspace / path).stat().st_size]


@pytest.mark.parametrize(
    "arguments",
    ["run --shard 3/2", "run --jbos 2", "run --repeat 9", "run -- --nonsense", "status --case cueb", "merge absent"],
)
def test_a_mistake_on_the_command_line(green, arguments):
    green.swapshot(*arguments.split(), code=2)
    assert verdicts(green) == []


@pytest.mark.parametrize("arguments", ["-C {} run --x", "run --x -C{}", "-C .. run -vC {} --x"])
def test_only_the_folder_that_is_named_loses_its_verdicts(green, arguments):
    for name in ("inner", "../inner"):
        shutil.copytree(green / "results", green / name / "results")
    green.swapshot(*arguments.format("inner").split(), code=2)
    kept = [name for name in (".", "inner", "../inner") if (green / name / SUMMARY).exists()]
    assert kept == [".", "inner" if ".." in arguments else "../inner"]


def test_a_bare_snakemake_with_a_mistake_in_the_settings(green):
    green.configure(refrence="llvmpipe")
    for flag in ("-np", "--dag"):
        green.swapshot(*SNAKEFILE, flag, program="snakemake", code=2)
    assert verdicts(green) == list(VERDICTS)
    green.swapshot(*SNAKEFILE, program="snakemake", code=2)
    assert verdicts(green) == []


def test_a_kill_during_the_first_slow_import_and_no_status_makes_it_fit_to_merge(green, merger):
    merger.swapshot("merge", green.root)
    green.write("fatal/typer.py", "import os; os.kill(os.getpid(), 9)")
    env = os.environ | {"PYTHONPATH": os.pathsep.join([str(green / "fatal"), *sys.path])}
    assert subprocess.run([BIN / "swapshot", "run"], cwd=green.root, env=env).returncode == -9
    assert verdicts(green) == []
    green.swapshot("status")
    assert "a run that finished" in merger.swapshot("merge", green.root, code=2)
    assert verdicts(merger) == []


def test_looking_and_being_turned_away_lose_nothing(green):
    before = (green / BUILDS).read_bytes()
    green.swapshot("run", "--help")
    green.swapshot("run", "-n", "--shard", "3/2", code=2)
    green.swapshot("run", "--", "--dag")
    green.swapshot("-C", "absent", "run", code=2)
    with locked(green / ".swapshot/lock"):
        assert "Another run is in progress" in green.swapshot("run", code=2)
    assert (verdicts(green), (green / BUILDS).read_bytes()) == (list(VERDICTS), before)


def test_the_summary_of_another_workflow_is_left_alone(workspace):
    theirs = workspace.write("results/summary.csv", "sample,reads\n")
    workspace.swapshot("run", code=2)
    assert theirs.read_text() == "sample,reads\n"


def test_the_old_summary_is_a_baseline_on_a_retry_and_the_workspace_can_be_merged_again(green):
    baseline = ("--baseline", green / SUMMARY)
    green.swapshot("run", *baseline, "--shard", "x", code=2)
    green.swapshot("status", *baseline, "--case", "x", code=2)
    assert "Passed: no new failure" in green.swapshot("run", *baseline)
    green.swapshot("merge", ".", *baseline)
    (green / SUMMARY).unlink()
    green.swapshot("status", *baseline, code=2)  # no older one comes back


@pytest.mark.parametrize("protected", ["the folder", "its files too"])
def test_a_read_only_folder(green, merger, protected):
    results = green / "results"
    for path in [results, *(results.rglob("*") if protected == "its files too" else ())]:
        path.chmod(path.stat().st_mode & ~0o222)
    # In a user namespace that maps nobody, permissions hold for root too.
    command = ["unshare", "--user", BIN / "swapshot", "run"]
    done = subprocess.run(command, cwd=green.root, capture_output=True, text=True)
    assert (done.returncode, "Traceback" in done.stderr) == (2, False)
    if protected == "the folder":
        assert verdicts(green) == []
        assert json.loads((green / BUILDS).read_bytes())["backends"]
    else:
        assert all(str(path) in done.stderr for path in VERDICTS)
    assert "a run that finished" in merger.swapshot("merge", results, code=2)

    subprocess.run(["chmod", "-R", "u+w", results], check=True)
    green.swapshot("status", "--baseline", SUMMARY)
