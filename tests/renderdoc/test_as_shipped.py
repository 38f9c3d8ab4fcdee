"""RenderDoc as an archive or a current package holds it: with no Python module, and perhaps no registered layer."""

import os
import shutil
from pathlib import Path

import pytest
from msgspec.structs import replace

from swapshot.host.compiler import compiled
from swapshot.host.display import display
from swapshot.records.specs import RenderDocSettings
from swapshot.renderdoc.install import find
from swapshot.renderdoc.launch import run_program
from tests.support.compiling import shared_library
from tests.support.demo import CUBE
from tests.support.workspace import BIN, LLVMPIPE, ZINK, row

pytestmark = pytest.mark.slow

SYSTEM = find(RenderDocSettings())
LAYERS = [path for top in ("/etc", "/usr/share") for path in Path(top).glob("vulkan/implicit_layer.d/renderdoc*")]
SETENV_SPY = r"""
#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
int setenv(const char *name, const char *value, int overwrite) {
    FILE *log = fopen(getenv("SPY_LOG"), "a");
    fprintf(log, "%s %s\n", getenv(name) ? "changed" : "added", name);
    fclose(log);
    return ((int (*)(const char *, const char *, int))dlsym(RTLD_NEXT, "setenv"))(name, value, overwrite);
}
"""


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


@pytest.mark.renderdoc
def test_qrenderdoc_adds_no_variable_once_its_threads_run(workspace):
    """That moves the environment under another thread's getenv, which crashes about one start in a thousand."""
    spy, log = compiled(workspace.write("spy.c", SETENV_SPY)), workspace / "spy.log"
    with display(needed=True):
        facts = run_program(
            replace(SYSTEM, module=None), "start", {}, {"LD_PRELOAD": str(spy), "SPY_LOG": str(log)}, 60
        )
    assert "finished" in facts
    added = {line for line in log.read_text().splitlines() if line.startswith("added")}
    assert added == {"added QT_NO_SUBTRACTOPAQUESIBLINGS"}  # the first thing that its main does


@pytest.mark.renderdoc
def test_a_library_without_gl_hooks_is_named_and_fails_no_picture(workspace):
    library = workspace.root.parent / "librenderdoc.so"
    library.write_bytes(SYSTEM.library.read_bytes().replace(b"SwapBuffers\0", b"SwapNothing\0"))
    workspace.configure(capture="auto", renderdoc={"library": str(library)})
    workspace.table(row(CUBE))
    assert "without GL hooks" in workspace.swapshot("doctor")
    workspace.swapshot("run")
    assert captures(workspace) == {("pass", "unsupported")}
    assert "without GL hooks" in workspace.summary()["cube", "llvmpipe"]["capture_note"]


@pytest.mark.renderdoc
def test_a_module_for_another_python_is_named_and_not_blamed_on_the_capture(workspace):
    """A stand-in for one: the real module aborts as it is loaded."""
    source = workspace.write("module/abort.c", "#include <stdlib.h>\nvoid PyInit_renderdoc(void) { abort(); }")
    shared_library(source.with_name("renderdoc.so"), source)
    workspace.configure(capture="auto", renderdoc={"module": "module"})
    workspace.table(row(CUBE))
    assert "another Python" in workspace.swapshot("doctor", code=1)
    workspace.swapshot("run")
    assert captures(workspace) == {("pass", "unverified")}
    assert "another Python" in workspace.summary()["cube", "llvmpipe"]["capture_note"]
