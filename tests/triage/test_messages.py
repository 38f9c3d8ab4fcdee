"""Messages that name their cause, and how they are weighed against each other."""

import json

import pytest

from swapshot.records.errors import UsageError
from swapshot.triage.explain import explain, explain_failure
from tests.support.logs import APP, EXPECTED, SAMPLES, kill, logcat

FINISHED = "Rendered 12 frames in 0.3 secs, average of 40 fps"
SHADER = "7402: warning: compilation failed"
GFXRECON = "API call vkQueueSubmit returned error value {} that does not match the result from the capture file: {}."
STOPS = "  Replay cannot continue."

MESSAGES = {
    ("egl-config-rejected", "config"): ["glws_egl.cpp,380: No suitable EGL configuration found"],
    ("offscreen-zero-size", "config"): ["[c5,f0] The pat file requires MSAA = -1. However, the GPU"],
    ("trace-damaged", "trace"): [
        "error: unknown event 117",
        "in_file_mt.cpp,92: Error: a.pat seems to be an invalid trace file!",
        "in_file_mt.cpp,130: Failed to read first chunk!",
        "[c90,f1] funcId 5121 is out of range (833 max)!",
        "error: unsupported trace format version 19283",
    ],
    ("replayer-too-old", "replayer"): [
        "error: unsupported trace format version 7",
        "Unsupported file format version: 5",
        "[c0,f0] Required replayer version is r6p0, your version is r5p2",
    ],
    ("trace-unreadable", "config"): [
        "error: failed to open my traces/é.trace",
        "11:25:45.944520: in_file_mt.cpp,71: Failed to open /sdcard/game: Permission denied",
        "Permission to access file: /sdcard/a.pat is denied",
    ],
    ("shader-build-failed", "trace"): ["15: warning: link failed", "retrace.cpp,88: Error in linking program 3:"],
    ("context-unavailable", "config"): [
        "error: context mismatch: expected OpenGL 4.5 core, but got OpenGL 3.3 core",
        "error: xlib: GLXBadFBConfig",
        "[c4,f0] Failed to create GLES (3) context",
    ],
    ("feature-missing", "config"): [
        "error: unavailable function glBufferStorageEXT",
        "[c1,f0] Mandatory extension GL_EXT_foo not supported!",
        "RDOC 020144: [14:08:20] gl_driver.cpp( 412) - Error   - Function glFoo not available on replay.",
    ],
    ("library-missing", "config"): [
        "eglretrace: error while loading shared libraries: libproc2.so.1: cannot open shared object file",
        "eglretrace: symbol lookup error: /opt/layer/liblayer.so: undefined symbol: gone",
        "apitrace: /lib/x86_64-linux-gnu/libc.so.6: version `GLIBC_2.38' not found (required by /opt/bin/apitrace)",
    ],
    ("no-display", "config"): ["error: unable to open display :7", "[c0,f0] Unable to initialize EGL display"],
    ("layer-crash", "layer"): ["[12:00:01] [Android Thread-3/FATAL]: Assertion failed: buffer != nullptr"],
    ("gpu-fault", "driver"): [GFXRECON.format("VK_ERROR_DEVICE_LOST", "VK_SUCCESS") + STOPS, "GPU device lost error"],
    ("surface-lost", "device"): [GFXRECON.format("VK_ERROR_OUT_OF_DATE_KHR", "VK_ERROR_DEVICE_LOST") + STOPS],
    ("angle-surface-lost", "device"): ["EGL surface creation failed: 0x300b", "Internal Vulkan error (-1000000001)"],
    ("out-of-memory", "device"): [
        "error: failed to allocate 4294967296 bytes",
        f"[ 812.100213] lowmemorykiller: Killing '{APP[-15:]}' (4471), adj 0,",
        f"10-19 18:31:23.043   614   614 I lmkd    : Reclaim '{APP}' (15875), uid 10402, oom_score_adj 0, state 2",
    ],
    ("device-unreachable", "device"): ["adb: no devices/emulators found", "error: device unauthorized."],
    ("install-failed", "config"): [
        "adb: failed to install a.apk: Failure [INSTALL_FAILED_NO_MATCHING_ABIS]",
        "adb: error: failed to copy 'a' to '/b': remote couldn't create file: Permission denied",
    ],
    ("install-failed", "device"): [
        "adb: failed to install a.apk: Failure [INSTALL_FAILED_INSUFFICIENT_STORAGE]",
        "adb: error: failed to copy 'a' to '/b': remote write failed: No space left on device",
    ],
    ("capture-attach-failed", "config"): [
        "RDOC 000001: [14:08:20] jdwp.cpp( 12) - Error   - Failed to inject using JDWP"
    ],
    ("crash-without-stack", "unknown"): ["Segmentation fault (core dumped)", "apitrace: warning: caught signal 11"],
    ("unknown", "unknown"): ["[c9,f1] The moon is in the wrong phase", "", "Dear diary,\n#1  buy milk\n#0 sleep"],
}
NOISE = [
    "libEGL warning: failed to open /dev/dri/renderD128: Permission denied",
    "libGL error: failed to open drm device: Permission denied",
    "31: warning: unsupported glXSwapIntervalMESA call",
    "warning: ignoring call to unavailable function glPushDebugGroup",
    "warning: context mismatch: expected OpenGL ES 2.0, but got OpenGL 4.5 with GL_ARB_ES2_compatibility",
    "error: drawable failed to resize: expected 32x32, got 64x48",
    "904: message: major api error 1: GPU device lost error is what this label says",
    "eglproc.cpp,60: Open function glFoo failed",
    GFXRECON.format("VK_ERROR_OUT_OF_DATE_KHR", "VK_SUCCESS"),
]


