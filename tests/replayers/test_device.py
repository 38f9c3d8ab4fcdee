"""Replays that succeed, on rig phones."""

import pytest
from msgspec.structs import replace

from swapshot.android.layer import LIBRARY
from swapshot.records.files import sha256_of
from swapshot.renderdoc.options import capture_options
from swapshot.replayers.protocol import Shot
from tests.support.phone_jobs import CALL, CUBE, SWAP, backend, replay, shows_the_cube
from tests.support.rig.phone import CAPTURES, MOBILEGL, RENDERDOC, TRACES, apk_text
from tests.support.waiting import wait_until

pytestmark = [pytest.mark.android, pytest.mark.renderdoc]

AWKWARD = """it's "a b" $(touch /sdcard/x) `touch /sdcard/y` é\\n"""


def test_a_replay_gets_typed_extras_and_leaves_only_its_trace(phone, tmp_path):
    trace = tmp_path / "it's a $(trace).trace"
    trace.write_bytes(CUBE.read_bytes())
    phone.set_dumpsys("power", "  mWakefulness=Asleep")
    for fault in ("late-start", "slow-result", "status-6"):
        phone.misbehave(fault)
    before = phone.state()
    options = {"coherent_as_flush": "true", "use_pbuffer": "no", "angle_variant": AWKWARD, "mobilegl_env": "B=2;C"}

    outcome = replay(tmp_path, replace(backend(), env={"A": "x y"}), trace=trace, options=options, width=320)

    assert shows_the_cube(outcome)
    assert (outcome.device, outcome.renderer, outcome.capture.state) == (phone.serial, "Rig GPU", "off")
    assert ["has no effect without use_angle" in one for one in outcome.output.warnings] == [True]
    assert outcome.builds == {
        f"os:{phone.serial}": "rig/phone:14/1",
        "gpu": "Rig GPU",
        "apk": sha256_of(phone.path(f"data/app/{MOBILEGL}/base.apk")),
    }
    result = outcome.output.result
    assert (result["statusCode"], result["compared"], result["passed"], result["ssim"]) == (6, False, None, None)
    (launch,) = phone.launches()
    assert launch["action"] == "top.mobilegl.plugin.TRACE_REPLAY"
    assert {key: extra for key, extra in launch["extras"].items() if key not in ("trace_path", "output_dir")} == {
        "backend": ["--es", "DirectGLES"],
        "target_call": ["--el", str(CALL)],
        "width": ["--ei", "320"],
        "coherent_as_flush": ["--ez", "true"],
        "use_pbuffer": ["--ez", "false"],
        "angle_variant": ["--es", AWKWARD],
        "mobilegl_env": ["--es", "A=x y;B=2;C"],
    }
    log = (tmp_path / "replay.log").read_text()
    assert "KEYCODE_WAKEUP" in log
    assert "MobileGLTraceRunner" in log
    assert "OpenGL ES capabilities" in log
    assert "OtherApp" not in log
    assert phone.state() == before
    assert [file.name for file in phone.files(TRACES)] == [f"{sha256_of(CUBE)}.trace"]


def test_gles_and_vulkan_are_captured_and_the_users_own_settings_return(phone, tmp_path):
    phone.set_settings({"gpu_debug_app": AWKWARD, "gpu_debug_layers_gles": "theirs.so", "gpu_debug_layers": "null"})
    phone.set_props({"debug.rdoc.RENDERDOC_CAPOPTS": AWKWARD})
    theirs = phone.path(f"sdcard/Android/media/{MOBILEGL}/files/RenderDoc/ {AWKWARD.replace('/', '')}\n.rdc")
    theirs.parent.mkdir(parents=True)
    theirs.write_text("an earlier capture")
    before = phone.state()

    gles = replay(tmp_path / "gles", capture_frame=SWAP - 1)
    pushed = phone.bytes_received
    vulkan = replay(tmp_path / "vulkan", backend("DirectVulkan"), capture_frame=SWAP - 1)

    assert [(one.capture.api, one.capture.frame) for one in (gles, vulkan)] == [("OpenGLES", 7), ("Vulkan", 7)]
    for outcome in (gles, vulkan):
        assert shows_the_cube(outcome)
        assert outcome.builds[f"renderdoc:{phone.serial}"] == "1.24"
        file = phone.path(outcome.capture.path)
        assert file.read_bytes().startswith(b"RDOC")
        assert (outcome.capture.sha256, outcome.capture.byte_size) == (sha256_of(file), file.stat().st_size)
    assert pushed > CUBE.stat().st_size
    assert not any("push" in command for command in vulkan.commands)
    first, second = phone.launches()
    assert first["settings"]["gpu_debug_layers_gles"] == LIBRARY
    assert first["settings"]["gpu_debug_layer_app"] == RENDERDOC
    assert first["props"]["debug.rdoc.RENDERDOC_CAPOPTS"] == capture_options(0)
    assert "gpu_debug_layers_gles" not in second["settings"]
    assert second["props"]["debug.rdoc.RENDERDOC_CAPOPTS"] == capture_options(256)
    assert phone.state() == before


