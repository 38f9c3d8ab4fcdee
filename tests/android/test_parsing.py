"""What Android prints. The texts here are written after its documented formats, not recorded on a phone."""

from itertools import count
from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from swapshot.android import activity, evidence, facts, layer
from swapshot.android.adb import Reply
from swapshot.records.phones import Phones

APP = "com.example.app"


@pytest.mark.parametrize(
    ("line", "gpu"),
    [
        (
            "GLES: Qualcomm, Adreno (TM) 740, OpenGL ES 3.2 V@0676.0 (GIT@abc, I123, 1670) (Date:1/2/23)",
            "Adreno (TM) 740",
        ),
        ("GLES: Google Inc. (ARM), ANGLE (ARM, Vulkan 1.3, Mali), OpenGL ES 3.2", "ANGLE (ARM, Vulkan 1.3, Mali)"),
        ("GLES: Samsung Electronics Co., Ltd., Samsung Xclipse 920, OpenGL ES 3.2", "Samsung Xclipse 920"),
        ('\t\t"deviceName" : "Adreno (TM) 830",', "Adreno (TM) 830"),
        ("", ""),
    ],
)
def test_the_gpu_is_named_without_its_driver_version(line, gpu):
    assert facts.parse_gpu(line) == gpu


@given(level=st.integers(0, 100), tenths=st.integers(-100, 700), status=st.integers(0, 6), noise=st.text())
def test_a_phone_rests_exactly_when_it_is_flat_or_hot(level, tenths, status, noise):
    text = f"{noise}\n  level: {2 * level}\r\n  scale: 200\n  temperature: {tenths}\nThermal Status: {status}\n"
    assert bool(facts.parse_condition(text).needs_rest(Phones())) == (level < 15 or tenths > 420 or status >= 3)


@pytest.mark.parametrize(
    "text",
    [
        "Can't find service: battery",
        "  present: false\n  level: 0\n  scale: 0",
        "  (UPDATES STOPPED -- use 'reset' to restart)\n  level: 1\n  temperature: 600",
    ],
)
def test_a_phone_that_tells_nothing_is_not_waited_for(text):
    assert not facts.parse_condition(text).needs_rest(Phones())


def answering(*texts):
    """In place of a phone."""
    replies = (Reply(0, text, "") for text in texts)
    return SimpleNamespace(ask=lambda *_: next(replies))


def test_odd_output_is_taken_as_unknown():
    assert facts.free_bytes(answering("3000000 4096")) == 3000000 * 4096
    assert facts.free_bytes(answering("3000000 ?")) is None
    assert not facts.asleep(answering("mWakefulness=1"))


@pytest.mark.parametrize(
    ("polls", "timeout", "ending"),
    [
        (["7.", "7 8.", ".", "7.{}"], 600, "finished"),  # a fork, and one miss
        (["7.", ".", ".", ".", ".{}"], 600, "finished"),
        (["7.", ".", ".", ".", "7.", ".", ".", ".", "7.{}"], 600, "finished"),
        (["7.", ".", ".", ".", "."], 600, "died"),
        (["7.{", ".{", ".{", ".{", ".{"], 600, "died"),
        (["7.{"] * 5, 600, "finished"),
        (["7.", ".", "9.{}"], 600, "died"),  # Android started it again
        (["7.", ".", ".", "7."], 2, "timed-out"),  # a miss at the deadline is no death either
    ],
)
def test_only_the_first_process_may_deliver_the_result(monkeypatch, polls, timeout, ending):
    one_poll_a_second = SimpleNamespace(monotonic=count().__next__, sleep=lambda _: None)
    monkeypatch.setattr(activity, "time", one_poll_a_second)
    assert activity.watch(answering(*polls), APP, "result.json", timeout) == activity.AppRun(ending=ending, pids={7})


@pytest.mark.parametrize(
    ("dump", "hidden"),
    [
        (f"Queries:\n  forceQueryable:\n    [android,{APP}]", False),
        (f"Queries:\r\n  forceQueryable:\r\n    {APP}2\r\n  queries via intent:\r\n    {APP}:", True),
        ("Queries:\n  DISABLED", False),
    ],
)
def test_renderdoc_is_hidden_only_if_a_list_of_visible_apps_lacks_it(dump, hidden):
    renderdoc = layer.RenderDoc(package=APP, version="1.24", loose=False, sdk=30)
    assert layer.is_hidden(answering(dump), renderdoc) == hidden


@given(minor=st.integers(0, 200))
def test_renderdocs_version_is_read_from_its_version_code(minor):
    assert layer.parse_version(f"    versionCode=1{minor} minSdk=21") == f"1.{minor}"


def test_the_log_keeps_the_app_its_crash_and_the_system_server():
    def line(pid, text):
        return f"05-19 13:02:51.077 {pid:5} {pid:5} F {text}"

    ours = [
        line(1000, f"ActivityManager: Start proc 77:{APP}/u0a1 for activity"),
        line(77, "tag: from a process that was never seen"),
        line(90, "DEBUG   : *** *** ***"),
        line(90, f"DEBUG   : pid: 77, tid: 78, name: t  >>> {APP} <<<"),
        line(400, f"lowmemorykiller: Kill '{APP}' (77), uid 10200"),
        line(1000, "libc    : Fatal signal 6 (SIGABRT), code -1 in tid 1 (b), pid 1000 (system_server)"),
    ]
    theirs = [
        line(91, f"DEBUG   : pid: 5, tid: 5, name: t  >>> {APP}.other <<<"),
        line(400, f"lowmemorykiller: Kill '{APP}2' (5), uid 10201"),
        line(5, "libc    : Fatal signal 11 (SIGSEGV), code 1 in tid 5 (t), pid 5 (other)"),
        "--------- beginning of crash",
    ]
    log = theirs + ours
    assert list(evidence.concerning(log, APP, set(evidence.writers_for(log, APP)))) == ours
    assert (evidence.system_crash(theirs), evidence.system_crash(log)) == ("", ours[-1])


@pytest.mark.parametrize(
    ("lines", "record", "death"),
    [
        (["E AndroidRuntime: FATAL EXCEPTION: main"], "", "crashed"),
        ([], "reason=5 (APP CRASH(NATIVE)) status=11", "crashed"),
        ([], "reason=3 (LOW_MEMORY)", "was killed for lack of memory"),
        ([], "reason=2 (SIGNALED) status=9", "was killed (SIGNALED)"),
        ([], "reason=1 (EXIT_SELF)", "ended without a result"),
        (["F libc: Fatal signal 6 (SIGABRT) pid 1 (system_server)"], "", "ended without a result"),
    ],
)
def test_deaths_are_told_apart(lines, record, death):
    assert evidence.how_it_died(lines, record, APP) == death
