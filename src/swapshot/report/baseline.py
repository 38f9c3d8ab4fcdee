"""Read a summary.csv back, even after a spreadsheet has saved it."""

import csv
import io
import math
from collections.abc import Iterator
from pathlib import Path

from swapshot.corpus.table import possible_headers
from swapshot.corpus.text import read_text
from swapshot.records.errors import UsageError
from swapshot.report.csv_files import unguarded
from swapshot.report.row import STATUSES, Row

_REQUIRED = ("case", "backend", "status")
_TEXTS = ("failed_step", "cause", "blame", "kind", "evidence", "image", "metric", "tags")
_NUMBERS = ("ssim", "ssim_global", "worst_tile", "replay_seconds")
_REMEDY = "Use the results/summary.csv of a finished run."


def read_summary(path: Path) -> list[Row]:
    """The rows, with the columns that a comparison needs. There is at least one, and no pair stands twice."""
    rows: dict[tuple[str, str], Row] = {}
    for line, cells in _records(path):
        try:
            row = _row(cells)
        except ValueError as error:
            raise UsageError(f"{path}:{line}: {error}. {_REMEDY}") from error
        if rows.setdefault((row.case, row.backend), row) is not row:
            raise UsageError(
                f"{path}:{line}: {row.case} on {row.backend} stands twice. Join runs with `swapshot merge`."
            )
    if not rows:
        raise UsageError(f"{path}: lists no pair. {_REMEDY}")
    return list(rows.values())


def _records(path: Path) -> Iterator[tuple[int, dict[str, str]]]:
    """Unlike the cases table, a summary has no comments: a row that starts with # is a pair, and may be failing."""
    lines = list(io.StringIO(read_text(path, _REMEDY), newline=""))
    header_line, separator, columns = _find_header(path, lines)
    reader = csv.reader(lines[header_line:], delimiter=separator, skipinitialspace=True, strict=True)
    try:
        for cells in reader:
            line = header_line + reader.line_num
            if len(cells) < len(columns) and not lines[line - 1].endswith(("\n", "\r")):
                raise UsageError(f"{path}:{line}: the file is cut in this row. Copy it again.")
            if any(cell.strip() for cell in cells):
                yield line, {column: unguarded(cell.strip()) for column, cell in zip(columns, cells, strict=False)}
    except csv.Error as error:
        raise UsageError(f"{path}:{header_line + reader.line_num}: cut or damaged ({error}). Copy it again.") from error


def _find_header(path: Path, lines: list[str]) -> tuple[int, str, list[str]]:
    for number, separator, columns in possible_headers(lines):
        if all(columns.count(column) == 1 for column in _REQUIRED):
            return number, separator, columns
    raise UsageError(f"{path}:1: no header row with `case`, `backend` and `status`, each once. {_REMEDY}")


def _row(cells: dict[str, str]) -> Row:
    if empty := [column for column in _REQUIRED if not cells.get(column)]:
        raise ValueError(f"`{empty[0]}` is empty")
    if (status := cells["status"].lower()) not in STATUSES:
        raise ValueError(f"{cells['status']!r} is not a status")
    row = Row(cells["case"], cells["backend"], status)
    for column in _TEXTS:
        setattr(row, column, cells.get(column, ""))
    for column in _NUMBERS:
        if text := cells.get(column):
            setattr(row, column, _number(column, text))
    return row


def _number(column: str, text: str) -> float:
    try:
        number = float(text.replace(",", "."))
    except ValueError:
        number = math.nan
    if not math.isfinite(number):
        raise ValueError(f"`{column}` is {text!r}, which is not a number")
    return number
