"""Mapping apitrace files, with the real `apitrace dump`."""

import gzip
import os
import subprocess
import zlib
from contextlib import suppress
from pathlib import Path

import cramjam
import pytest
from hypothesis import given
from hypothesis import strategies as st

from swapshot.records.errors import StepError
from swapshot.records.outputs import Target
from swapshot.records.specs import Limits
from swapshot.traces.apitrace import SWAPS
from swapshot.traces.index import calls, summarise
from swapshot.traces.unpack import unpacked
from tests.support.trace_steps import ROOT, mapped, refused, source_of, written
from tests.support.trace_writer import Enum, Pointer, TraceWriter

pytestmark = pytest.mark.usefixtures("in_tmp")

FILE = Path("t.trace")
TRUE = Enum("EGL_TRUE")


def trace_of(*names):
    """Calls 0 and 1 make the context, so the first of `names` is call 2."""
    trace = TraceWriter()
    trace.egl_context()
    for name in names:
        trace.call(name)
    return trace


def three_frames():
    """Draws are calls 3, 6 and 9, swaps 4, 7 and 10, and the last call is 12."""
    return trace_of(*["glUniform1f", "glDrawArrays", "eglSwapBuffers"] * 3, "glFinish", "eglGetError")


def frames_by_apitrace(path):
    argv = ["apitrace", "dump", "--color=never", "--multiline=no", "--calls=*/frame", path]
    lines = subprocess.run(argv, capture_output=True, text=True, check=True).stdout.splitlines()
    return tuple(int(line.split()[0]) for line in lines if line[:1].isdigit())


@pytest.mark.parametrize(
    ("call", "swap", "expected"),
    [
        (None, None, Target(call=10, swap=2, swap_call=10, mapping="last-swap")),
        (4, None, Target(call=4, swap=0, swap_call=4, mapping="exact-swap-call", stop_call=6)),
        (0, None, Target(call=0, swap=0, swap_call=4, mapping="first-swap-after-call", stop_call=6)),
        (5, None, Target(call=5, swap=1, swap_call=7, mapping="first-swap-after-call", stop_call=9)),
        (None, 0, Target(call=4, swap=0, swap_call=4, mapping="explicit", stop_call=6)),
        (3, 1, Target(call=3, swap=1, swap_call=7, mapping="explicit", stop_call=9)),
        (8, 0, Target(call=8, swap=0, swap_call=4, mapping="explicit", stop_call=9)),
        (12, None, Target(call=12, swap=None, swap_call=None, mapping="no-swap")),
    ],
)
def test_targets(call, swap, expected):
    assert mapped(three_frames().write(FILE), call, swap).target == expected


@pytest.mark.parametrize(
    ("call", "swap", "cause"),
    [
        (13, None, "last call is 12"),
        (2**40, 0, "last call is 12"),
        (3, 3, "last swap is 2"),
        (None, 3, "last swap is 2"),
    ],
)
def test_a_target_past_the_end_names_the_end(call, swap, cause):
    with refused("target-past-end", f"t.trace: its {cause}"):
        mapped(three_frames().write(FILE), call, swap)


def test_a_trace_with_no_swap():
    path = trace_of("glDispatchCompute").write(FILE)
    assert mapped(path).target == Target(call=None, swap=None, swap_call=None, mapping="no-swap")
    assert mapped(path, 2).target.call == 2
    with refused("target-past-end", "it has no swap"):
        mapped(path, swap=0)


@given(st.lists(st.sampled_from(["eglSwapBuffers", "glClear", "glDrawBuffers", "glEnd"]), min_size=1), st.data())
def test_a_call_maps_to_the_first_swap_that_is_not_before_it(names, data):
    numbered = list(enumerate(names, 2))
    call = data.draw(st.integers(0, len(names) + 1))
    swaps = [number for number, name in numbered if name == "eglSwapBuffers"]
    target = mapped(trace_of(*names).write(FILE), call).target
    assert target.swap_call == next((swap for swap in swaps if swap >= call), None)
    if target.swap_call:
        assert swaps[target.swap] == target.swap_call
        later = (number for number, name in numbered if number > target.swap_call and name != "glDrawBuffers")
        assert target.stop_call == next(later, None)


def test_swaps_are_the_calls_that_end_a_frame_for_apitrace():
    lookalikes = ["eglSwapInterval", "glXSwapIntervalEXT", "glXCopySubBufferMESA", "eglPostSubBufferNV", "glFlush"]
    path = trace_of(*sorted(SWAPS), *lookalikes).write(FILE)
    assert summarise(path).swaps == frames_by_apitrace(path) == tuple(range(2, 2 + len(SWAPS)))


def test_swaps_with_damage_are_counted_up_to_the_target():
    path = trace_of("eglSwapBuffers", "eglSwapBuffersWithDamageKHR", "eglSwapBuffersWithDamageEXT").write(FILE)
    assert [mapped(path, swap=swap).target.damage_swaps for swap in range(3)] == [0, 1, 2]


