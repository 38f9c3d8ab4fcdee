from pathlib import Path

import pytest

from swapshot.records import layout

CONFIG = "reference: a\nbackends:\n  a: {}\n  b: {}\n  c: {}\n"


@pytest.fixture
def table(in_tmp):
    """The path of the table in a workspace that has the backends a, b and c."""
    layout.CONFIG.parent.mkdir()
    layout.CONFIG.write_text(CONFIG)
    path = Path("config/cases.csv")
    path.write_text("name,trace\n")
    return path
