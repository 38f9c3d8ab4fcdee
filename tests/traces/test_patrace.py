import csv
import gzip
import json
import runpy
from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from swapshot.records.errors import StepError
from swapshot.records.specs import Limits
from swapshot.traces.index import calls, summarise
from swapshot.traces.patrace import record_lengths
from swapshot.traces.unpack import unpacked
from tests.support.trace_steps import ROOT, mapped, refused, source_of, written
from tests.support.trace_writer import PatWriter, chunk

pytestmark = pytest.mark.usefixtures("in_tmp")

SAMPLES = ROOT / "tests/samples/patrace"
EXPECTED = json.loads((SAMPLES / "expected.json").read_text())
WINDOW = gzip.decompress((SAMPLES / "window.pat.gz").read_bytes())
THREAD_KEYS = ("id", "winW", "winH", "EGLConfig")
DISPLAY, SURFACE = 1, 2
FRAMEBUFFER, READ_FRAMEBUFFER = 0x8D40, 0x8CA8


def frames(count):
    trace = PatWriter()
    trace.call("eglCreatePbufferSurface", DISPLAY, 0, 0, 7)
    trace.call("eglMakeCurrent", DISPLAY, SURFACE, SURFACE, 1, 1)
    for _ in range(count):
        trace.call("glDeleteFramebuffers", 1, 4, 9)
        trace.call("glBufferData", blob=bytes(40))
        trace.call("glDrawArrays")
        trace.call("eglSwapBuffers", DISPLAY, SURFACE)
    return trace


@pytest.mark.parametrize("name", EXPECTED)
def test_real_traces_read_as_paretrace_reports_them(name):
    expected = EXPECTED[name]
    archive = SAMPLES / f"{name}.gz"
    swaps = [swap["call"] for swap in expected["swaps"] if swap["frame"] is not None]
    path = unpacked(source_of(archive), Limits())

    assert [call.name for call in calls(path)] == expected["call_names"]
    summary = summarise(path)
    assert (summary.calls, list(summary.swaps)) == (expected["calls"], swaps)
    assert [problem.kind for problem in summary.problems] == ["unclean-exit"] * (not expected["header"]["cleanExit"])

    record = mapped(archive)
    assert record.trace == summary.facts
    assert (record.trace.format, record.trace.sha256) == ("patrace", expected["sha256"])
    assert record.trace.size == expected["bytes"]
    header = {key: record.trace.header.get(key) for key in expected["header"]}
    header["threads"] = [{key: thread[key] for key in THREAD_KEYS} for thread in header["threads"]]
    assert header == expected["header"]
    assert record.target.call == (swaps[-1] if swaps else None)
    for call in range(expected["calls"]):
        assert mapped(archive, call).target.swap == next((n for n, swap in enumerate(swaps) if swap >= call), None)
    with refused("target-past-end", f"last call is {expected['calls'] - 1}"):
        mapped(archive, expected["calls"])


def test_calls_keep_to_their_range_and_know_their_thread():
    path = unpacked(source_of(SAMPLES / "window-two-threads.pat.gz"), Limits())
    assert [call[:3] for call in calls(path, 43, 44)] == [(43, 1, "eglSwapBuffers"), (44, 1, "eglMakeCurrent")]


@pytest.mark.parametrize(
    ("header", "swaps"), [({}, (0,)), ({"defaultTid": 1}, (1,)), ({"defaultTid": 1, "multiThread": True}, (0, 1))]
)
def test_only_replayed_threads_count(header, swaps):
    trace = PatWriter(**header)
    trace.call("eglSwapBuffers", DISPLAY, SURFACE, thread=0)
    trace.call("eglSwapBuffers", DISPLAY, SURFACE, thread=1)
    assert summarise(trace.write(Path("t.pat"))).swaps == swaps


def test_a_destroyed_pbuffers_handle_may_become_a_windows():
    trace = PatWriter()
    trace.call("eglCreatePbufferSurface", DISPLAY, 0, 0, SURFACE)
    trace.call("eglSwapBuffersWithDamageKHR", DISPLAY, SURFACE, 0)
    trace.call("eglDestroySurface", DISPLAY, SURFACE)
    swap = trace.call("eglSwapBuffersWithDamageKHR", DISPLAY, SURFACE, 0)
    target = mapped(trace.write(Path("t.pat")), 0).target
    assert (target.swap, target.swap_call, target.damage_swaps) == (0, swap, 1)


