"""The summary as CSV: by pair, by backend, and as a matrix."""

import csv
import io
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path

from swapshot.records import layout
from swapshot.records.files import write_text
from swapshot.report.escapes import printable
from swapshot.report.row import COLUMNS, STATUSES, Row

SUMMARY = layout.RESULTS / "summary.csv"

_FORMULA = re.compile(r"'*\s*[=+\-@]")


def write_csv(path: Path, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows([_cell(value) for value in row] for row in (header, *rows))
    write_text(path, text.getvalue())


def _cell(value: object) -> object:
    """An apostrophe keeps a spreadsheet from taking text for a formula."""
    if not isinstance(value, str):
        return value
    text = printable(value)
    return f"'{text}" if _FORMULA.match(text) else text


def unguarded(cell: str) -> str:
    """A cell without the apostrophe that `write_csv` gave it."""
    return cell.removeprefix("'") if _FORMULA.match(cell) else cell


def write_csv_files(rows: Sequence[Row]) -> None:
    write_csv(SUMMARY, COLUMNS, ([getattr(row, column) for column in COLUMNS] for row in rows))

    backends = sorted({row.backend for row in rows})
    pairs = Counter(row.backend for row in rows)
    counts = Counter((row.backend, row.status) for row in rows)
    valid = Counter(row.backend for row in rows if row.capture == "valid")
    write_csv(
        layout.RESULTS / "backends.csv",
        ["backend", "pairs", *STATUSES, "valid_captures"],
        ([name, pairs[name], *(counts[name, status] for status in STATUSES), valid[name]] for name in backends),
    )

    matrix: dict[str, dict[str, str]] = defaultdict(dict)
    for row in rows:
        matrix[row.case][row.backend] = row.status
    write_csv(
        layout.RESULTS / "matrix.csv",
        ["case", *backends],
        ([case, *(statuses.get(name, "") for name in backends)] for case, statuses in matrix.items()),
    )
