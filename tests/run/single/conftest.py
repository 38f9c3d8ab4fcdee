import pytest

from tests.support.capture_command import Command


@pytest.fixture
def capture(tmp_path, monkeypatch, capfd, x_display):
    """In an empty folder with an awkward name."""
    folder = tmp_path / "Zoë's $hots"
    folder.mkdir()
    monkeypatch.chdir(folder)
    return Command(folder, capfd)
