"""The gate scripts of docs/ci.md, in a fresh checkout into which only results/ was restored."""

import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest
import yaml

from tests.support.demo import CHECKOUT
from tests.support.workspace import BIN

pytestmark = pytest.mark.slow


def test_a_merge_request_passes_on_known_failures_and_the_default_branch_does_not(plan):
    gitlab, github, shard = re.findall(r"```yaml\n(.*?)```", (CHECKOUT / "docs/ci.md").read_text(), re.DOTALL)
    gitlab_script = yaml.safe_load(gitlab + shard)["traces"]["script"]
    github_script = yaml.safe_load(github)["jobs"]["traces"]["steps"][2]["run"]
    for path in (".snakemake", ".swapshot"):
        shutil.rmtree(path)
    Path("replays.txt").unlink()

    def run(script, **variables):
        env = os.environ | {"PATH": f"{os.environ['PATH']}:{BIN}"} | variables
        return subprocess.run(["sh", "-ec", script], env=env, capture_output=True, text=True)

    merge_request = run(gitlab_script, CI_MERGE_REQUEST_IID="7")
    assert merge_request.returncode == 0, merge_request.stdout + merge_request.stderr
    assert "Known failure (5)" in merge_request.stdout
    assert all("/crashing/" in line for line in Path("replays.txt").read_text().splitlines())
    assert run(github_script, GITHUB_EVENT_NAME="push").returncode == 1
