"""Replay GL traces on every backend, capture the frame and judge the picture."""

from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import pandas as pd


def read_summary(path: str | Path = "results/summary.csv") -> "pd.DataFrame":
    """One row for each pair. Text is `string` and never missing, counts are `Int64`, and scores are `float64`."""
    from swapshot.verdicts.reading import read_summary_table

    return read_summary_table(Path(path))
