"""What phones of some makers and ages do, by Android's source and by public reports. None was seen on a phone."""

import json

import pytest

from swapshot.android import activity, app_ops, apps, facts, layer, readiness
from swapshot.android.adb import Phone
from swapshot.android.inspection import inspect
from swapshot.android.journal import Journal, restore
from swapshot.records.errors import StepError
from swapshot.records.phones import Phones
from tests.support.phone_jobs import backend, replay, shows_the_cube
from tests.support.rig.phone import MOBILEGL, RENDERDOC, apk_text, renderdoc_apk

pytestmark = pytest.mark.android

ASLEEP, LOCKED = "  mWakefulness=Asleep", "    isKeyguardShowing=true"
MANAGE, READ = "MANAGE_EXTERNAL_STORAGE", "READ_EXTERNAL_STORAGE"


def journal_of(phone, **settings):
    return Journal(Phone(phone.serial, Phones(**settings)))


def failure_of(work, *arguments):
    with pytest.raises(StepError) as raised:
        work(*arguments)
    return raised.value.failure


def complaints():
    remarks = (remark for _, remark in inspect(Phones(package=MOBILEGL), "1.24"))
    return " ".join(f"{remark.finding} {remark.remedy}" for remark in remarks if remark.level != "ok")


def renderdoc_on(journal):
    return layer.find(journal.phone, facts.system(journal.phone))


def test_an_app_for_an_old_android_is_installed_on_old_and_new_phones(phone, tmp_path):
    apk = tmp_path / "app.apk"
    for sdk in (33, 34, 35):
        phone.set_props({"ro.build.version.sdk": str(sdk)})
        apk.write_text(apk_text(version=sdk, target_sdk=22))
        apps.provide(journal_of(phone, apk=str(apk)), MOBILEGL)
        assert phone.path(f"data/app/{MOBILEGL}/base.apk").read_text() == apk.read_text()


def test_a_phone_that_asks_before_it_installs_is_woken_and_its_switch_is_named(phone, tmp_path):
    (apk := tmp_path / "app.apk").write_text(apk_text(version=2))
    journal = journal_of(phone, apk=str(apk))
    phone.set_dumpsys("power", ASLEEP)
    phone.misbehave("refuse-install")
    before = phone.state()
    finding = failure_of(apps.provide, journal, MOBILEGL).finding
    assert ("Install via USB" in finding.remedy, finding.blame) == (True, "device")
    restore(journal.phone)
    assert phone.state() == before

    phone.behave()
    phone.misbehave("confirm-install")
    apps.provide(journal, MOBILEGL)


def test_a_refused_setting_names_the_switch_of_each_maker(phone):
    phone.misbehave("refuse-settings")
    remedy = failure_of(journal_of(phone).set_settings, {"gpu_debug_app": MOBILEGL}).finding.remedy
    assert "Security settings" in remedy
    assert "Disable permission monitoring" in remedy


def test_a_samsung_that_dozes_is_woken_and_put_back(phone):
    phone.misbehave("samsung-power")
    phone.set_dumpsys("power", ASLEEP)
    before, journal = phone.state(), journal_of(phone)
    assert "screen is off" in complaints()
    readiness.wake(journal)
    assert "getWakefulnessLocked()=Awake" in phone.shell("dumpsys power")
    assert not facts.asleep(journal.phone)
    restore(journal.phone)
    assert phone.state() == before


@pytest.mark.parametrize(("fault", "detail"), [("slow-wake", ""), ("stubborn-keyguard", "2")])
def test_a_keyguard_that_outlasts_the_first_request_goes(phone, fault, detail):
    phone.set_dumpsys("power", ASLEEP)
    phone.set_dumpsys("window", LOCKED)
    phone.misbehave(fault, detail)
    before, journal = phone.state(), journal_of(phone)
    readiness.wake(journal)
    assert not facts.locked_screen(journal.phone)
    restore(journal.phone)
    assert phone.state() == before


def test_a_phone_that_always_reports_a_keyguard_still_replays(phone, tmp_path):
    phone.set_dumpsys("window", LOCKED)
    phone.misbehave("stubborn-keyguard", "1000000")
    assert shows_the_cube(replay(tmp_path))


def test_the_advice_on_renderdoc_fits_the_phone(rig):
    phone = rig.add_phone(apps=[apk_text()])

    def advice(sdk, abi):
        phone.set_props({"ro.build.version.sdk": str(sdk), "ro.product.cpu.abi": abi})
        return complaints()

    assert f"install -r -g --force-queryable {RENDERDOC}.apk" in advice(30, "arm64-v8a")
    assert "install -r -g org.renderdoc.renderdoccmd.arm32.apk" in advice(29, "armeabi-v7a")
    assert "/data/local/debug/vulkan" in advice(28, "arm64-v8a")
    assert "no APK for x86_64" in advice(34, "x86_64")


def test_a_renderdoc_that_other_apps_cannot_see_is_reported(rig):
    phone = rig.add_phone(apps=[apk_text()])
    phone.path("data/local/tmp/r.apk").write_text(renderdoc_apk())
    install = "pm install -r -g --force-queryable /data/local/tmp/r.apk"
    phone.shell(install)
    assert "second install" in complaints()
    phone.set_props({"ro.build.version.sdk": "29"})
    assert complaints() == ""
    phone.set_props({"ro.build.version.sdk": "30"})
    phone.shell(install)
    assert complaints() == ""