def test_text_in_a_string_is_no_call():
    forged = '")\n3 @0 eglSwapBuffers(dpy = 0x1)\r\n4 eglSwapBuffers()\n'
    trace = trace_of()
    trace.call("glShaderSource", string=[forged * 1000])
    trace.call("eglLabelObjectKHR", label=forged)
    swap = trace.call("eglSwapBuffers")
    summary = summarise(trace.write(FILE))
    assert (summary.swaps, summary.calls) == ((swap,), 5)
    assert [call.number for call in calls(FILE)] == [0, 1, 2, 3, 4]


def test_a_swap_that_another_thread_overtakes():
    trace = trace_of()
    trace.egl_context(2, thread=17)
    trace.call("glClear", thread=17)
    target = trace.call("glClear")
    slow = trace.enter("eglSwapBuffers")
    quick = trace.call("eglSwapBuffers", thread=17)
    trace.call("glClear", thread=17)
    trace.leave(slow)
    stop = trace.call("glClear")
    trace.write(FILE)
    # The index and the stop follow the order of the replay.
    found = mapped(FILE, target).target
    assert (found.swap_call, found.swap, found.stop_call) == (slow, 1, stop)
    assert mapped(FILE, quick).target.swap == 0
    assert [call[:2] for call in calls(FILE, slow, quick)] == [(quick, 17), (slow, 0)]


def test_a_bound_framebuffer_belongs_to_its_context():
    trace = trace_of()
    bound = []

    def swap(expected):
        trace.call("eglSwapBuffers")
        bound.append(expected)

    trace.call("glBindFramebuffer", target=Enum("GL_READ_FRAMEBUFFER"), framebuffer=3)
    swap(False)
    trace.call("glBindFramebufferEXT", target=Enum("GL_FRAMEBUFFER"), framebuffer=3)
    swap(True)
    trace.egl_context(2)
    trace.call("glDeleteFramebuffers", n=1, framebuffers=[3])
    swap(False)
    trace.call("eglMakeCurrent", ctx=Pointer(1), returns=Enum("EGL_FALSE", 0))
    swap(False)
    trace.make_current(1)
    trace.call("glDeleteFramebuffers", n=3, framebuffers=[1, 2, 33])
    swap(True)
    trace.call("glDeleteFramebuffers", n=2, framebuffers=[2, 3])
    swap(False)
    trace.write(FILE)
    assert [mapped(FILE, swap=index).target.fbo_bound for index in range(len(bound))] == bound


@pytest.mark.parametrize(
    ("bind", "create", "attribute", "make_current", "expected"),
    [
        (None, "eglCreateContext", "0", "eglMakeCurrent", ("gles", "egl")),
        ("EGL_OPENGL_API", "eglCreateContext", "0", "eglMakeCurrent", ("gl", "egl")),
        (None, "glXCreateNewContext", "0", "glXMakeContextCurrent", ("gl", "glx")),
        (None, "glXCreateContextAttribsARB", "GLX_CONTEXT_ES_PROFILE_BIT_EXT", "glXMakeCurrent", ("gles", "glx")),
        (None, "wglCreateContext", "0", "wglMakeCurrent", ("gl", "wgl")),
        (None, "CGLCreateContext", "0", "CGLSetCurrentContext", ("gl", "cgl")),
    ],
)
def test_api_and_window_system(bind, create, attribute, make_current, expected):
    trace = TraceWriter()
    if bind:
        trace.call("eglBindAPI", api=Enum(bind), returns=TRUE)
    trace.call(create, attributes=[Enum(attribute), 0], returns=Pointer(8))
    trace.call(make_current, surface=Pointer(2), context=Pointer(8), returns=TRUE)
    facts = mapped(trace.write(FILE)).trace
    assert (facts.api, facts.window_system) == expected
    assert (facts.format, facts.size, facts.sha256) == ("apitrace", FILE.stat().st_size, source_of(FILE).sha256)


@pytest.mark.parametrize(("probe", "calls_before"), [(True, 10), (False, 6000)])
def test_the_api_is_that_of_the_context_in_use(probe, calls_before):
    trace = TraceWriter()
    if probe:
        trace.egl_context(7)
    for _ in range(calls_before):
        trace.call("eglGetError")
    trace.call("eglBindAPI", api=Enum("EGL_OPENGL_API"), returns=TRUE)
    trace.egl_context()
    trace.call("eglSwapBuffers")
    assert mapped(trace.write(FILE)).trace.api == "gl"


def flushed_gzip(stream):
    deflater = zlib.compressobj(wbits=31)
    return deflater.compress(stream) + deflater.flush(zlib.Z_SYNC_FLUSH)


def brotli(stream):
    return bytes(cramjam.brotli.compress(stream))


