"""RenderDoc as an archive or a current package holds it: with no Python module, and perhaps no registered layer."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

from swapshot.records.specs import RenderDocSettings
from swapshot.renderdoc.install import find
from tests.support.demo import CUBE
from tests.support.workspace import BIN, LLVMPIPE, ZINK, row

pytestmark = pytest.mark.slow

SYSTEM = find(RenderDocSettings())
LAYERS = [path for top in ("/etc", "/usr/share") for path in Path(top).glob("vulkan/implicit_layer.d/renderdoc*")]


def swapshot_without(hidden, workspace, *arguments):
    """Those files are empty devices to the whole run."""
    covers = [word for path in filter(None, hidden) for word in ("--dev-bind", "/dev/null", path)]
    sandbox = ["--dev-bind", "/", "/", *covers, BIN / "swapshot"]
    return workspace.swapshot(*sandbox, *arguments, program=shutil.which("bwrap"))


def archive(workspace):
    """A second copy of the system's RenderDoc, laid out like an official archive."""
    folder = workspace.root.parent / "renderdoc_1.0"
    for part, path in (("lib", SYSTEM.library), ("bin", SYSTEM.qrenderdoc)):
        (folder / part).mkdir(parents=True)
        shutil.copy(path, folder / part)
    return str(folder)


def captures(workspace):
    return {(cells["status"], cells["capture"]) for cells in workspace.summary().values()}


@pytest.mark.lavapipe
def test_the_demo_is_captured_with_no_module_and_no_registered_layer(workspace):
    shutil.rmtree(workspace / "examples")
    shutil.rmtree(workspace / "config")
    workspace.swapshot("init", "--demo")
    hidden = [SYSTEM.module, *LAYERS]
    assert str(SYSTEM.qrenderdoc) in swapshot_without(hidden, workspace, "doctor")
    swapshot_without(hidden, workspace, "run", "--case", "cube", "--case", "bloom")
    rows = workspace.summary()
    made = {rows[case, backend]["capture"] for case in ("cube", "bloom") for backend in ("llvmpipe", "zink")}
    assert made == {"valid"}


@pytest.mark.android
@pytest.mark.lavapipe
def test_a_phone_is_captured_with_no_module(phone, workspace):
    workspace.env = dict(os.environ)  # with the rig's adb server
    phones = {"replayer": "mobilegl", "devices": "any"}
    workspace.configure({"DirectGLES": phones, "DirectVulkan": phones}, capture="always")
    workspace.table(row(CUBE))
    swapshot_without([SYSTEM.module], workspace, "run")
    assert captures(workspace) == {("pass", "valid")}


@pytest.mark.lavapipe
def test_a_named_archive_is_used_though_the_layer_of_another_copy_is_registered(workspace):
    folder = archive(workspace)
    workspace.configure({"llvmpipe": LLVMPIPE, "zink": ZINK}, capture="always", renderdoc={"folder": folder})
    workspace.table(row(CUBE))
    assert f"{folder}/bin/qrenderdoc" in workspace.swapshot("doctor")
    workspace.swapshot("run")
    assert captures(workspace) == {("pass", "valid")}


def test_a_library_without_gl_hooks_is_named_and_fails_no_picture(workspace):
    library = workspace.root.parent / "librenderdoc.so"
    library.write_bytes(SYSTEM.library.read_bytes().replace(b"SwapBuffers\0", b"SwapNothing\0"))
    workspace.configure(capture="auto", renderdoc={"library": str(library)})
    workspace.table(row(CUBE))
    assert "without GL hooks" in workspace.swapshot("doctor")
    workspace.swapshot("run")
    assert captures(workspace) == {("pass", "unsupported")}
    assert "without GL hooks" in workspace.summary()["cube", "llvmpipe"]["capture_note"]


def test_a_module_for_another_python_is_named_and_not_blamed_on_the_capture(workspace):
    """A stand-in for one: the real module aborts as it is loaded."""
    source = workspace.write("module/abort.c", "#include <stdlib.h>\nvoid PyInit_renderdoc(void) { abort(); }")
    subprocess.run(["gcc", "-shared", "-fPIC", "-o", source.with_name("renderdoc.so"), source], check=True)
    workspace.configure(capture="auto", renderdoc={"module": "module"})
    workspace.table(row(CUBE))
    assert "another Python" in workspace.swapshot("doctor", code=1)
    workspace.swapshot("run")
    assert captures(workspace) == {("pass", "unverified")}
    assert "another Python" in workspace.summary()["cube", "llvmpipe"]["capture_note"]
