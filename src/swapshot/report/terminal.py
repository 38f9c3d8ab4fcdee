"""The summary on a terminal."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import groupby

from rich import box
from rich.console import Console
from rich.padding import Padding
from rich.table import Table
from rich.text import Text

from swapshot.escapes import printable
from swapshot.records import layout
from swapshot.records.errors import Kind
from swapshot.report.commands import accept_offer
from swapshot.report.console import console
from swapshot.report.notices import changes_of_pairs, flaky_notices, offset_notices, renderer_notices, skip_notices
from swapshot.verdicts.changes import STOPS_COMPARE, Change, score_of
from swapshot.verdicts.gate import Outcome
from swapshot.verdicts.row import GOOD, STATUSES, Row

_MOST_ROWS = 40
_MOST_REMARKS = 12
_STYLES = {"pass": "green", "xfail": "cyan", "skipped": "dim", "fail": "bold red", "error": "bold magenta"}


def print_outcome(outcome: Outcome) -> None:
    print_summary(outcome.rows)
    if offer := accept_offer(row for row in outcome.rows if row.status == "new"):
        console().print(*offer, sep="\n  ", soft_wrap=True)
    console().print(f"Report: {layout.REPORT}")
    _print_notices([*skip_notices(outcome.rows), *flaky_notices(outcome.rows), *offset_notices(outcome.rows)])
    for doubt in outcome.doubts:
        console().print(doubt, style="bold red")
    if outcome.changes is not None:
        console().print()
        print_changes(outcome.changes, outcome.headline)
    elif outcome.outside_selection:
        console().print(f"{outcome.headline}.", style="bold", soft_wrap=True)


def print_summary(rows: Sequence[Row]) -> None:
    screen = console()
    shown = rows = [row for row in rows if row.kind != Kind.OTHER_FORMAT]  # never meant to run
    if len(rows) > _MOST_ROWS:
        shown = sorted((row for row in rows if row.status not in GOOD), key=lambda row: STATUSES.index(row.status))
        shown = shown[:_MOST_ROWS]
    if shown:
        screen.print(_table(shown))
    _print_remarks(screen, rows)
    counts = Counter(row.status for row in rows)
    total = Text(", ").join(Text(f"{counts[status]} {status}", _style(status)) for status in STATUSES if counts[status])
    screen.print(Text.assemble(total or "No pair is in this shard", f". All rows: {layout.SUMMARY}"))


def _style(status: str) -> str:
    return _STYLES.get(status, "yellow")


def _table(rows: Sequence[Row]) -> Table:
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False, collapse_padding=True)
    for heading in ("case", "backend", "status", "score", "tile", "swap", "capture", "time"):
        is_number = heading in ("score", "tile", "swap", "time")
        table.add_column(heading, justify="right" if is_number else "left", overflow="fold")
    for row in rows:
        table.add_row(
            printable(row.case),
            printable(row.backend),
            Text(row.status, _style(row.status)),
            _number(score_of(row), "{:.5f}"),
            _number(row.worst_tile, "{:.2f}"),
            _number(row.target_swap, "{}"),
            row.capture,
            _number(row.replay_seconds, "{:.1f} s"),
        )
    return table


def _number(value: float | None, form: str) -> str:
    return "" if value is None else form.format(value)


def _print_remarks(screen: Console, rows: Sequence[Row]) -> None:
    """Each different explanation once, below the pairs that it is about."""
    remarks: dict[tuple[str, tuple[str, ...]], list[Row]] = defaultdict(list)
    for row in sorted(rows, key=lambda row: STATUSES.index(row.status)):
        if row.status not in ("pass", "skipped"):
            remarks[row.status, (row.cause, row.remedy, row.diagnosis)].append(row)
        if row.capture in ("unsupported", "unverified") and row.status != "error":
            remarks[f"capture {row.capture}", (row.capture_note,)].append(row)
        if row.warnings:
            remarks["warning", (row.warnings,)].append(row)
    for (label, lines), group in list(remarks.items())[:_MOST_REMARKS]:
        names = ", ".join(f"{row.case} on {row.backend}" for row in group[:3])
        more = f" and {len(group) - 3} more" if len(group) > 3 else ""
        screen.print(Text.assemble((label, _style(label)), f": {printable(names)}{more}"))
        evidence = {"error": group[0].log, "fail": group[0].diff, "new": group[0].actual}.get(label)
        for line in filter(None, [*lines, evidence and f"See {evidence}"]):
            screen.print(Padding(printable(line), (0, 0, 0, 2), expand=False))
    if len(remarks) > _MOST_REMARKS:
        screen.print(f"... and {len(remarks) - _MOST_REMARKS} more remarks.")
    if remarks:
        screen.print()


def print_changes(changes: Sequence[Change], headline: str) -> None:
    screen = console()
    for kind, same_kind in groupby(changes_of_pairs(changes), lambda change: change.kind):
        group = list(same_kind)
        screen.print(f"{kind.capitalize()} ({len(group):,})", style="bold red" if kind in STOPS_COMPARE else "bold")
        lines = [printable(f"  {row.case} on {row.backend}: {detail}") for _, row, detail in group]
        screen.print("\n".join(lines), end="\n\n", soft_wrap=True)
    _print_notices(renderer_notices(changes))
    screen.print(f"{headline}.", style="bold", soft_wrap=True)


def _print_notices(notices: Iterable[str]) -> None:
    for notice in notices:
        console().print(f"Note: {printable(notice)}", style="yellow", soft_wrap=True)
