import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from swapshot.host.display import display
from tests.support import absent
from tests.support.rig.rig import Rig
from tests.support.server import Server
from tests.support.workspace import Workspace

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, max_examples=60, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")

# Outside the rig, no test may reach this machine's adb server or start one.
os.environ |= {
    "ANDROID_ADB_SERVER_HOST": "127.0.0.1",
    "ANDROID_ADB_SERVER_PORT": "1",
    "ADBUTILS_ADB_PATH": "/bin/false",
}
os.environ["no_proxy"] = "127.0.0.1"  # downloads in tests are from loopback
_IN_CI = bool(os.environ.get("CI"))


def pytest_runtest_setup(item):
    for marker in item.iter_markers():
        if reason := absent.for_marker(marker.name):
            (pytest.fail if _IN_CI else pytest.skip)(reason)


@pytest.fixture(scope="session")
def corpora():
    """Traces from other projects, which are not ours to ship."""
    if "SWAPSHOT_TEST_CORPORA" not in os.environ:
        pytest.skip("SWAPSHOT_TEST_CORPORA is not set")
    return Path(os.environ["SWAPSHOT_TEST_CORPORA"]).resolve()


@pytest.fixture(scope="session")
def x_display():
    with display():
        yield os.environ["DISPLAY"]


@pytest.fixture
def in_tmp(tmp_path, monkeypatch):
    """Steps take their paths from the working directory."""
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture
def workspace(tmp_path):
    """In a folder with the kind of name that breaks shell commands."""
    return Workspace(tmp_path / "Zoë's work $pace")


@pytest.fixture
def server():
    with Server() as server:
        yield server


@pytest.fixture
def own_cache(tmp_path, monkeypatch):
    """In place of the user's. Ask for it before `workspace`, which copies the environment."""
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.fixture
def rig(tmp_path_factory, x_display):
    """Mark a test that uses it `android`."""
    with Rig(tmp_path_factory.mktemp("rig")) as rig:
        yield rig


@pytest.fixture
def phone(rig):
    return rig.add_phone()
