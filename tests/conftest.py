import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from swapshot.host.display import display
from swapshot.records.specs import RenderDocSettings
from swapshot.renderdoc.install import find
from tests.support.rig.rig import Rig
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


def pytest_runtest_setup(item):
    """Only a machine with conda can have lavapipe. In CI, its tests run, and fail without it."""
    if item.get_closest_marker("lavapipe") and not os.environ.get("CI") and not find(RenderDocSettings()).vulkan_icd:
        pytest.skip("conda-forge's lavapipe is absent: install micromamba, then `make setup`")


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
def rig(tmp_path_factory, x_display):
    """Mark a test that uses it `android`."""
    with Rig(tmp_path_factory.mktemp("rig")) as rig:
        yield rig


@pytest.fixture
def phone(rig):
    return rig.add_phone()
