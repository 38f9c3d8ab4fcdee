"""Kill runs on the demo's backends at random moments. The tests do it a few times, and the benchmarks many."""

import contextlib
import os
import random
import shutil
import signal
import time

import psutil

from tests.support.demo import CHECKOUT
from tests.support.waiting import wait_until

_VERDICT = ("status", "image", "ssim", "capture", "draws", "target_swap")


def use_demo(workspace):
    for name in ("config.yaml", "cases.csv"):
        shutil.copy(CHECKOUT / "config" / name, workspace / "config")
    workspace.env.pop("DISPLAY", None)  # so that it starts an Xvfb, which must not be left behind


def verdicts(workspace):
    return {pair: [cells[column] for column in _VERDICT] for pair, cells in workspace.summary().items()}


def strays(workspace):
    """The live processes that work in the workspace."""
    processes = psutil.process_iter(["cwd", "status"])
    return [p for p in processes if p.info["cwd"] == str(workspace.root) and p.info["status"] != psutil.STATUS_ZOMBIE]


def kill_a_run(workspace, seed):
    """Kill -9 the command, its process group, Snakemake or one step, somewhere in a run that redoes everything."""
    chance = random.Random(seed)
    before = workspace.records()
    steps = chance.randrange(1, len(before) // 2)
    with workspace.start("run", "--redo") as run:
        wait_until(lambda: len(workspace.steps_since(before)) >= steps or run.poll() is not None, 300)
        time.sleep(chance.random() / 2)
        with contextlib.suppress(ProcessLookupError, psutil.Error):
            snakemake = psutil.Process(run.pid).children()
            warm = [child for parent in snakemake for child in parent.children() if child.name() != "Xvfb"]
            jobs = [job for parent in warm for job in parent.children()]
            if seed % 4 == 0:
                run.kill()
            elif seed % 4 == 1:
                os.killpg(run.pid, signal.SIGKILL)
            else:
                for process in (snakemake if seed % 4 == 2 else jobs)[:1]:
                    process.kill()
        run.communicate()
