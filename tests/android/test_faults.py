"""Each fault ends with the right cause, never with a false pass, and leaves the phone as it was."""

import os

import pytest

from swapshot.android import activity, readiness, storage
from swapshot.android.adb import Phone
from swapshot.android.lease import on_a_phone
from swapshot.android.marks import set_aside, why_aside
from swapshot.plan import pools
from swapshot.records.errors import StepError
from swapshot.records.files import sha256_of
from swapshot.records.phones import Phones
from tests.support.phone_jobs import CUBE, SWAP, backend, replay, shows_the_cube
from tests.support.rig.phone import CAPTURES, MOBILEGL, TRACES, apk_text

pytestmark = pytest.mark.android

PUSH, REPLAY = "SEND", "pidof"  # texts that first cross the link at those stages
STALL_SECONDS = 4


def failure_of(*arguments, **fields):
    with pytest.raises(StepError) as raised:
        replay(*arguments, **fields)
    return raised.value.failure


@pytest.mark.parametrize(
    ("fault", "cause", "kind"),
    [
        ("crash", "The app crashed with SIGSEGV.", "layer-crash"),
        ("die-unseen", "The app crashed with SIGSEGV.", "layer-crash"),
        ("low-memory", "The app was killed for lack of memory.", "out-of-memory"),
        ("hang", "The app timed out after 1 s.", None),
        ("half-result", "MobileGL left a half-written result.json.", None),
        ("stale-result", "MobileGL's result.json is of another replay: it has targetCall 317.", None),
        ("no-picture", "MobileGL reported status 0, but wrote no picture.", None),
        ("surface-lost-late", "MobileGL failed to replay (status 5): retrace failed with status 1", None),
    ],
)
def test_a_fault_of_the_app_is_named_and_not_retried(phone, tmp_path, monkeypatch, fault, cause, kind):
    monkeypatch.setattr(activity, "_START_SECONDS", 0)
    monkeypatch.setattr(activity, "_GONE_SECONDS", 0.2)
    if fault == "half-result":
        monkeypatch.setattr(activity, "_CUT_RESULT_SECONDS", 0.2)
    # What an earlier replay left, where the app writes by default and where swapshot reads.
    for folder in (phone.path(f"rig/private/{MOBILEGL}/files/trace-replay"), tmp_path / "replay"):
        folder.mkdir()
        (folder / "result.json").write_text('{"passed": true, "statusCode": 0}')
        (folder / "actual.png").write_text("an old picture")
    phone.misbehave(fault)
    before = phone.state()

    failure = failure_of(tmp_path, timeout=1 if fault == "hang" else 120)

    assert (failure.cause, failure.device) == (cause, phone.serial)
    assert kind in (None, failure.finding.kind)
    assert any("am start" in command for command in failure.commands)
    assert len(phone.launches()) == 1
    assert not why_aside(phone.serial)
    assert phone.state() == before


@pytest.mark.renderdoc
def test_a_crash_under_renderdoc_says_so_and_the_plain_replay_is_spared(phone, tmp_path):
    phone.misbehave("crash-under-renderdoc")
    before = phone.state()
    failure = failure_of(tmp_path, capture_frame=SWAP)
    assert failure.cause == "The replay under RenderDoc failed: The app crashed with SIGSEGV."
    assert failure.finding.blame == "replayer"
    assert shows_the_cube(replay(tmp_path))
    assert ["gpu_debug_app" in launch["settings"] for launch in phone.launches()] == [True, False]
    assert phone.state() == before


@pytest.mark.renderdoc
@pytest.mark.parametrize(("fault", "key"), [("refuse-settings", ""), ("ignore-settings", "gpu_debug_layer_app")])
def test_a_refused_setting_costs_the_capture_and_not_the_picture(phone, tmp_path, fault, key):
    phone.misbehave(fault, key)
    before = phone.state()
    failure = failure_of(tmp_path, capture_frame=SWAP)
    assert shows_the_cube(replay(tmp_path))
    assert f"refused to change the setting {key or 'gpu_debug_app'}" in failure.cause
    assert "Security settings" in failure.finding.remedy
    assert phone.state() == before
    assert not phone.path("data/local/tmp/swapshot/journal").exists()


@pytest.mark.renderdoc
@pytest.mark.parametrize("how", ["cut", "stall"])
@pytest.mark.parametrize("stage", [PUSH, REPLAY])
def test_a_broken_link_is_an_error_and_the_next_run_restores_the_phone(phone, tmp_path, how, stage):
    before = phone.state()
    phone.break_link(how, at=stage, after=20_000 if stage == PUSH else 0)
    on = backend(link_timeout=STALL_SECONDS)
    # A phone that has just failed another job gets one attempt, which keeps this test short.
    set_aside(phone.serial, "an earlier fault")

    failure = failure_of(tmp_path, on, capture_frame=SWAP)

    assert ("stopped answering" if how == "stall" else "was lost") in failure.cause
    assert ("the push of cube.trace" in failure.cause) == (stage == PUSH)
    assert (failure.finding.kind, failure.finding.blame) == ("device-unreachable", "device")
    assert phone.state() != before
    assert "not restored yet" in (tmp_path / "replay.log").read_text()
    phone.mend()
    pools.restore(Phones())
    assert phone.state() == before
    assert len(phone.files(TRACES)) == (stage == REPLAY)