@pytest.mark.parametrize("operation", [MANAGE, READ])
def test_an_operation_is_allowed_whichever_mode_bars_it_and_both_return(phone, operation):
    for of_uid, of_package in [("deny", "allow"), ("ignore", "deny"), ("allow", "deny"), ("", "ignore")]:
        phone.shell(f"rm -f /rig/private/{RENDERDOC}/*appop-*; appops set {RENDERDOC} {operation} {of_package}")
        if of_uid:
            phone.shell(f"appops set --uid {RENDERDOC} {operation} {of_uid}")
        before, journal = phone.state(), journal_of(phone)
        app_ops.allow(journal, RENDERDOC, (operation,))
        deciding = phone.shell(f"appops get {RENDERDOC} {operation}").removeprefix("No operations.\n").splitlines()[0]
        assert ": allow" in deciding
        phone.misbehave("other-user", "10")  # who may be in front by the time a killed run is undone
        assert restore(journal.phone) == []
        phone.behave()
        assert phone.state() == before


def test_a_mode_that_was_refused_or_whose_app_is_gone_needs_no_undoing(phone):
    journal = journal_of(phone)
    phone.shell(f"appops set --uid {RENDERDOC} {MANAGE} deny")
    phone.misbehave("refuse-appops")
    app_ops.allow(journal, RENDERDOC, (MANAGE,))
    assert restore(journal.phone) == []
    phone.behave()
    app_ops.allow(journal, RENDERDOC, (MANAGE,))
    phone.path(f"data/app/{RENDERDOC}/base.apk").unlink()
    assert restore(journal.phone) == []


def test_an_exception_of_am_is_told_with_its_cause_and_without_its_stack(phone, tmp_path):
    phone.misbehave("not-exported")
    cause = failure_of(replay, tmp_path).cause
    assert cause.endswith("not exported from uid 10200")


@pytest.mark.renderdoc
@pytest.mark.parametrize("theirs", [(), ("notes.txt", "RenderDoc/old.rdc")])
def test_what_renderdocs_server_writes_is_removed(phone, theirs):
    files = phone.path(f"sdcard/Android/media/{RENDERDOC}/files")
    for name in theirs:
        (files / name).parent.mkdir(parents=True, exist_ok=True)
        (files / name).write_text("the user's")
    phone.shell(f"appops set --uid {RENDERDOC} {MANAGE} deny")
    before, journal = phone.state(), journal_of(phone)
    layer.start_server(journal, renderdoc_on(journal))
    assert (files / "renderdoc.conf").exists()
    assert restore(journal.phone) == []
    assert phone.state() == before
    assert phone.launches()[0]["may_manage_files"]


def test_a_phone_with_another_user_in_front_is_refused_untouched(phone, tmp_path):
    phone.misbehave("other-user", "10")
    (apk := tmp_path / "app.apk").write_text(apk_text(version=2))
    before = phone.state()
    assert "user 10" in failure_of(replay, tmp_path, backend(apk=str(apk))).cause
    assert "user 10" in complaints()
    assert phone.state() == before


def test_a_phone_that_does_not_name_its_user_is_used(phone, tmp_path):
    phone.misbehave("no-current-user")
    assert complaints() == ""
    assert shows_the_cube(replay(tmp_path))


def test_the_users_own_layer_in_the_app_is_left_alone_before_android_12(phone):
    phone.set_props({"ro.build.version.sdk": "30"})
    phone.shell(f"mkdir -p /data/local/debug/vulkan && echo loose >/data/local/debug/vulkan/{layer.LIBRARY}")
    phone.path(f"rig/private/{MOBILEGL}/{layer.LIBRARY}").write_text("the user's")
    before, journal = phone.state(), journal_of(phone)
    layer.enable(journal, renderdoc_on(journal), MOBILEGL, f"/data/user/0/{MOBILEGL}", "gl", "")
    restore(journal.phone)
    assert phone.state() == before


@pytest.mark.parametrize("lacking", ["pwd", "true"])
def test_no_builtin_of_the_shell_is_needed_as_a_program(phone, tmp_path, lacking):
    phone.misbehave("no-program", lacking)
    before = phone.state()
    assert shows_the_cube(replay(tmp_path))
    assert phone.state() == before


def test_a_journal_of_release_0_1_is_undone(phone):
    before = phone.state()
    folder = f"/data/user/0/{MOBILEGL}/swapshot-1"
    phone.shell(f"run-as {MOBILEGL} mkdir {folder}; appops set {RENDERDOC} {MANAGE} allow")
    scripts = [
        ('! run-as "$1" true || run-as "$1" rm -rf "$2"', MOBILEGL, folder),
        ('! appops get "$1" "$2" | grep -q "^$2: allow" || appops set "$1" "$2" "$3"', RENDERDOC, MANAGE, "default"),
    ]
    entries = ({"what": "undo", "argv": ["sh", "-c", text, "sh", *words]} for text, *words in scripts)
    phone.path("data/local/tmp/swapshot").mkdir()
    phone.path("data/local/tmp/swapshot/journal").write_text("".join(f"\n{json.dumps(entry)}" for entry in entries))
    assert restore(journal_of(phone).phone) == []
    assert phone.state() == before


def test_an_app_that_pidof_misses_for_a_while_is_not_dead(phone, tmp_path):
    phone.misbehave("blind-pidof", "2")
    phone.misbehave("slow", "3")
    assert shows_the_cube(replay(tmp_path))


def test_a_result_counts_while_pidof_misses_the_app(phone, tmp_path, monkeypatch):
    monkeypatch.setattr(activity, "_GONE_SECONDS", 100)
    phone.misbehave("blind-pidof", "1000")
    phone.misbehave("slow", "1")
    assert shows_the_cube(replay(tmp_path))
