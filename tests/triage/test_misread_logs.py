"""Logs in which the obvious reading is wrong, and crashes in the build under test."""

import csv

import pytest
from msgspec.structs import replace

from swapshot.records.errors import StepError
from swapshot.replayers import policy
from swapshot.triage.explain import explain
from swapshot.triage.own_build import OwnBuild
from tests.support.crashing_gl import build_crashing_gl
from tests.support.demo import CUBE
from tests.support.logs import SAMPLES
from tests.support.replays import LLVMPIPE, request_for

MORE = SAMPLES.with_name("more-logs")
EXPECTED = list(csv.DictReader((MORE / "expected.csv").read_text().splitlines()))
EOF_WARNING = "warning: unexpected end of file while reading trace"


def apitrace_crash(*frames):
    return ["apitrace: warning: caught signal 11", "glretrace+0x2d1000", "/lib/libc.so.6+0x3c04f", *frames]


@pytest.mark.parametrize("sample", EXPECTED, ids=lambda sample: sample["file"])
def test_samples(sample):
    finding = explain(MORE / sample["file"])
    assert (finding.kind, finding.blame) == (sample["kind"], sample["blame"])


@pytest.mark.parametrize(
    ("warning", "kind"), [(EOF_WARNING, "trace-damaged"), ("15: warning: link failed", "shader-build-failed")]
)
def test_what_a_replay_can_survive_excuses_the_replayer_but_no_driver(explained, warning, kind):
    assert explained(warning, *apitrace_crash("/usr/lib/dri/iris_dri.so+0x6a2210")).kind == "driver-crash"
    assert explained(warning, *apitrace_crash("/lib/libc.so.6+0x100", "glretrace+0x4100")).kind == kind


def test_a_cut_trace_is_still_the_cause_of_a_replay_that_ends_early(failed):
    problem = "The trace is cut short: the replayer met the end of the file in the middle of it."
    assert failed(EOF_WARNING, "Rendered 2 frames in 0.1 secs", problem=problem).kind == "trace-damaged"


@pytest.mark.parametrize(
    ("lines", "site"),
    [
        (
            [
                *("# Problematic frame:", "# C  [libc.so.6+0x1a0]  memcpy+0x10", "#"),
                "Native frames: (J=compiled Java code, j=interpreted, Vv=VM code, C=native code)",
                *("C  [libc.so.6+0x1a0]  memcpy+0x10", "C  [libgl4es_114.so+0x8f00]  gl4es_glBufferData+0x44"),
                *("j  org.lwjgl.opengl.GL15.nglBufferData(IJJI)V+0", "Java frames:", "C  [nvoglv64.dll+0x10]"),
            ],
            ("layer", "libgl4es_114.so", "glBufferData"),
        ),
        (
            [
                *("Thread 0:", "0   glretrace   0x0000000100018c00 main + 18", "Thread 1 Crashed:"),
                "0   AMDRadeonX4000GLDriver  0x00007fff2a10 0x7fff2a00 + 16",
                "1   glretrace   0x0000000100231100 retrace_glDrawArrays(trace::Call&) + 210 (glretrace_gl.cpp:9)",
                *("Thread 2:", "0   libMobileGL.dylib  0x00007fff2a10 wait + 1"),
            ],
            ("driver", "AMDRadeonX4000GLDriver", "glDrawArrays"),
        ),
        (
            [
                "Unhandled exception: page fault on read access to 0x00000000 in 32-bit code (0x7a1b2c3d).",
                *("Backtrace:", "=>0 0x7a1b2c3d in radeonsi_dri.so (+0x2c3d) (0x0033f8a8)"),
                "  1 0x004a1200 retrace_glClear+0x2f(call=0x1) [Z:\\glretrace_gl.cpp:90] in glretrace (0x0033f8c8)",
            ],
            ("driver", "radeonsi_dri.so", "glClear"),
        ),
    ],
    ids=["jvm", "macos", "wine"],
)
def test_other_systems_stacks(explained, lines, site):
    finding = explained(*lines)
    assert (finding.blame, finding.module, finding.entry_call) == site


@pytest.mark.parametrize(("top", "caller"), [("convert", "retrace_glClear"), ("glTexImage2D", "gl4es_glTexImage2D")])
def test_a_bare_frame_that_may_be_anyones_is_nobodys(explained, top, caller):
    frames = f"#0  0x00007f3a10451a20 in {top} ()", f"#1  0x00007f3a10470b11 in {caller} ()"
    assert explained("Program received signal SIGSEGV, Segmentation fault.", *frames).blame == "unknown"


@pytest.mark.parametrize("flags", [("-gdwarf-5",), (), ("-s",)], ids=["lines", "names", "stripped"])
def test_a_crash_in_the_backends_own_library_is_the_builds(in_tmp, x_display, flags):
    (in_tmp / "build").mkdir()
    build_crashing_gl("build", "libmine.so.1", "-DNAMELESS", "-O2", *flags)
    env = {"LD_LIBRARY_PATH": "build", "LD_PRELOAD": "libmine.so.1"}
    with pytest.raises(StepError) as error:
        policy.run(request_for(CUBE.path, replace(LLVMPIPE, env=env), call=CUBE.target))
    failure = error.value.failure
    assert (failure.finding.kind, failure.finding.blame) == ("layer-crash", "layer")
    site = failure.cause.partition("in the build under test, at libmine.so.1")[2]
    assert site.startswith("+0x") or not flags  # apitrace 12 prints the name itself, and leaves the offset ambiguous
    assert (" crash" in site, "crashing_gl.c:9)" in site) == (flags != ("-s",), flags == ("-gdwarf-5",))
    assert ("-g" in failure.finding.remedy) == (flags != ("-gdwarf-5",))


def test_the_build_may_be_a_driver_and_the_systems_libraries_are_not_its_own(failed, in_tmp):
    own = OwnBuild((str(in_tmp),), "driver")
    assert failed(*apitrace_crash(f"{in_tmp}/libGL.so.1+0xe2ccc"), own=own).kind == "driver-crash"
    assert failed(*apitrace_crash("/usr/lib/libX11.so.6+0xe2ccc"), own=own).kind == "crash-in-unknown-module"