@pytest.mark.parametrize("fault", ["cut", "system-server-crash", "surface-lost", "hot"])
def test_a_fault_of_the_phone_is_retried_on_another_and_sets_it_aside(rig, tmp_path, fault):
    bad, good = rig.add_phone(), rig.add_phone()
    before = bad.state()
    if fault == "cut":
        bad.break_link("cut", at=REPLAY)
    elif fault == "hot":
        bad.set_battery(celsius=50)
        before = bad.state()
    else:
        bad.misbehave(fault)
    on = backend(serials=(bad.serial, good.serial), rest_timeout=0.1)

    outcome = replay(tmp_path, on)

    assert shows_the_cube(outcome)
    assert outcome.device == good.serial
    reason = {"cut": "was lost", "hot": "too hot", "surface-lost": "lost its surface"}.get(fault, "server crashed")
    assert reason in why_aside(bad.serial)
    assert any(reason in warning for warning in outcome.output.warnings)
    if fault == "cut":
        bad.mend()
        assert on_a_phone(on.phones, lambda journal: journal.phone.serial, print) == good.serial
        pools.restore(Phones())
    assert bad.state() == before


def test_the_only_phone_gets_three_attempts(phone, tmp_path):
    phone.misbehave("surface-lost")
    assert failure_of(tmp_path).finding.blame == "device"
    assert len(phone.launches()) == 3


@pytest.mark.renderdoc
def test_a_link_that_returns_by_itself_is_waited_for(phone, tmp_path):
    before = phone.state()
    phone.break_link("cut", at=REPLAY, lasting=False)
    outcome = replay(tmp_path, backend(link_timeout=60), capture_frame=SWAP)
    assert shows_the_cube(outcome)
    assert not why_aside(phone.serial)
    assert phone.files(CAPTURES) == [phone.path(outcome.capture.path)]
    assert phone.state() == before


def test_a_full_phone_is_refused_before_the_push_and_during_it(rig, tmp_path):
    phone = rig.add_phone(small={"/data/local/tmp": 2**20})
    failure = failure_of(tmp_path)
    assert (failure.finding.kind, failure.cause) == (
        "device-full",
        f"Phone {phone.serial} has 1 MiB free, and this replay needs 256 MiB.",
    )

    (tmp_path / "big").write_bytes(os.urandom(2 * 2**20))
    with pytest.raises(StepError, match="No space left") as raised:
        Phone(phone.serial, Phones()).push(tmp_path / "big", "/data/local/tmp/big")
    assert raised.value.failure.finding.kind == "device-full"
    assert phone.shell("ls -A /data/local/tmp") == ""


@pytest.mark.renderdoc
def test_a_capture_that_fills_the_phone_is_missing_and_removed(rig, tmp_path):
    phone = rig.add_phone(small={"/sdcard/Android/media": 4096})
    outcome = replay(tmp_path, backend(capture_timeout=1), capture_frame=SWAP)
    assert shows_the_cube(outcome)
    assert outcome.capture.state == "missing"
    assert phone.shell("ls -A /sdcard/Android/media") == ""
    assert phone.files(CAPTURES) == []


@pytest.mark.renderdoc
def test_a_capture_with_no_room_for_its_copy_spares_the_picture(rig, tmp_path, monkeypatch):
    monkeypatch.setattr(storage, "HEADROOM", 0)
    phone = rig.add_phone(small={"/data/local/tmp": CUBE.stat().st_size + 4096})  # a page for the journal
    assert failure_of(tmp_path, capture_frame=SWAP).finding.kind == "device-full"
    assert shows_the_cube(replay(tmp_path))
    assert phone.shell("ls -A /sdcard/Android/media; ls /data/local/tmp/swapshot") == "traces"


def test_a_screen_that_stays_off_is_not_waited_out(phone, tmp_path, monkeypatch):
    monkeypatch.setattr(readiness, "_WAKE_SECONDS", 0)
    phone.set_dumpsys("power", "  mWakefulness=Asleep")
    phone.misbehave("stay-asleep")
    before = phone.state()
    assert failure_of(tmp_path).finding.kind == "screen-locked"
    assert phone.state() == before


def test_what_is_missing_is_said_at_once(rig, tmp_path):
    assert failure_of(tmp_path).cause == "No phone is attached."
    assert failure_of(tmp_path, backend(serials=("a b",))).cause == "Phone a b is not attached."
    assert "127.0.0.1:9 does not answer" in failure_of(tmp_path, backend(adb_server="127.0.0.1:9")).cause
    serial = rig.add_unauthorized()
    failure = failure_of(tmp_path)
    assert failure.cause == f"Phone {serial} is unauthorized."
    assert "allow USB debugging" in failure.finding.remedy


def test_a_phone_that_cannot_run_the_app_says_why_and_another_is_used(rig, tmp_path):
    phone = rig.add_phone(apps=[])
    assert failure_of(tmp_path).cause == f"{MOBILEGL} is not installed on phone {phone.serial}."

    phone.install(apk_text(debuggable=False))
    assert failure_of(tmp_path).finding.kind == "app-not-debuggable"

    apk = tmp_path / "app.apk"
    apk.write_text(apk_text(signature="other"))
    before = phone.state()
    assert "INSTALL_FAILED_UPDATE_INCOMPATIBLE" in failure_of(tmp_path, backend(apk=str(apk))).cause
    assert (
        "changed during the run" in failure_of(tmp_path, backend(apk=str(apk), apk_sha256=sha256_of(apk)[::-1])).cause
    )
    assert phone.state() == before

    phone.install(apk_text())
    assert "Activity class" in failure_of(tmp_path, backend(activity=".Typo")).cause

    phone.install(apk_text(debuggable=False))
    good = rig.add_phone()
    assert replay(tmp_path, backend(serials=(phone.serial, good.serial))).device == good.serial
