import os
import re
import subprocess

import pytest

from tests.support.demo import CHECKOUT
from tests.support.workspace import BIN


@pytest.mark.slow
def test_each_command_of_the_tutorial_succeeds_and_prints_what_it_shows(tmp_path):
    blocks = re.findall(r"```console\n(.*?)```", (CHECKOUT / "docs/tutorial.md").read_text(), re.DOTALL)
    steps = [step.splitlines() for step in re.split(r"^\$ ", "".join(blocks), flags=re.MULTILINE)[1:]]
    script = "set -e\n" + "".join(f"{command}\necho @@@\n" for command, *_ in steps)
    env = os.environ | {"PATH": f"{BIN}:{os.environ['PATH']}"}
    done = subprocess.run(
        ["bash", "-c", script], cwd=tmp_path, env=env, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
    )
    assert done.returncode == 0, done.stdout
    assert len(steps) > 10
    for (command, *shown), printed in zip(steps, done.stdout.split("@@@")[:-1], strict=True):
        assert all(line in printed for line in shown), f"{command}\n{printed}"