def test_a_loose_layer_is_copied_into_the_app_and_a_new_capture_replaces_the_last(rig, tmp_path):
    phone = rig.add_phone(apps=[apk_text()])
    phone.set_props({"ro.build.version.sdk": "29"})
    without = replay(tmp_path, capture_frame=SWAP - 1)
    assert phone.launches() == []
    assert without.capture.state == "unsupported"
    assert "adb install" in without.capture.note
    assert without.builds[f"renderdoc:{phone.serial}"] == "absent"

    phone.shell(f"mkdir -p /data/local/debug/vulkan && echo layer >/data/local/debug/vulkan/{LIBRARY}")
    before = phone.state()
    replay(tmp_path, capture_frame=1)
    outcome = replay(tmp_path, backend(copy_trace=True), capture_frame=SWAP - 1)

    assert outcome.capture.frame == SWAP - 1
    assert phone.files(CAPTURES) == [phone.path(outcome.capture.path)]
    launch = phone.launches()[-1]
    assert launch["props"]["debug.gles.layers"] == LIBRARY
    assert launch["extras"]["trace_path"][1].startswith(f"/data/user/0/{MOBILEGL}/")
    assert phone.state() == before


def test_a_frame_that_is_never_presented_is_a_missing_capture(phone, tmp_path):
    before = phone.state()
    on = backend("DirectVulkan", capture_timeout=0.5)
    outcome = replay(tmp_path, on, capture_frame=SWAP, shots=(Shot(CALL, SWAP),))
    assert shows_the_cube(outcome)
    assert outcome.capture.state == "missing"
    assert "never arrived" in outcome.capture.note
    assert phone.state() == before


def test_an_app_that_ignores_the_layer_is_not_waited_for(phone, tmp_path):
    phone.misbehave("ignore-layers")
    outcome = replay(tmp_path, backend(capture_timeout=10_000), capture_frame=SWAP)
    assert outcome.capture.state == "missing"
    assert "did not load RenderDoc's layer" in outcome.capture.note


def test_another_app_under_renderdoc_keeps_its_socket(phone, tmp_path):
    listen = "import socket, time; s = socket.socket(socket.AF_UNIX); s.bind(chr(0) + 'renderdoc_38920'); s.listen()"
    phone.shell(f'setsid /usr/bin/python3 -c "{listen}; time.sleep(600)" </dev/null >/dev/null 2>&1 & sleep 0.2')
    wait_until(lambda: "@renderdoc_38920" in phone.shell("cat /proc/net/unix"))
    assert replay(tmp_path, capture_frame=SWAP - 1).capture.frame == SWAP - 1


def test_a_phone_that_tells_and_allows_little_still_captures(rig, tmp_path):
    x64 = "org.renderdoc.renderdoccmd.x64"
    phone = rig.add_phone(apps=[apk_text(), apk_text(x64, version=124)])
    phone.set_props({"ro.product.cpu.abi": "x86_64"})
    phone.set_dumpsys("SurfaceFlinger", " ------------RE Vulkan (Ganesh)----------")
    phone.set_dumpsys("vkjson", '\t\t\t\t"deviceName" : "Mali-G715",')
    phone.set_dumpsys("power", "  mWakefulness=Asleep")
    phone.path("rig/dumpsys/battery").unlink()
    phone.set_settings({"gpu_debug_app": "theirs"})
    for fault in ("refuse-input", "refuse-listing"):
        phone.misbehave(fault)
    before = phone.state()

    outcome = replay(tmp_path, capture_frame=SWAP - 1)

    assert (outcome.capture.state, outcome.renderer, outcome.output.warnings) == ("captured", "Mali-G715", ())
    assert phone.launches()[0]["settings"]["gpu_debug_layer_app"] == x64
    phone.set_dumpsys("power", "  mWakefulness=Asleep")  # as after the screen's own timeout
    assert phone.state() == before


def test_the_apk_is_installed_only_where_it_differs(rig, tmp_path):
    phone = rig.add_phone(apps=[])
    apk = tmp_path / "my app.apk"

    def installs(version):
        apk.write_text(apk_text("com.example.trace", "com.example.trace.Main", version=version))
        on = backend(
            apk=str(apk), apk_sha256=sha256_of(apk), package="com.example.trace", activity=".Main", action="GO"
        )
        outcome = replay(tmp_path, on)
        assert outcome.builds["apk"] == sha256_of(apk)
        return any("pm install" in command[-1] for command in outcome.commands)

    assert [installs(1), installs(1), installs(2)] == [True, False, True]
    assert phone.launches()[0]["action"] == "GO"
    assert phone.files("data/local/tmp/swapshot") == [phone.path(TRACES)]
