import os
import shutil

import pytest

from swapshot.plan.plan import make_plan
from tests.support.browser import chromium
from tests.support.reviewed import reviewed_workspace


@pytest.fixture(scope="session")
def reviewed(tmp_path_factory, x_display):
    """Not to be changed: `plan` gives a copy."""
    return reviewed_workspace(tmp_path_factory.mktemp("reviewed"))


@pytest.fixture(scope="module")
def browser():
    with chromium() as started:
        yield started


@pytest.fixture
def plan(reviewed, in_tmp, monkeypatch):
    """Of a copy of that workspace, which is the working directory."""
    shutil.copytree(reviewed.root, in_tmp, dirs_exist_ok=True, symlinks=True)
    monkeypatch.setenv("PATH", f"{reviewed / 'bin'}:{os.environ['PATH']}")
    return make_plan()
