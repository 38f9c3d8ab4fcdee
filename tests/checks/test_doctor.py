"""`doctor`'s checks of backends, and its trial captures."""

import os
import zipfile

import pytest

from tests.support.demo import CUBE
from tests.support.machines import said
from tests.support.phone_jobs import desktop
from tests.support.workspace import LLVMPIPE, row

pytestmark = pytest.mark.slow


def report_of(workspace):
    with zipfile.ZipFile(workspace / "swapshot-doctor.zip") as archive:
        return archive.read("report.txt").decode(), archive.namelist()


def test_a_vulkan_backend_needs_a_vulkan_device_and_no_gl_renderer_of_its_name(workspace):
    keys = {"replayer": "mobilegl", "program": desktop(workspace.root).program, "renderer": "Magma"}
    workspace.table(row(CUBE))
    workspace.configure({"DirectVulkan": keys})
    assert "Vulkan offers llvmpipe" in workspace.swapshot("doctor")
    workspace.configure({"DirectVulkan": keys | {"env": {"VK_ICD_FILENAMES": "/dev/null"}}})
    assert "No Vulkan device" in workspace.swapshot("doctor", code=1)


def test_the_named_renderdoc_is_checked_before_the_first_case_is_added(workspace):
    workspace.configure({"llvmpipe": LLVMPIPE}, renderdoc={"folder": "nowhere"})
    workspace.write("config/cases.csv", "name,trace\n")
    assert "renderdoc.folder is nowhere" in workspace.swapshot("doctor")


@pytest.mark.parametrize("table", ["name,trace\n", None], ids=["empty", "absent"])
def test_backends_are_checked_before_there_is_a_case(workspace, table):
    workspace.configure({"llvmpipe": LLVMPIPE, "unbuilt": LLVMPIPE | {"watch": ["build/libGL.so"]}})
    if table:
        workspace.write("config/cases.csv", table)
    output = said(workspace.swapshot("doctor", code=1))
    assert "ok llvmpipe Renders with llvmpipe" in output
    assert "nothing is at 'build/libGL.so'" in output
    assert ("problem workspace config/cases.csv" in output) == (not table)


@pytest.mark.android
def test_phones_are_checked_before_there_is_a_case(rig, workspace):
    phone = rig.add_phone()
    workspace.env = dict(os.environ)  # with the rig's adb server
    workspace.configure({"DirectGLES": {"replayer": "mobilegl", "devices": "any"}})
    workspace.write("config/cases.csv", "name,trace\n")
    assert f"{phone.serial} for DirectGLES" in said(workspace.swapshot("doctor"))


@pytest.mark.renderdoc
def test_each_local_backend_gets_a_trial_and_no_result(workspace):
    workspace.configure({"llvmpipe": LLVMPIPE, "headless": {"env": {"WAFFLE_PLATFORM": "surfaceless_egl"}}})
    workspace.table(row(CUBE))
    assert "swapshot-doctor.zip" in workspace.swapshot("doctor", "--capture", code=1)
    report, names = report_of(workspace)
    assert "ok: llvmpipe: Passed: the capture holds the target's frame" in report
    assert "problem: headless: Failed: RenderDoc sees frames presented to a window" in report
    assert sum(name.endswith("capture.log") for name in names) == 2
    assert not (workspace / "results").exists()


@pytest.mark.renderdoc
@pytest.mark.android
def test_each_phone_gets_a_trial_that_names_what_failed(rig, workspace):
    good, bad = rig.add_phone(), rig.add_phone()
    good.misbehave("ui-swaps", "-1 -1")
    bad.misbehave("refuse-dumps")
    before = [good.state(), bad.state()]
    workspace.env = dict(os.environ)  # with the rig's adb server
    workspace.configure({"DirectGLES": {"replayer": "mobilegl", "devices": "any"}})
    workspace.table(row(CUBE))
    workspace.swapshot("doctor", "--capture", code=1)
    report, _ = report_of(workspace)
    assert f"{good.serial} for DirectGLES: Passed: a frame shows the target's picture (offset +2, newest" in report
    assert f"problem: {good.serial}" not in report
    assert f"{bad.serial} for DirectGLES: Failed: the replayer continues past the target swap" in report
    assert [good.state(), bad.state()] == before
