"""What the bug reports of errors and of wrong pictures share."""

from collections.abc import Iterator

from swapshot.escapes import markdown_code, markdown_text
from swapshot.report.commands import replay_commands, rerun_command
from swapshot.verdicts.row import Verdict


def pair_facts(verdict: Verdict) -> list[tuple[str, str]]:
    row = verdict.row
    assert verdict.pair.steps, "a skipped pair cannot fail"
    source, backend = verdict.pair.steps.replay.source, verdict.pair.steps.replay.backend
    return [
        ("Case", row.case),
        ("Trace", f"{source.member} in {source.path}" if source.member else source.path),
        ("Trace SHA-256", trace_hash(verdict)),
        ("Target call", "" if row.target_call is None else str(row.target_call)),
        ("Backend", f"{row.backend}, replayed by {backend.replayer}"),
        ("Device", row.device or ("no phone was reached" if backend.phones else "the host")),
        ("Driver", row.renderer or "unknown"),
        ("Driver's version and library", row.driver),
    ]


def to_reproduce(verdict: Verdict) -> Iterator[str]:
    yield "## To reproduce"
    if repro := verdict.current.repro:
        yield f"A trace of {repro.calls:,} calls fails in the same way: see {markdown_text(repro.report)}."
    if commands := replay_commands(verdict):
        yield from ("The replay ran:", markdown_code(commands))
    yield from ("In the swapshot workspace:", markdown_code([rerun_command(verdict.row)]))


def trace_hash(verdict: Verdict) -> str:
    if mapped := verdict.current.replay or verdict.current.map_swap:
        return mapped.trace.sha256
    steps = verdict.pair.steps
    return f"{steps.replay.source.sha256} (as packed)" if steps and steps.replay.source.sha256 else ""
