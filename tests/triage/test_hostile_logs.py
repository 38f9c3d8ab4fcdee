"""Cut, mutated and very long logs."""

import tracemalloc
from io import BytesIO
from typing import get_args

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from swapshot.records.errors import Blame
from swapshot.triage import lines
from swapshot.triage.explain import explain, explain_failure
from swapshot.triage.signature import signature
from tests.support.logs import EXPECTED, SAMPLES

LOGS = [(SAMPLES / sample["file"]).read_bytes() for sample in EXPECTED]
INSERTS = st.binary(max_size=8) | st.sampled_from([b"\n", b" - ", b"(", b"9" * 5000, b"\x1b[31m", *LOGS])


@st.composite
def mutated_logs(draw):
    content = draw(st.sampled_from(LOGS))
    for _ in range(draw(st.integers(1, 5))):
        start = draw(st.integers(0, len(content)))
        content = content[:start] + draw(INSERTS) + content[start + draw(st.sampled_from([0, 1, 9, 200, 9999])) :]
    return content


@settings(max_examples=200)
@given(mutated_logs())
def test_any_damage_still_gives_a_finding(log, content):
    log.write_bytes(content)
    failure = explain_failure(log, "It wrote no snapshot.")
    assert failure.kind != "healthy"
    assert failure.remedy
    for finding in explain(log), failure:
        assert finding.blame in get_args(Blame)
        assert finding.evidence
        assert "\x1b" not in finding.evidence
        assert signature(finding).startswith(finding.kind)


@given(st.integers(0, 6000), st.integers(100, 3000), st.sampled_from([b"x", b"x\r\n"]))
def test_a_message_is_found_across_any_block_or_piece_boundary(monkeypatch, before, block, filler):
    monkeypatch.setattr(lines, "_BLOCK", block)
    stream = BytesIO(filler * before + b"device offline" + filler * 3000)
    assert any("device offline" in line.message for line in lines.lines_with(stream, [b"device offline"], []))


@pytest.mark.parametrize("filler", [b"no news ", b"frame 1 is done and nothing went wrong with it at all\n"])
def test_a_log_is_never_held_whole(filler, log):
    size = 24 << 20
    log.write_bytes(filler * (size // len(filler)) + b"adb: device offline")
    tracemalloc.start()
    finding = explain(log)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert finding.kind == "device-unreachable"
    assert peak < size / 2
