import ast
import subprocess
import sys
from pathlib import Path

import pytest

from swapshot.records.errors import StepError
from swapshot.records.specs import RenderDocSettings
from swapshot.renderdoc import programs
from swapshot.renderdoc.install import find
from swapshot.renderdoc.launch import version
from swapshot.renderdoc.options import capture_options
from swapshot.renderdoc.vulkan_layer import layer_variables


@pytest.fixture(autouse=True)
def _empty_home(in_tmp, monkeypatch):
    monkeypatch.setenv("HOME", str(in_tmp))
    monkeypatch.delenv("RENDERDOC_PYTHON_PATH", raising=False)


def folder_with(path, *names):
    path.mkdir(parents=True)
    for name in names:
        (path / name).touch()
    return path


@pytest.mark.renderdoc
def test_debians_renderdoc_starts():
    install = find(RenderDocSettings())
    assert (install.cannot_examine(), install.cannot_capture("gl")) == ("", "")
    assert f"v{version(install)} " in subprocess.run(["renderdoccmd", "version"], capture_output=True, text=True).stdout


@pytest.mark.renderdoc
def test_search_order(in_tmp, monkeypatch):
    built = folder_with(in_tmp / ".local/renderdoc", "renderdoc.so", "librenderdoc.so")
    assert built not in find(RenderDocSettings()).library.parents  # it has no GL hooks, and the system's has
    (built / "librenderdoc.so").write_bytes(b"glXSwapBuffers\0")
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
    assert f"renderdoc.{key} is nowhere" in install.mistake


@pytest.mark.parametrize("key", ["folder", "module", "python", "library", "vulkan_icd"])
def test_the_home_of_an_unknown_user_is_a_mistake(key):
    assert f"renderdoc.{key} is ~renderdoc_1.46" in find(RenderDocSettings(**{key: "~renderdoc_1.46"})).mistake


def test_an_archive_is_found_in_the_folder_that_it_was_unpacked_into(in_tmp):
    assert "holds no lib/librenderdoc.so" in find(RenderDocSettings(folder=".")).mistake
    library = folder_with(in_tmp / "renderdoc_1.35/lib", "librenderdoc.so") / "librenderdoc.so"
    install = find(RenderDocSettings(folder="."))
    assert (install.library, install.module, install.qrenderdoc) == (library, None, None)
    folder_with(in_tmp / "renderdoc_1.46/lib", "librenderdoc.so")
    assert "holds several releases" in find(RenderDocSettings(folder=".")).mistake


@pytest.mark.parametrize("program", sorted(Path(programs.__file__).parent.glob("*.py")), ids=lambda path: path.name)
def test_the_programs_suit_the_python_that_the_official_archive_embeds(program):
    source = program.read_text()
    tree = ast.parse(source, feature_version=(3, 6))
    subscripted = {ast.unparse(node.value) for node in ast.walk(tree) if isinstance(node, ast.Subscript)}
    assert not subscripted & {"list", "dict", "tuple", "set"}
    assert "__future__" not in source


def archive_with(qrenderdoc, mode=0o755):
    folder_with(Path("archive/lib"), "librenderdoc.so")
    program = folder_with(Path("archive/bin")) / "qrenderdoc"
    program.write_text(qrenderdoc)
    program.chmod(mode)
    return find(RenderDocSettings(folder="archive"))


def test_the_programs_start_in_an_embedded_python_that_has_no_argv():
    qrenderdoc = f"""#!{sys.executable}
import pathlib, sys, unittest.mock
script = pathlib.Path(sys.argv[2]).read_text()
del sys.argv
sys.modules["renderdoc"] = unittest.mock.Mock(GetVersionString=lambda: "1.35")
exec(script, {{}})
"""
    assert version(archive_with(qrenderdoc)) == "1.35"


@pytest.mark.parametrize(("mode", "words"), [(0o644, "Permission denied"), (0o755, "Exec format error")])
def test_a_qrenderdoc_that_cannot_be_run_is_named(mode, words):
    with pytest.raises(StepError, match=f"qrenderdoc failed .{words}"):
        version(archive_with("for another processor", mode))


def test_a_module_asks_for_its_own_python(in_tmp):
    folder_with(in_tmp / "build", "renderdoc.cpython-399-x86_64-linux-gnu.so")
    assert "needs Python 3.99" in find(RenderDocSettings(module="build")).mistake


def test_a_module_that_cannot_start():
    folder_with(Path("build"), "renderdoc.so")
    with pytest.raises(StepError, match="ImportError"):
        version(find(RenderDocSettings(module="build")))


@pytest.mark.parametrize("variable", ["XDG_DATA_HOME", "XDG_DATA_DIRS"])
def test_the_layer_of_another_copy_is_turned_off_wherever_the_loader_finds_it(in_tmp, variable):
    manifest = folder_with(in_tmp / "data/vulkan/implicit_layer.d") / "renderdoc_capture.json"
    manifest.write_text('{"layer": {"disable_environment": {"DISABLE_VULKAN_RENDERDOC_CAPTURE_1_35": "1"}}}')
    variables = layer_variables(in_tmp / "librenderdoc.so", {variable: str(in_tmp / "data")})
    assert variables["DISABLE_VULKAN_RENDERDOC_CAPTURE_1_35"] == "1"


def test_capture_options():
    default_of_1_24 = "ababaaaaaaaaaaaaaaaaaaaaaaaaaaaaabaaaaaa"
    assert capture_options() == default_of_1_24 + "aaaaaaaa"
    assert capture_options(256) == default_of_1_24 + "aaabaaaa"
