"""A logcat holds every app's troubles, and only ours count."""

import pytest

from tests.support.logs import APP, LAYOUTS, kill, logcat, tombstone

ADRENO = "/vendor/lib64/egl/libGLESv2_adreno.so (!!!0000!9e3f(int, void (*)(int))+388) (BuildId: 0a1b)"
LAYER = "/data/app/x/base.apk!libMobileGL.so (offset 0x4000) (MobileGL::GL::glDrawArrays(unsigned int, int)+20)"
MEMCPY = "/apex/com.android.runtime/lib64/bionic/libc.so (__memcpy+96)"
OTHER = "com.example.weather"
ABANDONED = "[{}/.Main#0] dequeueBuffer: BufferQueue has been abandoned"
OURS = (100, "paretrace64", "glws_egl.cpp,319: eglInitialize 1.5")
FINISHED = (100, "paretrace64", "retracer.cpp,1801: Frame cnt = 4, FPS = 562.7")


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("package", ["", APP])
def test_our_tombstone_among_others(layout, package, explained):
    ours, others = tombstone(APP, 100, MEMCPY, ADRENO, LAYER), tombstone(OTHER, 300, LAYER, LAYER, LAYER)
    interleaved = [entry for pair in zip(others, ours, strict=True) for entry in pair]
    before = [kill("com.example.mail", 400), (500, "Surface", "queueBuffer: BufferQueue has been abandoned")]
    after = [(600, "BufferQueueProducer", ABANDONED.format(APP))]
    finding = explained(*logcat(*before, *interleaved, *after, layout=layout), package=package)
    assert (finding.kind, finding.module, finding.offset) == ("driver-crash", "libGLESv2_adreno.so", "0x2000")
    assert (finding.entry_call, finding.caller) == ("glDrawArrays", "MobileGL::GL::glDrawArrays")
    assert "also suspect its caller" in finding.remedy


@pytest.mark.parametrize("package", ["", APP])
def test_others_troubles_leave_a_finished_replay_healthy(package, explained):
    troubles = [*tombstone(OTHER, 300, ADRENO), kill(OTHER, 400), (600, "BufferQueueProducer", ABANDONED.format(OTHER))]
    assert explained(*logcat(OURS, *troubles, FINISHED), package=package).kind == "healthy"


def test_a_background_kill_alone_explains_nothing(explained):
    assert explained(*logcat(kill(OTHER, 400, adj=945))).kind == "unknown"
    assert explained(*logcat(kill("com.example.game", 400))).kind == "out-of-memory"


def test_a_package_is_not_its_namesake(explained):
    assert explained(*logcat(kill(APP + "2", 400)), package=APP).kind == "unknown"


def test_the_compositor_may_report_our_lost_window(explained):
    lost = (600, "BufferQueueProducer", ABANDONED.format(APP))
    assert explained(*logcat(OURS, lost), package=APP).kind == "surface-lost"


def test_a_finished_app_may_lose_its_window_and_be_killed(explained):
    teardown = [(100, "BufferQueueProducer", ABANDONED.format(APP)), kill(APP, 100, adj=900)]
    assert explained(*logcat(OURS, FINISHED, *teardown), package=APP).kind == "healthy"


def test_a_process_that_renamed_itself_is_known_by_its_pid(explained):
    entries = [(1, "ActivityManager", f"Start proc 100:{APP}/u0a317"), tombstone("MainThread-UE4", 100)[0]]
    assert explained(*logcat(*entries), package=APP).kind == "crash-without-stack"


def test_the_fall_of_system_server_counts_unless_we_crashed_first(failed):
    system, ours = tombstone("system_server", 900, MEMCPY), tombstone(APP, 100, ADRENO)
    finding = failed(*logcat(OURS, *system), package=APP)
    assert (finding.kind, finding.blame) == ("system-server-crash", "device")
    assert failed(*logcat(*ours, *system), package=APP).kind == "driver-crash"


def test_indented_lines_belong_to_the_message_above(explained):
    def studio(entries):
        return [*logcat(entries[0], entries[1], layout="studio"), *(" " * 100 + text for *_, text in entries[2:])]

    lost = [*logcat((300, "vulkan", "Trouble:"), layout="studio"), " " * 100 + "VK_ERROR_DEVICE_LOST"]
    finding = explained(*lost, *studio(tombstone(OTHER, 300, ADRENO)), *studio(tombstone(APP, 100, LAYER)))
    assert (finding.kind, finding.module) == ("layer-crash", "libMobileGL.so")


def test_a_java_exception_is_quoted(explained):
    texts = ["FATAL EXCEPTION: main", f"Process: {APP}, PID: 100", "java.lang.IllegalStateException: no surface"]
    finding = explained(*logcat(*((100, "AndroidRuntime", text) for text in texts)), package=APP)
    assert (finding.kind, finding.evidence) == ("java-exception", texts[-1])


def test_a_replayer_that_gave_up_is_not_retried_for_losing_its_window(failed):
    entries = [(100, "paretrace64", "[c9,f1] No idea"), (100, "BufferQueueProducer", ABANDONED.format(APP))]
    assert failed(*logcat(*entries), package=APP).blame == "unknown"


def test_a_replayer_with_an_unknown_name_is_known_by_what_it_does(explained):
    other = tombstone(OTHER, 300, ADRENO)
    assert explained(*logcat(*other, *tombstone("org.game", 100, LAYER))).kind == "layer-crash"
    assert explained(*logcat(*other, (100, "stdout", "Rendered 9 frames in 1 secs"))).kind == "healthy"
    assert explained(*logcat(*other), "Rendered 9 frames in 1 secs").kind == "healthy"
    fault = (100, "Adreno-EGL", "EGL_CONTEXT_LOST")
    assert explained(*logcat(*tombstone(OTHER, 300, "/data/app/libweather.so"), fault)).kind == "gpu-fault"


def test_our_line_counts_after_any_number_of_another_apps_like_it(explained):
    theirs, ours = ((pid, "vulkan", "VK_ERROR_DEVICE_LOST") for pid in (300, 100))
    assert explained(*logcat(OURS, *[theirs] * 500, ours)).kind == "gpu-fault"
