"""Read a summary.csv back, even after a spreadsheet has saved it."""

import csv
import io
import math
from collections.abc import Iterator, Sequence
from pathlib import Path

import pandas as pd

from swapshot.corpus.table import possible_headers
from swapshot.corpus.text import read_text
from swapshot.escapes import unguarded
from swapshot.plan.withdrawal import baseline_at
from swapshot.records.errors import UsageError
from swapshot.verdicts.row import COLUMNS, STATUSES, Row
from swapshot.verdicts.table import DTYPES, PAIR, rows_of

_REQUIRED = (*PAIR, "status")
_TEXTS = ("failed_step", "cause", "blame", "kind", "evidence", "image", "metric", "tolerance", "tags")
_SCORES = ("ssim", "ssim_global", "worst_tile", "differing_pixels", "wrong_pixels", "mean_difference")
COMPARED = (*_REQUIRED, *_TEXTS, *_SCORES, "renderer", "driver", "replay_seconds")
_REMEDY = "Use the results/summary.csv of a finished run."


def read_rows(path: Path) -> list[Row]:
    """A baseline, with the columns that a comparison needs."""
    return rows_of(read_summary_table(baseline_at(path), COMPARED))


def read_summary_table(path: Path, columns: Sequence[str] = COLUMNS) -> pd.DataFrame:
    """There is at least one row, and no pair stands twice. A column that the file lacks is empty."""
    cells = dict(_records(path))
    if not cells:
        raise UsageError(f"{path}: lists no pair. {_REMEDY}")
    table = pd.DataFrame(list(cells.values()), index=list(cells), columns=list(columns)).astype("string").fillna("")

    def refuse(wrong: "pd.Series[bool]", column: str, problem: str, remedy: str = _REMEDY) -> None:
        if wrong.any():
            row = table[wrong].iloc[0]
            raise UsageError(f"{path}:{row.name}: {problem.format(row[column], row['backend'])}. {remedy}")

    for column in _REQUIRED:
        refuse(table[column] == "", column, f"`{column}` is empty")
    refuse(~table["status"].str.lower().isin(STATUSES), "status", "{!r} is not a status")
    table["status"] = table["status"].str.lower()
    refuse(table.duplicated(PAIR), "case", "{} on {} stands twice", "Join runs with `swapshot merge`.")
    for column in (column for column in columns if DTYPES[column] != "string"):
        numbers, whole = table[column].map(_number).astype("float64"), DTYPES[column] == "Int64"
        is_number = (numbers % 1 == 0) & (numbers.abs() < 2**63) if whole else numbers.abs() < math.inf
        problem = f"`{column}` is {{!r}}, which is not a {'whole ' if whole else ''}number"
        refuse((table[column] != "") & ~is_number, column, problem)
        table[column] = numbers
    return table.astype({column: DTYPES[column] for column in columns}).reset_index(drop=True)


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


def _number(text: str) -> float:
    try:
        return float(text.replace(",", "."))
    except ValueError:
        return math.nan
