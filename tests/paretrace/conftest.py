import os
from pathlib import Path

import pytest

from tests.rig.fixtures import rig

__all__ = ["rig"]


@pytest.fixture(autouse=True)
def paretrace_on_path(monkeypatch, x_display):
    """The stand-in comes last, so that these tests run a real paretrace where there is one."""
    monkeypatch.setenv("PATH", f"{os.environ['PATH']}:{Path(__file__).with_name('stand_in')}")
