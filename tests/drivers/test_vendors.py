"""Mesa beside a glvnd vendor that is preferred to it, as on an NVIDIA desktop."""

import shutil

import pytest

from swapshot.drivers.vendors import with_vendor
from tests.support.demo import BLOOM, CHECKOUT, CUBE
from tests.support.machines import add_vendor
from tests.support.workspace import LLVMPIPE, ZINK, row


@pytest.mark.slow
def test_the_demo_gets_mesa_and_other_backends_keep_their_vendor(workspace, tmp_path_factory):
    add_vendor(workspace, tmp_path_factory.mktemp("vendor"))
    shutil.copy(CHECKOUT / "config/config.yaml", workspace / "config")
    workspace.table(row(CUBE), row(BLOOM))
    workspace.swapshot("doctor")
    workspace.swapshot("run")
    drawn = {(backend, cells["renderer"].split(" ")[0]) for (_, backend), cells in workspace.summary().items()}
    assert drawn == {("llvmpipe", "llvmpipe"), ("zink", "zink"), ("lavapipe", "")}  # which replays no GL trace

    chosen = {"env": LLVMPIPE["env"] | {"__GLX_VENDOR_LIBRARY_NAME": "other"}}
    workspace.configure({"glx": {}, "egl": {"env": {"WAFFLE_PLATFORM": "x11_egl"}}, "chosen": chosen})
    workspace.table(row(CUBE, golden=""))
    workspace.swapshot("run", code=1)  # softpipe has no golden
    assert [cells["renderer"] for cells in workspace.summary().values()] == ["softpipe"] * 3


def test_where_mesa_is_alone_nothing_is_added(tmp_path, monkeypatch):
    (tmp_path / "50_mesa.json").write_text('{"ICD": {"library_path": "libEGL_mesa.so.0"}}')
    monkeypatch.setenv("__EGL_VENDOR_LIBRARY_DIRS", str(tmp_path))
    assert with_vendor(ZINK["env"]) == ZINK["env"]
    (tmp_path / "10_damaged.json").write_text("[")
    assert with_vendor(ZINK["env"])["__EGL_VENDOR_LIBRARY_FILENAMES"] == str(tmp_path / "50_mesa.json")
