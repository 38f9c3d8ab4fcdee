import os

import pytest

from tests.support.demo import CHECKOUT


@pytest.fixture(autouse=True)
def paretrace_on_path(monkeypatch, x_display):
    """The stand-in comes last, so that these tests run a real paretrace where there is one."""
    monkeypatch.setenv("PATH", f"{os.environ['PATH']}:{CHECKOUT / 'tests/support/paretrace'}")
