"""Interrupted runs, two runs at once and a full disk."""

import os
import signal
import subprocess

import pytest

from tests.support.demo import BLOOM, CUBE, SKYLINE
from tests.support.kills import kill_a_run, strays, use_demo, verdicts
from tests.support.waiting import wait_until
from tests.support.workspace import BIN, row

pytestmark = pytest.mark.slow


@pytest.mark.parametrize("how", ["ctrl-c", "terminate", "kill"])
def test_a_second_run_is_turned_away_and_a_stopped_one_needs_no_unlocking(workspace, how):
    workspace.env.pop("DISPLAY", None)
    workspace.table(row(CUBE), row(BLOOM))
    workspace.swapshot("run")
    workspace.write("sabotage", 'case "$*" in *cube*) touch hanging; sleep 600;; esac')
    with workspace.start("run", "--redo", "--case", "cube") as run:
        wait_until((workspace / "hanging").exists)
        assert f"Another run is in progress in this workspace (process {run.pid})" in workspace.swapshot("run", code=2)
        assert not (workspace / "results/summary.csv").exists()
        if how == "kill":
            run.kill()
        elif how == "terminate":
            run.terminate()
        else:
            os.killpg(run.pid, signal.SIGINT)
        output, _ = run.communicate()
    assert run.returncode != 0
    assert "Traceback" not in output
    wait_until(lambda: not strays(workspace))

    workspace.swapshot("status", code=1)
    assert workspace.summary()["cube", "llvmpipe"]["kind"] == "interrupted"
    (workspace / "sabotage").unlink()
    workspace.replays()
    workspace.swapshot("run")
    assert workspace.replays() == ["cube/llvmpipe"]


def test_random_kills_and_a_full_disk_change_no_verdict(workspace):
    use_demo(workspace)
    workspace.table(row(SKYLINE))  # from an archive, with a GL and a Vulkan capture
    workspace.swapshot("run")
    undisturbed = verdicts(workspace)
    for seed in range(4):
        kill_a_run(workspace, seed)
        workspace.swapshot("run")
        assert verdicts(workspace) == undisturbed
        assert workspace.empty_files() == []
        wait_until(lambda: not strays(workspace))

    # The whole workspace lies on a small file system, which grows after the first run.
    # A plain remount would repeat the uid= of a user who is not root, which means nothing in the namespace.
    script = """
        mkdir ../small && mount -t tmpfs -o size=1200k tmpfs ../small && cp -r config examples ../small && cd ../small
        "$0" run; echo "full: $?"
        mount --options-mode ignore -o remount,size=500m . && "$0" run && cp results/summary.csv "$OLDPWD/results/"
    """
    (workspace / "results/summary.csv").unlink()
    command = ["unshare", "--user", "--map-root-user", "--mount", "sh", "-c", script, BIN / "swapshot"]
    done = subprocess.run(command, cwd=workspace.root, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    assert done.returncode == 0, done.stdout
    assert "full: 1" in done.stdout
    assert "space" in done.stdout
    assert "Traceback" not in done.stdout, done.stdout
    assert verdicts(workspace) == undisturbed


def test_a_run_whose_output_nobody_reads_still_ends(workspace):
    workspace.table(row(CUBE))
    workspace.write("sabotage", "while [ ! -f unread ]; do sleep 0.1; done; exit 3")
    with workspace.start("run") as run:
        wait_until((workspace / "replays.txt").exists)
        run.stdout.close()
        workspace.write("unread", "")
        try:
            assert run.wait(120) == 1
        finally:
            run.kill()
    assert workspace.statuses() == {"cube/llvmpipe": "error"}