def verdict(finding):
    return finding.kind, finding.blame


@pytest.mark.parametrize("sample", EXPECTED, ids=lambda sample: sample["file"])
@pytest.mark.parametrize("line_end", [b"\n", b"\r\n", b"\r\r\n"])
def test_samples(sample, line_end, log):
    log.write_bytes(b"\xef\xbb\xbf" + (SAMPLES / sample["file"]).read_bytes().replace(b"\n", line_end))
    finding = explain(log)
    assert verdict(finding) == (sample["kind"], sample["blame"])
    assert sample["evidence"] in finding.evidence
    assert bool(finding.remedy) == (finding.kind != "healthy")


@pytest.mark.parametrize(("expected", "message"), [(key, text) for key, texts in MESSAGES.items() for text in texts])
def test_messages_amid_noise(expected, message, explained):
    assert verdict(explained(*NOISE, message, *NOISE)) == expected


def test_noise_is_healthy_only_if_the_replay_finished(explained):
    assert explained(*NOISE, FINISHED).kind == "healthy"
    assert explained(*NOISE).kind == "unknown"


@pytest.mark.parametrize("name", ["patrace-sanity-check-android.log", "patrace-offscreen-result-file.log"])
def test_both_patrace_errors_get_the_remedy_that_works(name):
    remedy = explain(SAMPLES / name).remedy
    assert "-msaa 0" in remedy
    assert "-noscreen" in remedy


@pytest.mark.parametrize("name", ["replay.log", "results.json"])
@pytest.mark.parametrize("run", sorted((SAMPLES.parent / "patrace" / "runs").iterdir()), ids=lambda run: run.name)
def test_recorded_runs_of_the_real_paretrace(run, name):
    kinds = {"sanity-check": "egl-config-rejected", "offscreen": "offscreen-zero-size", "no-display": "no-display"}
    assert explain(run / name).kind == next((kind for word, kind in kinds.items() if word in run.name), "healthy")


def test_a_cause_beats_its_symptom(explained):
    unreadable = "in_file_mt.cpp,71: Failed to open /sdcard/a.pat: Permission denied"
    assert explained(unreadable, "[c4294967295,f0] Failed EGL sanity check").kind == "trace-unreadable"
    assert explained("Segmentation fault", "Connection lost to remote server").kind == "crash-without-stack"


def test_a_failed_shader_does_not_explain_what_the_replay_met_later(explained, failed):
    assert explained(SHADER, "adb: device offline").kind == "device-unreachable"
    assert failed(SHADER, problem="eglretrace timed out after 900 s.").kind == "replay-timeout"
    assert failed(SHADER, FINISHED).kind == "unknown"
    assert failed(SHADER, problem="eglretrace was killed by SIGABRT.").kind == "shader-build-failed"


def test_a_missing_feature_is_the_fault_of_a_layer_in_use(explained, failed):
    missing = "error: unavailable function glBegin"
    assert failed(missing).blame == "config"
    assert failed(missing, layer=True).blame == "layer"
    assert explained("LIBGL: Initialising gl4es", missing).blame == "layer"


