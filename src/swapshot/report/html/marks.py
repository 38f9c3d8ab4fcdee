"""The page's marks of what changed since a baseline. They outlast the command that was given the baseline.

Nothing here reaches the gate, so a baseline that is only remembered cannot excuse a failure.
"""

from collections.abc import Sequence

from swapshot.records import layout
from swapshot.records.errors import UsageError
from swapshot.report.csv_files import write_csv
from swapshot.verdicts.changes import Change, changes_between
from swapshot.verdicts.gate import Gate
from swapshot.verdicts.reading import COMPARED, read_rows
from swapshot.verdicts.row import Row
from swapshot.verdicts.table import table_of


def remember_baseline(baseline: Sequence[Row]) -> None:
    """A copy, because the user's file may be the very summary that this command replaces."""
    write_csv(layout.LAST_BASELINE, table_of(baseline, COMPARED))


def baseline_marks(gate: Gate) -> list[Change] | None:
    """Of all pairs, except those that were neither selected nor run. None if no baseline is remembered."""
    try:
        baseline = read_rows(layout.LAST_BASELINE)
    except UsageError:  # absent or damaged, which must not cost the report
        return None
    rows = [verdict.row for verdict in gate.verdicts]
    left_out = {id(row) for row in rows if row.status == "pending"} - {id(verdict.row) for verdict in gate.selected}
    return [change for change in changes_between(baseline, rows) if id(change.row) not in left_out]
