"""Sharing phones, and what they tell before a run."""

import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from swapshot.android import lease, marks, readiness
from swapshot.android.adb import Phone
from swapshot.android.journal import Journal
from swapshot.android.lease import identity, on_a_phone
from swapshot.plan import pools
from swapshot.records.errors import UsageError
from swapshot.records.phones import Phones
from swapshot.replayers.mobilegl import adapter as mobilegl
from tests.support.phone_jobs import backend, replay
from tests.support.rig.phone import MOBILEGL, apk_text, renderdoc_apk
from tests.support.rig.rig import PORT
from tests.support.waiting import wait_until

pytestmark = pytest.mark.android


def survey(**settings):
    return pools.survey(Phones(**settings), mobilegl)


def swapshot(*arguments, cwd):
    argv = [Path(sys.executable).with_name("swapshot"), *arguments]
    done = subprocess.run(argv, cwd=cwd, capture_output=True, text=True)
    assert not done.stderr
    return done.returncode, done.stdout


def test_a_survey_knows_the_builds_and_changes_nothing(rig, monkeypatch):
    assert "No phone is attached" in survey().unknown_build
    assert survey(apk="app.apk", apk_sha256="abc") == pools.Pool(builds={"apk": "abc"})

    first, second, bare = rig.add_phone(), rig.add_phone(), rig.add_phone(apps=[], gpu="Another GPU")
    rig.add_unauthorized()
    before = first.state()
    pool = survey()
    assert (set(pool.serials), pool.unknown_build) == ({first.serial, second.serial}, "")
    assert (pool.builds["gpu"], pool.builds[f"os:{first.serial}"]) == ("Rig GPU", "rig/phone:14/1")
    assert first.state() == before
    assert first.files("data/local/tmp") == []
    assert f"{MOBILEGL} is not installed" in survey(serials=(bare.serial,)).unknown_build

    with pytest.raises(UsageError, match=f"different GPUs: .*Another GPU on {bare.serial}"):
        survey(apk="app.apk")

    second.install(apk_text(version=2))
    assert "different builds" in survey().unknown_build
    first.unplug()
    assert survey().builds["apk"] != pool.builds["apk"]

    monkeypatch.setenv("ANDROID_ADB_SERVER_PORT", "9")
    assert "does not answer" in survey().unknown_build
    assert survey(adb_server=f"localhost:{PORT}").serials == (second.serial,)


def test_one_phone_under_two_serials_is_leased_once_and_a_busy_one_is_not_restored(rig):
    by_usb, by_wifi, other = rig.add_phone(), rig.add_phone(), rig.add_phone()
    by_wifi.set_props({"ro.serialno": by_usb.path("rig/props/ro.serialno").read_text()})
    assert len(survey().serials) == 2

    def hold(journal):
        journal.set_settings({"ours": "1"})
        pools.restore(Phones())
        assert by_usb.path("rig/settings/ours").exists()
        return on_a_phone(Phones(serials=(by_wifi.serial, other.serial)), lambda second: second.phone.serial, print)

    assert on_a_phone(Phones(serials=(by_usb.serial,)), hold, print) == other.serial
    assert not by_usb.path("rig/settings/ours").exists()


def test_a_replay_leaves_a_phone_to_its_validation_if_it_can(rig):
    first, second = (rig.add_phone().serial for _ in range(2))
    marks.expect_validation(first)
    assert on_a_phone(Phones(serials=(first, second)), lambda journal: journal.phone.serial, print) == second
    assert on_a_phone(Phones(serials=(first,)), lambda journal: journal.phone.serial, print) == first


def test_a_job_that_waits_its_turn_outlasts_a_short_drop(phone, monkeypatch):
    seen = []
    states = lease.states
    monkeypatch.setattr(lease, "states", lambda settings: seen.append(found := states(settings)) or found)
    with ThreadPoolExecutor() as threads:
        with marks.locked(identity(Phone(phone.serial, Phones()))):
            waiting = threads.submit(on_a_phone, Phones(), lambda journal: journal.phone.serial, print)
            wait_until(lambda: seen[3:])
            phone.unplug()
            wait_until(lambda: {} in seen or waiting.done())
            phone.mend()
        assert waiting.result() == phone.serial


def test_a_flat_phone_is_waited_for(phone, tmp_path, monkeypatch):
    monkeypatch.setattr(readiness, "_REST_POLL_SECONDS", 0.2)
    phone.set_battery(level=3)
    with ThreadPoolExecutor() as threads:
        replaying = threads.submit(replay, tmp_path, backend())
        wait_until(lambda: phone.files(f"rig/private/{MOBILEGL}")[1:])  # its folders are made just before the wait
        time.sleep(1)
        assert not phone.launches()
        phone.set_battery(level=50)
        assert replaying.result().output.warnings == ()


@pytest.mark.renderdoc
def test_devices_tells_what_is_wrong_and_restores(rig, tmp_path):
    good, bad = rig.add_phone(), rig.add_phone(apps=[apk_text(debuggable=False), renderdoc_apk(141)])
    bad.set_battery(celsius=47)
    bad.set_dumpsys("power", "mWakefulness=Dozing")
    unauthorized = rig.add_unauthorized()
    before = good.state()
    left = Journal(Phone(good.serial, Phones()))
    left.set_properties({"debug.left": "behind"})
    left.set_settings({"gpu_debug_app": MOBILEGL})

    code, output = swapshot("devices", cwd=tmp_path)
    assert code == 0
    for text in (
        "Rig Phone, Rig GPU, API 34",
        "still has to restore the property debug.left",
        "swapshot devices --restore",
        "too hot (47 °C",
        "screen is off",
        "RenderDoc 1.41 and this machine has 1.24",
        "Install a debuggable build",
        f"Phone {unauthorized} is unauthorized",
    ):
        assert text in output

    with marks.locked(identity(left.phone)):
        assert "a running job is using it" in swapshot("devices", "--restore", cwd=tmp_path)[1]

    good.misbehave("refuse-settings")
    code, output = swapshot("devices", "--restore", cwd=tmp_path)
    assert (code, "could not restore the setting gpu_debug_app" in output) == (1, True)
    assert good.shell("getprop debug.left") == ""

    good.behave()
    (tmp_path / "config").mkdir()
    backends = f"DirectGLES: &same {{replayer: mobilegl, devices: ['{good.serial}']}}, DirectVulkan: *same"
    (tmp_path / "config/config.yaml").write_text(f"backends: {{{backends}}}")
    code, output = swapshot("devices", "--restore", cwd=tmp_path)
    assert (code, output.count("Rig Phone")) == (0, 1)
    assert f"{good.serial} for DirectGLES, DirectVulkan" in output
    assert good.state() == before
