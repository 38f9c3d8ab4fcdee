"""The backends that `init` proposes."""

import re
import shutil

import pytest
import yaml

from swapshot.editing.proposals import pattern_for
from tests.support.demo import CHECKOUT, CUBE
from tests.support.machines import hide_programs, remove_waffle, said


def init(workspace):
    shutil.rmtree(workspace / "config")
    return workspace.swapshot("init"), yaml.safe_load((workspace / "config/config.yaml").read_text())["backends"]


@pytest.mark.slow
@pytest.mark.parametrize(("hidden", "platform"), [((), None), (("Xvfb",), "surfaceless_egl")])
def test_its_backends_work_at_once(workspace, hidden, platform):
    hide_programs(workspace, *hidden)
    output, backends = init(workspace)
    assert "zink: Mesa's zink renders with zink" in output
    assert backends["llvmpipe"]["env"].get("WAFFLE_PLATFORM") == platform
    assert "llvmpipe Renders with llvmpipe" in said(workspace.swapshot("doctor"))
    workspace.swapshot("add", CUBE.path)
    workspace.swapshot("run", "--backend", "llvmpipe", "--backend", "zink")
    assert {"cube/llvmpipe": "pass", "cube/zink": "pass"}.items() <= workspace.statuses().items()


def test_where_none_works_it_says_why_and_writes_the_demos(workspace):
    hide_programs(workspace, "Xvfb")
    remove_waffle(workspace)
    output, _ = init(workspace)
    assert "has no waffle" in output
    assert (workspace / "config/config.yaml").read_text() == (CHECKOUT / "config/config.yaml").read_text()


@pytest.mark.parametrize(
    ("renderer", "pattern"),
    [
        ("AMD Radeon Graphics (radeonsi, renoir, LLVM 19.1.7, DRM 3.49, 6.1.0)", "AMD Radeon Graphics"),
        ("NAVI10 (navi10, LLVM 15.0.6, DRM 3.49, 6.1.0)", r"NAVI10 \(navi10"),
        ("NVIDIA GeForce RTX 3060/PCIe/SSE2", "NVIDIA GeForce RTX 3060"),
        ("Mesa Intel(R) UHD Graphics 620 (KBL GT2)", r"Mesa Intel\(R\) UHD Graphics 620"),
        ("zink (AMD Radeon RX 6600 (RADV NAVI23))", r"zink \(AMD Radeon RX 6600"),
        ("NV136", "NV136"),
    ],
)
def test_a_pattern_names_the_gpu_and_no_version(renderer, pattern):
    assert pattern_for(renderer) == pattern
    assert re.match(pattern, renderer)
