import pytest

from tests.capture.command import Command
from tests.rig.fixtures import phone, rig

__all__ = ["phone", "rig"]


@pytest.fixture
def capture(tmp_path, monkeypatch, capfd, x_display):
    """In an empty folder with an awkward name."""
    folder = tmp_path / "Zoë's $hots"
    folder.mkdir()
    monkeypatch.chdir(folder)
    return Command(folder, capfd)
