"""The frame around every step."""

from pathlib import Path

import pytest

from swapshot.records.errors import StepError
from swapshot.records.hashes import FileHashes
from swapshot.records.specs import TraceSource, UnpackSpec
from swapshot.records.step import run_step
from swapshot.traces.unpack import unpack
from tests.support.trace_writer import snappy_packed

pytestmark = pytest.mark.usefixtures("in_tmp")


def failure_of_unpacking(trace, work):
    hashes = FileHashes()
    source = TraceSource(path=trace.name, sha256=hashes.of(trace))
    spec = UnpackSpec(digest="d", record="results/unpack.json", inputs=hashes.as_planned(trace.name), source=source)
    with pytest.raises(StepError) as caught:
        run_step(spec, work)
    return caught.value.failure


def test_a_failure_is_not_blamed_on_a_file_that_was_being_rewritten():
    """`expect_kind` or a baseline could excuse trace-damaged, although the planned trace was never read."""
    trace, content = Path("a.trace"), snappy_packed(b"calls")
    trace.write_bytes(content)

    def unpack_during_a_checkout(spec):
        trace.rename("moved")
        trace.touch()
        try:
            return unpack(spec)
        finally:
            trace.write_bytes(content)

    failure = failure_of_unpacking(trace, unpack_during_a_checkout)
    assert (failure.cause, failure.is_lost) == ("a.trace changed during the run.", True)


def test_a_failure_on_an_unchanged_file_keeps_its_kind():
    (trace := Path("a.trace")).touch()
    assert failure_of_unpacking(trace, unpack).finding.kind == "trace-damaged"
