import os
import subprocess
from pathlib import Path

import pytest

from swapshot.triage.explain import explain, explain_failure
from tests.support.crashing_gl import build_crashing_gl
from tests.support.logs import APP, SAMPLES, tombstone

CUBE = Path(__file__).parents[2] / "examples" / "traces" / "cube.trace"
GDB_SIGNAL = 'Thread 1 "glretrace" received signal SIGSEGV, Segmentation fault.'


def site(finding):
    return finding.blame, finding.module, finding.entry_call


def run(log, *argv, **env):
    with log.open("wb") as output:
        return subprocess.run(argv, env=os.environ | env, stdout=output, stderr=output, timeout=300).returncode


@pytest.mark.parametrize(
    ("name", "blame"), [("libcrashing_gl.so", "unknown"), ("libGLES_mali.so", "driver"), ("libgl4es.so", "layer")]
)
def test_a_real_crash_names_the_library_and_not_the_signal_handler(name, blame, log, in_tmp, x_display):
    assert run(log, "eglretrace", CUBE, LD_PRELOAD=str(build_crashing_gl(in_tmp, name))) == -11
    finding = explain_failure(log, "eglretrace was killed by SIGSEGV.")
    assert site(finding) == (blame, name, "glClear")
    assert finding.caller.startswith("eglretrace+0x")
    assert finding.facts["call"].isdigit()


def test_a_real_crash_under_gdb_with_all_threads_listed(log, in_tmp, x_display):
    preload = f"set environment LD_PRELOAD {build_crashing_gl(in_tmp)}"
    commands = ["-ex", preload, "-ex", "run", "-ex", "thread apply all backtrace"]
    run(log, "gdb", "-batch", "-nx", *commands, "--args", "eglretrace", CUBE, DEBUGINFOD_URLS="")
    assert site(explain(log)) == ("unknown", "libcrashing_gl.so", "glClear")


def test_real_failures_of_eglretrace(log, in_tmp, x_display):
    (in_tmp / "text.trace").write_text("This is no trace at all.\n" * 9)
    (in_tmp / "cut.trace").write_bytes(CUBE.read_bytes()[:-50])
    for trace, env, kind in [
        (CUBE, {}, "healthy"),
        ("absent.trace", {}, "trace-unreadable"),
        ("text.trace", {}, "trace-damaged"),
        ("cut.trace", {}, "trace-damaged"),
        (CUBE, {"DISPLAY": ""}, "no-display"),
        (CUBE, {"MESA_GLES_VERSION_OVERRIDE": "2.0"}, "context-unavailable"),
    ]:
        run(log, "eglretrace", trace, **env)
        assert explain(log).kind == kind, log.read_text()


def test_codexl_names_are_only_the_nearest_exports(explained):
    driver = r"C:\Windows\System32\amdocl.dll - 0x10200000 - 0x10000000"
    finding = explained(
        "N/A - N/A - N/A - N/A - N/A - N/A - 0xffffffff",
        f"clGetPipeInfo - N/A - N/A - {driver} - 0x10233000",
        f"clGetPipeInfo - N/A - N/A - {driver} - 0x102001d0",
        r"clCreateContext - c:\a - b\wrap.cpp - 303 - c:\codexl\spies\OpenCL.dll - 0x7008 - 0x7000 - 0x7010",
        r"Smoke::init - c:\demo\smoke.cpp - 12 - D:\Demo - Debug\demo.exe - 0x4008 - 0x4000 - 0x4010",
    )
    assert site(finding) == ("driver", "amdocl.dll", "clCreateContext")
    assert (finding.offset, finding.caller) == ("0x233000", "Smoke::init")
    assert "clGetPipeInfo" not in " ".join(finding.stack)


def test_facts_are_reported():
    assert explain(SAMPLES / "codexl-table-nvidia.log").facts == {
        "gpu": "GeForce GTX 1060/PCIe/SSE2",
        "vendor": "NVIDIA Corporation",
        "os": "Win10-64",
    }
    facts = explain(SAMPLES / "tombstone-mali.log").facts
    assert (facts["gpu"], facts["cause"], facts["os"][:13]) == ("Mali-G78", "null pointer dereference", "example/phone")


def test_only_the_first_backtrace_of_a_tombstone_file_crashed(explained):
    crashed = [text for *_, text in tombstone(APP, 100, "/system/lib64/libc.so (abort+164)")[1:]]
    other = ["--- --- --- --- ---", f"pid: 100, tid: 101, name: mali  >>> {APP} <<<", "backtrace:"]
    finding = explained(*crashed, *other, "#00 pc 00001000  /vendor/lib64/egl/libGLES_mali.so")
    assert (finding.kind, finding.blame) == ("crash-without-stack", "unknown")


def test_play_console_numbers_every_frame_alike(explained):
    finding = explained(
        "#00  pc 0x0000000000051b20  /apex/com.android.runtime/lib64/bionic/libc.so (abort+168)",
        "#00  pc 0x00000000000a0000  <anonymous:7b2c000000>",
        "#00  pc 0x0000000000120000  /vendor/lib64/libsecret_gpu.so",
        "#00  pc 0x0000000000010000  /system/lib64/libEGL.so (eglSwapBuffers+40)",
    )
    assert site(finding) == ("driver", "libsecret_gpu.so", "eglSwapBuffers")


