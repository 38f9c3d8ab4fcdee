"""The summary as Markdown, short enough for a job summary or a merge request's comment."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby

from swapshot.escapes import markdown_code, markdown_sentence, markdown_table, markdown_text
from swapshot.records import layout
from swapshot.records.files import write_text
from swapshot.report.commands import accept_offer
from swapshot.report.failures import Group, group_failures
from swapshot.report.notices import changes_of_pairs, flaky_notices, renderer_notices, skip_notices
from swapshot.verdicts.changes import Change
from swapshot.verdicts.gate import Gate
from swapshot.verdicts.row import STATUSES, Row

_MOST_ROWS = 20
_LONGEST_CELL = 240
_SENTENCES = ("Why", "Change", "Error", "Remedy")
_SIGNS = {"passed": "✅", "only the selection passed": "⚠️", "failed": "❌"}


def write_markdown(gate: Gate) -> None:
    write_text(layout.MARKDOWN, "\n\n".join(_paragraphs(gate)) + "\n")


def _paragraphs(gate: Gate) -> Iterator[str]:
    yield f"## swapshot {_SIGNS[gate.result]} {gate.headline}"
    yield from (f"**Unknown build:** {markdown_sentence(doubt)}" for doubt in gate.doubts)
    selected = [verdict.row for verdict in gate.selected]
    notices = *renderer_notices(gate.changes or ()), *skip_notices(selected), *flaky_notices(selected)
    yield from (f"**Note:** {markdown_text(notice)}" for notice in notices)
    yield _counts(selected)
    stoppers = sorted(gate.stoppers, key=lambda row: STATUSES.index(row.status))
    if gate.changes is not None:
        yield from _changes(gate.changes)
    elif stoppers:
        rows = [(row.case, row.backend, row.status, row.diagnosis or row.cause) for row in stoppers]
        yield from _section("Needs attention", ["Case", "Backend", "Status", "Why"], rows)
    if groups := group_failures(gate.selected):
        yield from _groups(groups)
    if offer := accept_offer(stoppers):
        yield from (offer[0], markdown_code([offer[1]]))
    yield "The pictures are in `results/report/index.html`, and every row is in `results/summary.csv`."


def _counts(rows: Sequence[Row]) -> str:
    counts = Counter((row.backend, row.status) for row in rows)
    backends = sorted({backend for backend, _ in counts})
    statuses = [status for status in STATUSES if any(counts[backend, status] for backend in backends)]
    return markdown_table(
        ["Backend", *statuses], ([backend, *(counts[backend, status] for status in statuses)] for backend in backends)
    )


def _changes(changes: Sequence[Change]) -> Iterator[str]:
    for kind, group in groupby(changes_of_pairs(changes), lambda change: change.kind):
        rows = [(row.case, row.backend, detail) for _, row, detail in group]
        yield from _section(kind.capitalize(), ["Case", "Backend", "Change"], rows)


def _groups(groups: Sequence[Group]) -> Iterator[str]:
    rows = [
        (len(group.verdicts), group.title, group.failure.finding.remedy, group.report.as_posix()) for group in groups
    ]
    yield from _section("Causes of errors", ["Pairs", "Error", "Remedy", "Bug report"], rows)


def _section(title: str, header: Sequence[str], rows: Sequence[Sequence[object]]) -> Iterator[str]:
    yield f"### {title} ({len(rows):,})"
    yield markdown_table(header, ([_short(str(value)) for value in row] for row in rows[:_MOST_ROWS]), _SENTENCES)
    if len(rows) > _MOST_ROWS:
        yield f"And {len(rows) - _MOST_ROWS:,} more."


def _short(text: str) -> str:
    return text if len(text) <= _LONGEST_CELL else f"{text[:_LONGEST_CELL]}…"