def test_a_bound_framebuffer_is_noticed_until_it_is_deleted():
    trace = PatWriter()
    for step in [
        ("glBindFramebuffer", READ_FRAMEBUFFER, 5),
        ("glBindFramebuffer", FRAMEBUFFER, 4),
        ("glDeleteFramebuffers", 1, 4, 5),
        ("glDeleteFramebuffers", 2, 8, 3, 4),
    ]:
        trace.call(*step)
        trace.call("eglSwapBuffers", DISPLAY, SURFACE)
    path = trace.write(Path("t.pat"))
    assert [mapped(path, swap=swap).target.fbo_bound for swap in range(4)] == [False, True, True, False]


def test_a_cut_behind_the_target_is_an_error_and_the_summary_stops_at_it():
    path = written("cut.pat", WINDOW[:-150])
    with refused("trace-damaged", "cut.pat is cut"):
        mapped(path, swap=0)
    summary = summarise(path)
    assert summary.swaps == (33, 38, 43)  # as in runs/window-last-150-bytes-cut
    assert [problem.kind for problem in summary.problems] == ["trace-damaged"]


@pytest.mark.parametrize("size", [10, 100, 2**19, 2**19 + 2, 2**19 + 100])
def test_a_cut_before_the_first_call_is_an_error(size):
    path = written("cut.pat", WINDOW[:size])
    with refused("trace-damaged", "cut.pat (is cut|holds no calls)"):
        mapped(path)


def test_an_old_version_is_refused():
    with refused("trace-unsupported", "version 4"):
        mapped(PatWriter(version=4).write(Path("t.pat")))


def test_a_call_of_unknown_length_is_an_error_that_names_it():
    trace = frames(1)
    trace.call("glNextYear")
    with refused("trace-unsupported", "Call 6 .* 'glNextYear'"):
        mapped(trace.write(Path("t.pat")))


def test_a_chunk_that_claims_gigabytes_is_not_believed():
    with refused("trace-damaged", "damaged at call 0"):
        mapped(written("t.pat", PatWriter().head() + b"\x06\0\0\0\xff\xff\xff\xff\x0f\0"))


def mutated(content, changes):
    content = bytearray(content)
    for position, byte in changes:
        content[position % len(content)] = byte
    return bytes(content)


CHANGES = st.lists(st.tuples(st.integers(0, 2000), st.integers(0, 255)), min_size=1, max_size=4)


@settings(max_examples=300)
@given(CHANGES, st.booleans(), st.integers(0, 500))
def test_any_damage_gives_a_result_or_a_clear_error(changes, inside_the_chunk, cut):
    trace = frames(4)
    if inside_the_chunk:
        content = trace.head() + chunk(mutated(trace.book() + b"".join(trace.records), changes)[: 700 - cut])
    else:
        content = trace.packed(3)[:8] + mutated(trace.packed(3)[8:], changes)[: 900 - cut]
    path = written("t.pat", content)
    with suppress(StepError):
        summary = summarise(path)
        assert all(swap < summary.calls for swap in summary.swaps)
        assert mapped(path).target.call == (summary.swaps[-1] if summary.swaps else None)
        assert "trace-damaged" not in [problem.kind for problem in summary.problems]


@given(st.integers(1, 30), st.integers(1, 12))
def test_chunk_boundaries_do_not_matter(count, records_per_chunk):
    summary = summarise(written("t.pat", frames(count).packed(records_per_chunk)))
    assert (summary.swaps, summary.problems) == (tuple(range(5, 4 * count + 2, 4)), ())


def test_the_length_table_is_what_the_registry_gives():
    tool = runpy.run_path(str(ROOT / "tools/generate_pat_lengths.py"))
    assert tool["TABLE"].read_text() == tool["table"](tool["REGISTRY"]), "run tools/generate_pat_lengths.py"


def test_the_length_table_agrees_with_patraces_own(corpora):
    with (corpora.parent / "samples/patrace/record-lengths.csv").open() as stream:
        theirs = {row["function"]: int(row["record_bytes"]) for row in csv.DictReader(stream)}
    assert len(theirs) == 833
    assert {name: record_lengths().get(name) for name in theirs} == theirs