def test_a_lost_surface_is_a_defect_once_the_layer_has_started(failed):
    lost = "ANGLE: VK_ERROR_SURFACE_LOST_KHR"
    assert verdict(failed(lost, package=APP)) == ("angle-surface-lost", "device")
    assert failed(lost, "[12:00:01] [Android main/INFO]: OpenGL ES capabilities:", package=APP).blame == "layer"


def test_only_a_device_is_blamed_for_its_memory(failed):
    assert verdict(failed("error: failed to allocate 99 bytes")) == ("out-of-memory", "config")
    assert verdict(failed(*logcat(kill(APP, 7)), package=APP)) == ("out-of-memory", "device")


@pytest.mark.parametrize(
    ("problem", "kind"),
    [
        ("eglretrace was killed by SIGSEGV.", "crash-without-stack"),
        ("eglretrace timed out after 900 s.", "replay-timeout"),
        ("The app crashed with SIGBUS.", "crash-without-stack"),
        ("eglretrace wrote no snapshot.", "unknown"),
    ],
)
def test_the_runners_sentence_is_the_last_resort(problem, kind, failed, in_tmp):
    for finding in failed(FINISHED, problem=problem), explain_failure(in_tmp / "absent.log", problem):
        assert (finding.kind, finding.blame, finding.evidence) == (kind, "unknown", problem)
        assert finding.remedy


@pytest.mark.parametrize(
    ("result", "kind"),
    [
        (None, "healthy"),
        ({"result": [{"frames": 4}]}, "healthy"),
        ({"error": ["TRACE_ERROR_GENERIC"], "error_description": ["[c1,f0] Unable to open display "]}, "no-display"),
        ({"error": ["TRACE_ERROR_GENERIC"]}, "unknown"),
        ({"passed": True, "statusCode": 0, "message": "OK"}, "healthy"),
        ({"passed": False, "statusCode": 0}, "unknown"),
        ({"passed": False, "statusCode": 1, "message": "Unknown backend"}, "bad-argument"),
        ({"passed": False, "statusCode": 3}, "library-missing"),
        ({"passed": False, "statusCode": 5, "message": "retrace failed with status 1"}, "unknown"),
        ({"passed": False, "statusCode": 6, "mismatchPixels": -1}, "golden-unusable"),
        ({"passed": False, "statusCode": 6, "mismatchPixels": 90}, "picture-mismatch"),
        ({"result": []}, "unknown"),
        ({}, "unknown"),
        ([1], "unknown"),
    ],
)
def test_result_files(result, kind, explained):
    assert explained(json.dumps(result, indent=1)).kind == kind


def test_an_unreadable_file_is_named(in_tmp):
    with pytest.raises(UsageError, match=r"absent\.log: No such file"):
        explain(in_tmp / "absent.log")


@pytest.mark.parametrize(
    "line",
    [
        "Bus error",
        "zsh: segmentation fault (core dumped)  glretrace a.trace",
        "zsh: abort (core dumped)  paretrace a.pat",
        "Program terminated with signal SIGKILL, Killed.",
        "Command '['glretrace', 'a.trace']' died with <Signals.SIGSEGV: 11>.",
        "apitrace: warning: caught exception 0xc0000005",
    ],
)
def test_deaths_as_shells_and_runners_tell_them(line, explained):
    finding = explained(line)
    assert (finding.kind, finding.blame, finding.evidence) == ("crash-without-stack", "unknown", line)


def test_a_timeout_that_is_only_set_is_no_death(explained):
    assert explained("timeout: 900").kind == "unknown"


def test_a_stall_counts_only_if_the_replay_did_not_get_over_it(explained):
    stall, end = "ANR in com.arm.pa.paretrace", "Frame cnt = 3, FPS = 1"
    assert explained(stall, end).kind == "healthy"
    assert explained(end, stall).kind == "crash-without-stack"
    assert explained("Segmentation fault", end).kind == "crash-without-stack"


def test_an_app_that_cannot_queue_its_buffer_has_lost_its_surface(explained):
    assert (
        explained("E/Surface (   81): queueBuffer: error queuing buffer to SurfaceTexture, -19").kind == "surface-lost"
    )


def test_a_runners_timeout_is_no_crash(explained):
    assert verdict(explained("Timeout: no result after 600 seconds")) == ("replay-timeout", "unknown")
