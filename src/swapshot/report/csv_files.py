"""The summary as CSV: by pair, by backend, and as a matrix."""

from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from swapshot.escapes import guarded, printable
from swapshot.records import layout
from swapshot.records.files import write_text
from swapshot.verdicts.row import STATUSES, Row
from swapshot.verdicts.table import table_of


def write_csv(path: Path, table: pd.DataFrame) -> None:
    cells = table.apply(lambda column: column.map(_as_text) if pd.api.types.is_string_dtype(column) else column)
    write_text(path, cells.rename(columns=_as_text).to_csv(index=False, lineterminator="\n"))


def _as_text(cell: str) -> str:
    return cell and guarded(printable(cell))


def write_csv_files(rows: Sequence[Row]) -> None:
    table = table_of(rows)
    write_csv(layout.SUMMARY, table)
    counts = table.groupby(["backend", "status"]).size().unstack(fill_value=0).reindex(columns=STATUSES, fill_value=0)
    counts.insert(0, "pairs", counts.sum(axis=1))
    counts["valid_captures"] = table["capture"].eq("valid").groupby(table["backend"]).sum()
    write_csv(layout.BACKENDS, counts.reset_index())
    matrix = table.pivot(index="case", columns="backend", values="status").fillna("")
    write_csv(layout.MATRIX, matrix.reset_index(allow_duplicates=True))
