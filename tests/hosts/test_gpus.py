"""Each way to a GPU gives the true renderer or a clear refusal.

Under Mesa's drm-shim, the real radeonsi loads and draws nothing. So a picture that matches was drawn by llvmpipe.
"""

import shutil
from pathlib import Path

import pytest
import yaml

from tests.support.demo import BLOOM, CHECKOUT, CUBE
from tests.support.machines import MESA_CI, SURFACELESS, add_vendor, compositor, note_xvfb, remove_waffle, said
from tests.support.workspace import Workspace, row

pytestmark = pytest.mark.hosts

AMD = "AMD Radeon Graphics"
APITRACE_13 = "/opt/apitrace13/usr/bin"


@pytest.fixture(params=["", APITRACE_13], ids=["own apitrace", "apitrace 13"])
def machine(request, tmp_path, monkeypatch):
    """A workspace on a machine that has the GPU, and no display."""
    if request.param:
        assert Path(request.param, "eglretrace").exists()
        monkeypatch.setenv("PATH", request.param, prepend=":")
    workspace = Workspace(tmp_path / "workspace")
    workspace.env["LD_PRELOAD"] = str(next(Path("/usr/lib").rglob("libamdgpu_noop_drm_shim.so")))
    workspace.table(row(CUBE), row(BLOOM))  # one of GLES on EGL, and one of GLX
    note_xvfb(workspace)
    return workspace


def assert_on_the_gpu(machine, status="fail"):
    checked = said(machine.swapshot("doctor"))
    assert f"Renders with {AMD}" in checked
    assert "Renders with llvmpipe" not in checked
    machine.swapshot("run", code=1)
    for cells in machine.summary().values():
        assert (cells["status"], cells["renderer"][: len(AMD)]) == (status, AMD)
    assert not (machine / "xvfb.txt").exists()


def assert_refused(machine, words):
    checked = said(machine.swapshot("doctor", code=1))
    assert words in checked
    assert "Renders with llvmpipe" in checked
    assert f"Renders with {AMD}" not in checked
    machine.swapshot("run", code=1)
    for cells in machine.summary().values():
        assert (cells["status"], cells["kind"], cells["renderer"][:8]) == ("error", "wrong-renderer", "llvmpipe")


def test_with_no_display_and_no_renderer_the_row_warns_of_llvmpipe(machine):
    machine.configure({"gpu": {}})
    assert "a software renderer that the backend does not ask for" in said(machine.swapshot("doctor"))
    machine.swapshot("run")
    for cells in machine.summary().values():
        assert cells["renderer"].startswith("llvmpipe")
        assert "The software renderer llvmpipe drew this" in cells["warnings"]


def test_an_eglretrace_without_waffle_is_refused(machine):
    remove_waffle(machine)
    machine.configure({"gpu": {"env": SURFACELESS, "renderer": "AMD"}})
    assert_refused(machine, "has no waffle")


def test_egl_platform_alone_is_refused(machine):
    machine.configure({"gpu": {"env": {"EGL_PLATFORM": "surfaceless"}, "renderer": "AMD"}})
    assert_refused(machine, "apitrace ignores EGL_PLATFORM")


def test_in_mesas_ci_glx_traces_reach_the_gpu_too(machine):
    machine.env |= MESA_CI
    machine.configure({"gpu": {}})
    assert_on_the_gpu(machine)


def test_surfaceless(machine):
    machine.configure({"gpu": {"env": SURFACELESS, "renderer": "AMD"}}, capture="auto")
    assert_on_the_gpu(machine)
    assert {cells["capture"] for cells in machine.summary().values()} == {"unsupported"}


@pytest.mark.parametrize("node", [{}, {"WAFFLE_GBM_DEVICE": "/dev/dri/renderD128"}], ids=["first", "named"])
def test_gbm(machine, node):
    machine.configure({"gpu": {"env": {"WAFFLE_PLATFORM": "gbm"} | node, "renderer": "AMD"}})
    assert_on_the_gpu(machine, "error")  # the shim cannot allocate gbm's buffers, so there is no picture to read


def test_a_compositor_without_the_gpu_is_refused(machine):
    machine.configure({"gpu": {"env": {"WAFFLE_PLATFORM": "wayland"}, "renderer": "AMD"}})
    with compositor() as env:
        machine.env |= env
        assert_refused(machine, "not with 'AMD'")
    assert not (machine / "xvfb.txt").exists()


def test_the_demo_gets_mesa_beside_another_vendor(machine, tmp_path_factory):
    add_vendor(machine, tmp_path_factory.mktemp("vendor"))
    shutil.copy(CHECKOUT / "config/config.yaml", machine / "config")
    machine.swapshot("doctor")
    machine.swapshot("run")
    drawn = {(backend, cells["renderer"].partition(" ")[0]) for (_, backend), cells in machine.summary().items()}
    assert drawn - {("lavapipe", "")} == {("llvmpipe", "llvmpipe"), ("zink", "zink")}  # lavapipe takes no GL trace


def test_init_proposes_the_gpu(machine):
    shutil.rmtree(machine / "config")
    assert f"gpu0: surfaceless EGL renders with {AMD}" in machine.swapshot("init")
    backends = yaml.safe_load((machine / "config/config.yaml").read_text())["backends"]
    assert (list(backends), backends["gpu0"]["renderer"]) == (["gpu0", "llvmpipe", "zink"], AMD)
    machine.swapshot("doctor")
    machine.table(row(CUBE))
    machine.swapshot("run", code=1)
    assert machine.statuses() == {"cube/gpu0": "fail", "cube/llvmpipe": "pass", "cube/zink": "pass"}
