"""The cases table as rows of text, however a spreadsheet or an editor saved it."""

import csv
import io
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from swapshot.corpus.cells import key_of
from swapshot.corpus.text import read_text
from swapshot.downloads.urls import is_url
from swapshot.records.errors import UsageError
from swapshot.traces.kinds import format_by_name

_SEPARATORS = ",;\t"
_LINES_ABOVE_HEADER = 200
_COMMENT = re.compile(r'[ "]*#(?!N/A|[A-Z/0]+[!?])')  # a spreadsheet's #REF! is a row, and must not drop out unseen
_ARCHIVE_NAME = re.compile(r"\.(tar|t?gz|t?xz|t?bz2|t?zst|zip)$", re.IGNORECASE)


@dataclass(frozen=True)
class TableRow:
    line: int  # the first and last of the file, from 1: a quoted cell may hold line breaks
    last_line: int
    cells: list[str]


@dataclass(frozen=True)
class Table:
    path: Path
    lines: list[str]  # the whole file, with line ends
    separator: str
    header_line: int
    columns: list[str]
    rows: list[TableRow]  # without blank rows and comments


def read_table(path: Path) -> Table:
    text = read_text(path, "Create it with the header `name,trace`, or set `cases` in config/config.yaml.")
    lines = list(io.StringIO(text, newline=""))
    header_line, separator, columns = _find_header(path, lines)
    _refuse_rows_above(path, lines[: header_line - 1], separator, columns)
    rows = [row for row in _rows(path, lines, header_line, separator) if _keys(row.cells) != columns]
    return Table(path, lines, separator, header_line, columns, rows)


def _keys(cells: list[str]) -> list[str]:
    return [key_of(cell) for cell in cells]


def possible_headers(lines: list[str]) -> Iterator[tuple[int, str, list[str]]]:
    """Each way to read one of the first lines as a header: its number, the separator and the columns."""
    for number, line in enumerate(lines[:_LINES_ABOVE_HEADER], 1):
        if not _COMMENT.match(line):
            yield from ((number, separator, _keys(_cells(line, separator))) for separator in _SEPARATORS)


def _find_header(path: Path, lines: list[str]) -> tuple[int, str, list[str]]:
    """The first line with a cell `name`, unless it is a title above one that also has `trace`."""
    candidates = [candidate for candidate in possible_headers(lines) if "name" in candidate[2]]
    if not candidates:
        raise UsageError(f"{path}:1: no header row. It needs `name` and `trace`, between commas, semicolons or tabs.")
    return next((candidate for candidate in candidates if "trace" in candidate[2]), candidates[0])


def _cells(line: str, separator: str) -> list[str]:
    return next(csv.reader([line[:10_000]], delimiter=separator, skipinitialspace=True))


def _refuse_rows_above(path: Path, lines: list[str], separator: str, columns: list[str]) -> None:
    """Sorting a table can move its header down, and the cases above it would pass for a title."""
    for number, line in enumerate(lines, 1):
        cells = dict(zip(columns, _keys(_cells(line, separator)), strict=False))
        if not _COMMENT.match(line) and cells.get("name") and _names_a_trace(cells.get("trace", "")):
            remedy = f"move line {len(lines) + 1} to the top. If this line is a title, start it with #."
            raise UsageError(f"{path}:{number}: a case stands above the header: {remedy}")


def _names_a_trace(cell: str) -> bool:
    return bool(is_url(cell) or format_by_name(cell) or _ARCHIVE_NAME.search(cell))


def _rows(path: Path, lines: list[str], header_line: int, separator: str) -> Iterator[TableRow]:
    start = header_line
    while start < len(lines):
        if _COMMENT.match(lines[start]):  # never parsed: a stray quote in it would swallow the rows below
            start += 1
            continue
        rest = (lines[index] for index in range(start, len(lines)))
        reader = csv.reader(rest, delimiter=separator, skipinitialspace=True, strict=True)
        try:
            cells = [cell.strip() for cell in next(reader)]
        except csv.Error as error:
            raise UsageError(
                f'{path}:{start + 1}: {error}. Close each quoted cell with " right before its end.'
            ) from error
        if any(cells):
            yield TableRow(start + 1, start + reader.line_num, cells)
        start += reader.line_num