@pytest.mark.parametrize(
    ("module", "blame"),
    [
        ("/vendor/lib64/egl/libGLESv2_angle.so", "layer"),
        ("/data/app/x/lib/arm64/libmobileglues.so", "layer"),
        ("/usr/lib/dri/zink_dri.so", "layer"),
        ("/data/app/x/lib/arm64/libVkLayer_GLES_RenderDoc.so", "replayer"),
        ("/vendor/lib64/hw/vulkan.adreno.so", "driver"),
        ("/usr/lib/libgallium-24.2.8.so", "driver"),
        ("/data/app/x/base.apk (offset 0x4000)", "unknown"),
        ("/opt/build/libGLESv2.so.2", "unknown"),
    ],
)
def test_owners(module, blame, explained):
    assert explained("#00 pc 00001000  /vendor/lib64/libc++.so", f"#01 pc 00002000  {module}").blame == blame


def test_apitrace_on_arm_returns_from_its_handler_through_the_vdso(explained):
    finding = explained(
        "12: error: caught an unhandled exception",
        "glretrace+0x2dace0",
        "linux-vdso.so.1: __kernel_rt_sigreturn+0x0",
        "warning: process name not yet set",
        "/usr/lib/dri/panfrost_dri.so+0x131951",
        "glretrace: _ZL20retrace_glDrawArraysRN5trace4CallE+0xcdda6: retrace/glretrace_gl.cpp:8127",
        "/lib/libc.so.6: __libc_start_main+0xf0",
    )
    assert site(finding) == ("driver", "panfrost_dri.so", "glDrawArrays")


def test_gdb_frames_wrap_and_have_no_module_with_debug_information(explained):
    finding = explained(
        "Program terminated with signal SIGABRT, Aborted.",
        "#0  __GI_raise (sig=6) at ../sysdeps/posix/raise.c:26",
        "(gdb) bt",
        "#0  __GI_raise (sig=6) at ../sysdeps/posix/raise.c:26",
        "#1  0x0000555555501000 in signalHandler (sig=11) at lib/os/os_posix.cpp:321",
        "#2  <signal handler called>",
        "#3  0x00007ffff4f0c059 in upload",
        "    (ctx=0x56786158, ptr=0x14 <error: Cannot access memory at address 0x14>,",
        "    count=4) at main/upload.c:212",
        "#4  0x00007ffff4f0d000 in _mesa_BufferData (target=34962) at main/bufferobj.c:90",
        "#5  0x0000555555657e38 in main () at retrace/retrace_main.cpp:1455",
    )
    assert site(finding) == ("driver", "upload.c", "glBufferData")


def test_gl4es_installed_as_libgl(explained):
    frames = [GDB_SIGNAL, "#0  0x00007ffff7a4c1d2 in ConvertShader () from /usr/lib/libGL.so.1"]
    assert explained("LIBGL: Initialising gl4es", *frames).blame == "layer"
    assert (
        explained(*frames, "#1  0x00007ffff7a4d000 in gl4es_glShaderSource () from /usr/lib/libGL.so.1").blame
        == "layer"
    )
    assert explained(*frames).blame == "unknown"


@pytest.mark.parametrize("tail", [" [arm64-v8a]", r" (SourceCode: C:\src\draw.c:810)"])
def test_what_crash_services_append_to_a_frame_is_no_part_of_its_names(tail, explained):
    finding = explained(
        f"#00 pc 0001aeb0 /system/lib64/libc.so{tail}",
        f"#01 pc 0016f724 /vendor/lib64/egl/libGLESv2_adreno.so{tail}",
        f"#02 pc 00001000 /system/lib64/libGLESv2.so (glFlush){tail}",
    )
    assert site(finding) == ("driver", "libGLESv2_adreno.so", "glFlush")


@pytest.mark.parametrize(
    ("frame", "blame", "module"),
    [
        ("in  () at /usr/lib/dri/iris_dri.so", "driver", "iris_dri.so"),
        ("in radv_CmdDraw (count=3) at ../src/amd/vulkan/radv_cmd_buffer.c:17", "driver", "radv_cmd_buffer.c"),
        ("in trace::Parser::close (this=0x8ee860) at /build/common/parser.cpp:110", "replayer", "parser.cpp"),
    ],
)
def test_gdb_frames(frame, blame, module, explained):
    assert site(explained(GDB_SIGNAL, f"#0  0x00007ffff4f0c059 {frame}")) == (blame, module, "")


@pytest.mark.parametrize(("printed", "offset"), [("0x11", "glClear+0x11"), ("0x6677e", "0x6677e")])
def test_apitrace_counts_from_an_exported_symbol_in_a_debug_build_too(printed, offset, explained):
    frame = f"/opt/libMobileGL.so: glClear+{printed}: draw.cpp:8"
    assert explained("12: error: caught an unhandled exception", "/lib/libc.so.6+0x3c04f", frame).offset == offset
