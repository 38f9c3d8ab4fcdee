"""Backends that need no X server, and those that only seem to. tests/hosts/ has the same with a stand-in GPU."""

import pytest

from tests.support.demo import BLOOM, CUBE
from tests.support.machines import MESA_CI, SURFACELESS, compositor, hide_programs, note_xvfb, remove_waffle, said
from tests.support.release import on_release, unpack_release
from tests.support.workspace import LLVMPIPE, row

pytestmark = pytest.mark.slow

PASSED = {"bloom/gl": "pass", "cube/gl": "pass"}


def configure(workspace, **env):
    workspace.configure({"gl": {"env": LLVMPIPE["env"] | env, "renderer": "llvmpipe"}})
    workspace.table(row(CUBE), row(BLOOM))  # one of EGL and one of GLX


def test_mesas_ci_needs_neither_xvfb_nor_glretrace(workspace):
    hide_programs(workspace, "Xvfb", "glretrace")
    configure(workspace)
    assert "Xvfb is not on PATH" in said(workspace.swapshot("doctor", code=1))
    workspace.env |= MESA_CI
    assert "Renders with llvmpipe" in said(workspace.swapshot("doctor"))
    workspace.swapshot("run")
    assert workspace.statuses() == PASSED


def test_doctor_accepts_a_headless_machine_on_which_qrenderdoc_cannot_start(workspace):
    workspace.write("archive/lib/librenderdoc.so", "")
    workspace.write("archive/bin/qrenderdoc", "#!/bin/sh\nexit 1\n").chmod(0o755)
    hide_programs(workspace, "Xvfb")
    workspace.configure({"gl": {"env": LLVMPIPE["env"] | SURFACELESS}}, renderdoc={"folder": "archive"})
    workspace.table(row(CUBE))
    assert "qrenderdoc needs DISPLAY or an Xvfb" in said(workspace.swapshot("doctor"))


def test_only_a_backend_under_x_starts_an_xvfb_and_one_serves_the_run(workspace):
    started = note_xvfb(workspace)
    configure(workspace, **SURFACELESS)
    for command in (["doctor"], ["run"], ["add", CUBE.path, "--name", "added"], ["diagnose", "--passing"]):
        workspace.swapshot(*command)
    assert not started.exists()
    configure(workspace)
    workspace.swapshot("run")
    assert started.read_text() == "\n"


def test_a_headless_result_stands_whatever_the_display(workspace, x_display):
    configure(workspace, **SURFACELESS)
    for name in (x_display, "no display"):
        workspace.replays()
        workspace.env["DISPLAY"] = name
        workspace.swapshot("run")
    assert workspace.replays() == []


def test_headless_results_of_release_0_1_stand(workspace, tmp_path_factory):
    configure(workspace, **SURFACELESS)
    with on_release(workspace, unpack_release(tmp_path_factory.mktemp("release"))):
        workspace.swapshot("run")
    workspace.replays()
    workspace.swapshot("run")
    started = note_xvfb(workspace)
    workspace.swapshot("run")
    assert (workspace.statuses(), workspace.replays(), started.exists()) == (PASSED, [], False)


def test_wayland(workspace):
    started = note_xvfb(workspace)
    configure(workspace, WAFFLE_PLATFORM="wayland")
    with compositor() as env:
        workspace.env |= env
        assert "Renders with llvmpipe" in said(workspace.swapshot("doctor"))
        workspace.swapshot("run")
    assert (workspace.statuses(), started.exists()) == (PASSED, False)
    assert "a running compositor" in said(workspace.swapshot("doctor", code=1))


def test_gbm_without_its_node_is_refused(workspace):
    configure(workspace, WAFFLE_PLATFORM="gbm", WAFFLE_GBM_DEVICE="absent")
    assert "must name a render node" in said(workspace.swapshot("doctor", code=1))
    assert "gbm needs a render node" in said(workspace.swapshot("run", code=1))


@pytest.mark.parametrize(
    ("env", "words"),
    [
        ({"EGL_PLATFORM": "surfaceless"}, "apitrace ignores EGL_PLATFORM=surfaceless"),
        ({"WAFFLE_PLATFORM": "surfaceless"}, "refuses to start with WAFFLE_PLATFORM=surfaceless"),
    ],
)
def test_doctor_tells_of_a_variable_that_will_not_do(workspace, env, words):
    configure(workspace, **env)
    assert words in said(workspace.swapshot("doctor"))


def test_an_eglretrace_without_waffle_still_gets_its_display(workspace):
    workspace.env.pop("DISPLAY", None)
    remove_waffle(workspace)
    configure(workspace, **SURFACELESS)
    assert "ignores WAFFLE_PLATFORM=surfaceless_egl" in said(workspace.swapshot("doctor"))
    workspace.swapshot("run")
    assert workspace.statuses() == PASSED
