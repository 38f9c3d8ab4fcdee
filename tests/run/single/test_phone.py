"""Captures on rig phones, with no workspace unless a test makes one."""

import socket

import pytest

from swapshot.host.processes import child
from swapshot.records.files import sha256_of
from swapshot.renderdoc.options import capture_options
from tests.support.phone_jobs import CUBE, GOLDEN, SWAP
from tests.support.rig.phone import CAPTURES, MOBILEGL, RENDERDOC, TRACES, apk_text
from tests.support.waiting import wait_until
from tests.support.workspace import BIN

pytestmark = pytest.mark.android


def everything_on(phone):
    return phone.state(), phone.files(TRACES), phone.files(CAPTURES)


@pytest.mark.renderdoc
def test_gles_on_the_chosen_phone_with_a_renamed_app(capture, rig, phone):
    chosen = rig.add_phone()
    chosen.install(apk_text("org.other", "org.other.Main"))
    chosen.path(TRACES).mkdir(parents=True)
    chosen.path(f"{TRACES}/cached.trace").write_text("of some workspace")
    chosen.misbehave("ui-swaps", "-1 -1")
    before = everything_on(chosen)

    assert capture("DirectGLES") == 1
    assert (capture.manifest["kind"], capture.manifest["targetSwap"]) == ("device-ambiguous", SWAP)

    app = ["--package", "org.other", "--activity", "org.other.Main", "--action", "org.other.GO"]
    flags = ["--serial", chosen.serial, "--golden", GOLDEN, "--width", 320, "--target-ident", 38920]
    assert capture("DirectGLES", *app, *flags) == 0, capture.err

    manifest, (plain, launch) = capture.manifest, chosen.launches()
    assert ["gpu_debug_app" in one["settings"] for one in (plain, launch)] == [False, True]
    assert (manifest["deviceSerial"], manifest["captureFrame"]) == (chosen.serial, SWAP + 2)
    assert (manifest["validation"]["verdict"], manifest["validation"]["api"]) == ("valid", "OpenGLES")
    assert (manifest["score"]["image"], manifest["retraceResult"]["compared"]) == ("match", False)
    assert ["adb", "-s", chosen.serial, "push", str(CUBE)] in [command[:5] for command in manifest["commands"]]
    assert (launch["package"], launch["action"]) == ("org.other", "org.other.GO")
    assert [launch["extras"][key][1] for key in ("width", "height", "coherent_as_flush")] == ["320", "480", "true"]
    assert capture.files() == {"f.rdc", "f.rdc.json", "f.rdc.log", "f.rdc.actual.png", "f.rdc.diff.png"}
    assert (everything_on(chosen), phone.launches()) == (before, [])


@pytest.mark.lavapipe
def test_vulkan_is_validated_on_the_phone_and_kept_files_go_with_a_restore(capture, phone):
    before = everything_on(phone)

    assert capture("DirectVulkan", "--keep-device-files") == 0, capture.err

    manifest, checked = capture.manifest, capture.manifest["validation"]
    assert (manifest["captureFrame"], manifest["score"]) == (SWAP, None)
    assert (checked["verdict"], checked["api"], checked["validatedOn"]) == ("valid", "Vulkan", phone.serial)
    assert phone.launches()[0]["props"]["debug.rdoc.RENDERDOC_CAPOPTS"] == capture_options(256)
    assert sha256_of(phone.path(manifest["capture"]["path"])) == sha256_of(capture.rdc)
    assert [sha256_of(trace) for trace in phone.files(TRACES)] == [sha256_of(CUBE)]
    assert len(list(phone.path(f"rig/private/{MOBILEGL}").rglob("result.json"))) == 1
    assert (phone.state()["apps running"], phone.path("rig/settings/gpu_debug_app").exists()) == (set(), False)

    assert capture.swapshot("devices", "--restore") == 0
    assert everything_on(phone) == before


@pytest.mark.lavapipe
def test_kept_state_outlasts_the_validation_and_goes_with_the_next_capture(capture, phone):
    before = everything_on(phone)
    flags = ["--keep-device-state", "--no-setup-renderdoc", "--soft-memory-limit", 64]

    assert capture("DirectVulkan", *flags) == 0, capture.err

    assert capture.manifest["validation"]["verdict"] == "unverified"
    assert "--no-setup-renderdoc" in capture.manifest["validation"]["note"]
    assert RENDERDOC not in [launch["package"] for launch in phone.launches()]
    assert phone.path("rig/props/debug.rdoc.RENDERDOC_CAPOPTS").read_text() == capture_options(64)
    assert (phone.state()["apps running"], phone.files(TRACES), phone.files(CAPTURES)) == ({MOBILEGL}, [], [])

    phone.misbehave("crash")
    assert capture("DirectGLES", "--overwrite") == 1
    manifest = capture.manifest
    assert (manifest["success"], manifest["deviceSerial"], manifest["captureFrame"]) == (False, phone.serial, SWAP)
    assert "The app crashed" in manifest["error"]
    assert any("am start" in line for line in manifest["commandLines"])
    assert capture.files() == {"f.rdc.json", "f.rdc.log"}
    assert everything_on(phone) == before


@pytest.mark.renderdoc
def test_renderdoc_is_awaited_at_the_given_ident_and_the_picture_is_still_scored(capture, phone):
    phone.misbehave("ignore-layers")
    assert capture("DirectGLES", "--target-ident", 38925, "--connect-timeout", 0.1, "--golden", GOLDEN) == 1
    assert "within 0.1 s, at renderdoc_38925" in capture.manifest["error"]
    assert capture.manifest["score"]["image"] == "match"
    assert not capture.rdc.exists()


@pytest.mark.renderdoc
def test_failures_of_a_workspaces_phone_backend_have_manifests(capture, phone):
    capture.configure(lab={"replayer": "mobilegl", "mode": "DirectGLES", "devices": "any", "env": {"A": "1"}})
    before = everything_on(phone)

    assert capture("lab", "--serial", "absent") == 1
    assert (capture.manifest["deviceSerial"], capture.manifest["error"]) == ("absent", "Phone absent is not attached.")

    capture.configure(lab={"replayer": "mobilegl", "mode": "DirectVulkan", "devices": "any", "frame_offset": -1})
    assert capture("lab", "--target-call", 1) == 1
    assert "Swap 0 with the backend's frame_offset -1 is no frame" in capture.manifest["error"]

    capture.configure(lab={"replayer": "mobilegl", "mode": "DirectGLES", "devices": "any", "env": {"A": "1"}})
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        assert capture("lab", "--local-port", port) == 1
    assert f"Port {port} of this machine cannot be used" in capture.manifest["error"]
    assert phone.launches() == []

    phone.misbehave("hang")
    assert capture("lab", "--connect-timeout", 0.1, "--capture-timeout", 0.2) == 1
    assert "timed out after 0.2 s" in capture.manifest["error"]
    assert "raise --capture-timeout" in capture.manifest["remedy"]
    assert phone.launches()[0]["extras"]["mobilegl_env"] == ["--es", "A=1"]
    assert everything_on(phone) == before


@pytest.mark.renderdoc
def test_a_terminated_capture_restores_the_phone(capture, phone):
    before = everything_on(phone)
    phone.misbehave("hang")

    with child([str(BIN / "swapshot"), *capture.arguments("DirectGLES")]) as running:
        wait_until(phone.launches)
        running.terminate()
        assert running.wait() == 130

    assert (capture.manifest["kind"], capture.files()) == ("interrupted", {"f.rdc.json", "f.rdc.log"})
    assert everything_on(phone) == before
