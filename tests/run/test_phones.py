"""`swapshot run` on rig phones."""

import contextlib
import json
import shutil
import signal
from itertools import pairwise

import psutil
import pytest

from tests.support.demo import CHECKOUT, CUBE, DROPPED_CUBE, MISSING_TOWER, SKYLINE
from tests.support.rig.phone import CAPTURES, MOBILEGL, apk_text
from tests.support.waiting import wait_until
from tests.support.workspace import Workspace, row

pytestmark = [pytest.mark.android, pytest.mark.slow]

ON_PHONES = {"replayer": "mobilegl", "devices": "any"}


@pytest.fixture
def workspace(rig, tmp_path):
    return Workspace(tmp_path / "a work space")


def launches(rig):
    return sum(len(phone.launches()) for phone in rig.phones)


@pytest.mark.lavapipe
def test_an_imported_manifest_runs_on_two_phones_and_both_backends_to_valid_captures(rig, workspace):
    phones = [rig.add_phone(), rig.add_phone()]
    before = [phone.state() for phone in phones]
    for phone in phones:
        phone.misbehave("slow", "1")
    defaults = {"trace_archive": "traces/scenes.tar.gz", "trace_file": SKYLINE.member, "width": 320, "height": 240}
    cases = [
        {"name": "it's a $(tower)", "golden": "goldens/missing-tower.png", "target_call": MISSING_TOWER.target},
        {"name": "skyline", "golden": "goldens/skyline.png", "target_call": SKYLINE.target, "coherent_as_flush": True},
    ]
    workspace.write("trace_cases.json", json.dumps({"defaults": defaults, "cases": cases}))
    shutil.rmtree(workspace / "config")

    workspace.swapshot("import", "trace_cases.json", "--files", "examples")
    workspace.swapshot("run")

    rows = workspace.summary().values()
    assert [(cells["status"], cells["capture"]) for cells in rows] == [("pass", "valid")] * 4
    assert [cells["capture_frame"] for cells in rows] == ["8"] * 4
    assert {cells["device"] for cells in rows} == {phone.serial for phone in phones}
    for cells in rows:
        manifest = json.loads((workspace / f"{cells['rdc']}.json").read_text())
        assert (manifest["success"], manifest["retraceResult"]["compared"]) == (True, False)
    spans = [[(launch["started"], launch["ended"]) for launch in phone.launches()] for phone in phones]
    assert all(earlier[1] <= later[0] for own in spans for earlier, later in pairwise(own))
    assert any(one[0] < other[1] and other[0] < one[1] for one in spans[0] for other in spans[1])
    assert [phone.state() for phone in phones] == before
    assert [phone.files(CAPTURES) for phone in phones] == [[], []]


@pytest.mark.renderdoc
def test_a_phones_picture_is_drawn_without_renderdoc_and_outlasts_a_crash_under_it(phone, workspace):
    def under_renderdoc():
        return ["gpu_debug_app" in launch["settings"] for launch in phone.launches()]

    workspace.configure({"DirectGLES": ON_PHONES})
    workspace.table(row(CUBE))
    workspace.swapshot("run")
    workspace.configure({"DirectGLES": ON_PHONES}, capture="auto")
    phone.misbehave("crash-under-renderdoc")
    workspace.swapshot("run", code=1)
    cells = workspace.summary()["cube", "DirectGLES"]
    assert [cells[key] for key in ("failed_step", "image", "capture")] == ["capture", "match", "missing"]
    phone.behave()
    workspace.swapshot("run")
    assert workspace.summary()["cube", "DirectGLES"]["capture"] == "valid"
    assert under_renderdoc() == [False, *[True] * 3, True]  # it crashed twice running on, and once without