PACKINGS = {
    "gzip": gzip.compress,
    "gzip of a killed program": flushed_gzip,
    "gzip with no trailer": lambda stream: gzip.compress(stream)[:-8],
    "brotli": brotli,
    "gzipped brotli": lambda stream: gzip.compress(brotli(stream)),
    "zstd": lambda stream: bytes(cramjam.zstd.compress(stream)),
}


@pytest.mark.parametrize("packing", PACKINGS)
def test_every_packing_is_read_whole_and_refused_cut(packing):
    packed = PACKINGS[packing](bytes(three_frames().stream))
    assert mapped(written(FILE, packed), 5).target.swap_call == 7
    with refused("trace-damaged", "t.trace .*cut"):
        mapped(written(FILE, packed[:-12]), 3)


@pytest.mark.parametrize("option", ["--brotli", "--zlib"])
def test_apitraces_own_repacking(option):
    subprocess.run(["apitrace", "repack", option, three_frames().write(FILE), "r"], check=True, capture_output=True)
    assert summarise(Path("r")).swaps == (4, 7, 10)
    assert summarise(Path("r")).problems == ()


def test_a_cut_far_behind_the_target_is_an_error_and_a_problem():
    written(FILE, three_frames().packed(chunk_bytes=40)[:-1])
    with refused("trace-damaged", "t.trace is cut"):
        mapped(FILE, 3)
    summary = summarise(FILE)
    assert (summary.swaps[:2], summary.problems[0].kind) == ((4, 7), "trace-damaged")


@given(st.integers(0, 400), st.integers(1, 255))
def test_any_damage_gives_a_result_or_a_clear_error(position, mask):
    trace = three_frames()
    trace.stream[position % len(trace.stream)] ^= mask
    with suppress(StepError):
        assert mapped(trace.write(FILE), timeout=20).target.swap in (None, 0, 1, 2, 3)


@pytest.mark.parametrize("content", [b"<html>Not found</html>", b"\x89PNG\r\n\x1a\n" + bytes(99), b"attribute vec4 a;"])
def test_what_is_no_trace(content):
    with refused("trace-damaged", "t.trace is not a trace"):
        mapped(written(FILE, content))
    with refused("trace-damaged", "t.trace is not a trace"):
        summarise(FILE)


def test_traces_that_cannot_be_used():
    with refused("trace-damaged", "holds no calls"):
        mapped(TraceWriter().write(FILE))
    with refused("replayer-too-old", "format 9"):
        mapped(TraceWriter(version=9).write(FILE))
    direct3d = TraceWriter()
    direct3d.call("Direct3DCreate9")
    with refused("trace-unsupported", "no OpenGL context: it starts with Direct3DCreate9"):
        mapped(direct3d.write(FILE))


def test_a_missing_or_hanging_apitrace(monkeypatch, in_tmp):
    three_frames().write(FILE)
    written("apitrace", b"#!/bin/sh\nexec sleep 600\n").chmod(0o755)
    monkeypatch.setenv("PATH", f"{in_tmp}:{os.environ['PATH']}")
    with refused("timeout", "more than 0.2 s"):
        mapped(FILE, timeout=0.2)
    monkeypatch.setenv("PATH", "")
    with refused("tool-missing", "needs the program apitrace"):
        mapped(FILE)


def test_calls_have_their_text_and_an_unfinished_one_is_a_problem():
    trace = trace_of()
    trace.call("glUniform1i", location=1, v0=-2)
    trace.enter("glFinish")
    assert [call.text for call in calls(trace.write(FILE), 2, 2)] == ["glUniform1i(location = 1, v0 = -2)"]
    assert [problem.kind for problem in summarise(FILE).problems] == ["unclean-exit"]


@pytest.mark.parametrize("name", ["cube.trace", "fractal.trace.gz"])
def test_recorded_traces(name):
    path = unpacked(source_of(ROOT / "examples/traces" / name), Limits())
    summary = summarise(path)
    assert (summary.swaps, summary.calls, summary.problems) == (frames_by_apitrace(path), len(list(calls(path))), ())


@pytest.mark.parametrize(
    ("name", "swaps"),
    [
        ("tri", (30,)),
        ("tri_glsl", (5204, 6935)),
        ("glxsimple", (843, 864, 880, 883, 904, 920)),
        ("glthreads", (92, 159, 239)),
        ("zlib-no-eof", (30,)),
        ("incomplete-call", ()),
    ],
)
def test_apitraces_test_traces(corpora, name, swaps):
    path = corpora / f"apitrace-tests/{name}.trace"
    assert summarise(path).swaps == swaps
    assert mapped(path).target.call == (swaps[-1] if swaps else None)


@pytest.mark.parametrize(("name", "call", "swap", "swaps"), [("glxgears", 8203, 310, 317), ("neverball", 78750, 2, 28)])
def test_gl4es_traces(corpora, name, call, swap, swaps):
    archive = corpora / f"gl4es/{name}.tgz"
    record = mapped(archive, call)
    assert (record.target.swap, record.trace.api, record.trace.window_system) == (swap, "gl", "glx")
    assert mapped(archive).target.swap == swaps - 1
