import subprocess
from pathlib import Path

import pytest

from swapshot.records.errors import StepError
from swapshot.records.specs import RenderDocSettings
from swapshot.renderdoc.install import find, version
from swapshot.renderdoc.options import capture_options


@pytest.fixture(autouse=True)
def _empty_home(in_tmp, monkeypatch):
    monkeypatch.setenv("HOME", str(in_tmp))
    monkeypatch.delenv("RENDERDOC_PYTHON_PATH", raising=False)


def folder_with(path, *names):
    path.mkdir(parents=True)
    for name in names:
        (path / name).touch()
    return path


def test_debians_renderdoc_starts():
    install = find(RenderDocSettings())
    assert install.problem == ""
    assert f"v{version(install)} " in subprocess.run(["renderdoccmd", "version"], capture_output=True, text=True).stdout


def test_search_order(in_tmp, monkeypatch):
    built = folder_with(in_tmp / ".local/renderdoc", "renderdoc.so", "librenderdoc.so")
    install = find(RenderDocSettings())
    assert (install.module, install.library) == (built / "renderdoc.so", built / "librenderdoc.so")
    monkeypatch.setenv("RENDERDOC_PYTHON_PATH", str(folder_with(in_tmp / "variable", "renderdoc.so")))
    assert find(RenderDocSettings()).module == in_tmp / "variable/renderdoc.so"
    folder_with(in_tmp / "setting", "renderdoc.so")
    assert find(RenderDocSettings(module="setting")).module == in_tmp / "setting/renderdoc.so"


@pytest.mark.parametrize("key", ["module", "python", "library", "vulkan_icd"])
def test_a_setting_that_points_nowhere_has_no_fallback(key):
    install = find(RenderDocSettings(**{key: "nowhere"}))
    assert getattr(install, key) is None
    assert f"renderdoc.{key} is nowhere" in install.problem


def test_a_module_asks_for_its_own_python(in_tmp):
    folder_with(in_tmp / "build", "renderdoc.cpython-399-x86_64-linux-gnu.so")
    assert "needs Python 3.99" in find(RenderDocSettings(module="build")).problem


def test_a_module_that_cannot_start():
    folder_with(Path("build"), "renderdoc.so")
    with pytest.raises(StepError, match="ImportError"):
        version(find(RenderDocSettings(module="build")))


def test_capture_options():
    default_of_1_24 = "ababaaaaaaaaaaaaaaaaaaaaaaaaaaaaabaaaaaa"
    assert capture_options() == default_of_1_24 + "aaaaaaaa"
    assert capture_options(256) == default_of_1_24 + "aaabaaaa"