def test_new_builds_replay_and_an_absent_phone_does_not(rig, phone, workspace):
    workspace.configure({"DirectGLES": ON_PHONES})
    workspace.table(row(CUBE))
    phone.misbehave("drop-calls", str(DROPPED_CUBE.ignore))
    workspace.swapshot("run", code=1)
    assert (workspace.statuses(), launches(rig)) == ({"cube/DirectGLES": "fail"}, 1)

    phone.behave()
    phone.install(apk_text(version=2))
    workspace.swapshot("run")
    assert launches(rig) == 2

    phone.set_props({"ro.build.fingerprint": "rig/phone:15/2"})
    workspace.swapshot("status", code=1)
    assert workspace.statuses() == {"cube/DirectGLES": "pending"}

    phone.unplug()
    workspace.table(row(CUBE, threshold=0.98), row(SKYLINE))
    assert "The build under test is unknown" in workspace.swapshot("run", code=1)
    assert workspace.statuses() == {"cube/DirectGLES": "pass", "skyline/DirectGLES": "error"}
    assert workspace.summary()["skyline", "DirectGLES"]["cause"] == "No phone is attached."
    workspace.swapshot("status", "--case", "cube", code=1)


@pytest.mark.renderdoc
def test_after_kill_9_the_next_run_restores_the_phone(phone, workspace):
    apk = workspace.write("build/app.apk", apk_text())
    workspace.configure({"DirectGLES": ON_PHONES | {"apk": "build/app.apk"}}, capture="always")
    workspace.table(row(CUBE))
    before = phone.state()
    phone.misbehave("hang")
    with workspace.start("run") as run:
        wait_until(phone.launches)
        run.kill()
    # The step outlives the scheduler for long enough to clean up.
    wait_until(lambda: not phone.path("data/local/tmp/swapshot/journal").exists())
    assert phone.state() == before

    phone.behave()
    workspace.swapshot("-s", CHECKOUT / "Snakefile", "results/pairs/cube/DirectGLES/actual.png", program="snakemake")
    phone.misbehave("hang")
    with workspace.start(
        "-s", CHECKOUT / "Snakefile", "results/pairs/cube/DirectGLES/capture.rdc", program="snakemake"
    ) as run:
        wait_until(lambda: phone.launches()[2:])
        # Now all at once, as in a power cut.
        family = [psutil.Process(run.pid), *psutil.Process(run.pid).children(recursive=True)]
        for how in (signal.SIGSTOP, signal.SIGKILL):
            for process in family:
                with contextlib.suppress(psutil.NoSuchProcess):
                    process.send_signal(how)
    assert phone.state()["apps running"] == {MOBILEGL}
    assert phone.state()["rig/settings/gpu_debug_app"] == MOBILEGL.encode()

    phone.behave()
    workspace.swapshot("run")
    assert workspace.summary()["cube", "DirectGLES"]["capture"] == "valid"
    assert phone.state() == before

    phone.unplug()
    workspace.swapshot("run")  # the APK is known, so the result stands
    apk.write_text(apk_text(version=2))
    workspace.swapshot("status", code=1)
    assert workspace.statuses() == {"cube/DirectGLES": "pending"}


def test_a_pass_does_not_go_to_phones_that_never_ran_it(rig, workspace):
    first, second = rig.add_phone(), rig.add_phone()
    workspace.write("build/app.apk", apk_text())
    workspace.table(row(CUBE))

    def use(devices, command, code=0):
        workspace.configure({"DirectGLES": ON_PHONES | {"apk": "build/app.apk", "devices": devices}})
        workspace.swapshot(command, code=code)
        return workspace.summary()["cube", "DirectGLES"]

    assert use([first.serial], "run")["driver"].startswith(f"rig/phone:14/1, {MOBILEGL} ")
    assert use([first.serial, second.serial], "status")["status"] == "pass"
    for devices in ([second.serial], ["not-attached"]):
        assert use(devices, "status", 1)["cause"].startswith("Not run since the set of phones changed.")
    first.unplug()
    assert use("any", "status")["status"] == "pass"
    second.set_props({"ro.build.fingerprint": "rig/phone:15/2"})
    assert use("any", "run")["device"] == second.serial
