"""Rows as a pandas DataFrame, and back."""

from collections.abc import Sequence
from dataclasses import fields
from typing import Any

import pandas as pd

from swapshot.escapes import printable
from swapshot.verdicts.row import COLUMNS, Row

PAIR = ["case", "backend"]
_NUMBERS: dict[object, str] = {int | None: "Int64", float | None: "float64"}
DTYPES = {column.name: _NUMBERS.get(column.type, "string") for column in fields(Row)}


def table_of(rows: Sequence[Row], columns: Sequence[str] = COLUMNS) -> pd.DataFrame:
    """Text is spelt as in summary.csv."""

    def series(column: str) -> "pd.Series[Any]":
        values = [getattr(row, column) for row in rows]
        return pd.Series([*map(printable, values)] if DTYPES[column] == "string" else values, dtype=DTYPES[column])

    return pd.DataFrame({column: series(column) for column in columns})


def rows_of(table: pd.DataFrame) -> list[Row]:
    values = table.astype(object).where(table.notna(), None)
    return [Row(**dict(zip(table.columns, cells, strict=True))) for cells in values.itertuples(index=False)]
