"""Judge one summary file by another."""

from functools import partial
from pathlib import Path

import pandas as pd

from swapshot.plan.selection import case_fits
from swapshot.records.errors import UsageError
from swapshot.records.selection import Selection
from swapshot.report.terminal import print_changes
from swapshot.verdicts.changes import STOPS_COMPARE, STOPS_STRICT, changes_between, is_judged
from swapshot.verdicts.gate import count_pairs
from swapshot.verdicts.reading import COMPARED, read_summary_table
from swapshot.verdicts.table import PAIR, rows_of


def compare_summaries(old_path: Path, new_path: Path, selection: Selection, strict: bool) -> int:
    """Print the changes, and give the exit code."""
    old, new = (read_summary_table(path, COMPARED) for path in (old_path, new_path))
    if idle := [option for masks in _filters(new, selection) for option, mask in masks.items() if not mask.any()]:
        # A mistyped filter must not let the gate pass.
        raise UsageError(*(f"{option}: fits no row of {new_path}. Check its spelling." for option in idle))
    rows = rows_of(new[_selected(new, selection)])
    if all(row.status == "skipped" for row in rows):
        raise UsageError(f"{new_path}: every selected pair is skipped, so there is nothing to judge.")
    # A pair is selected by its new row, whose tags may have changed, or by its old one if it was removed.
    removed = ~old.set_index(PAIR).index.isin(new.set_index(PAIR).index)
    kept = old.set_index(PAIR).index.isin([(row.case, row.backend) for row in rows])
    changes = changes_between(rows_of(old[(_selected(old, selection) & removed) | kept]), rows)
    stoppers = sum(change.kind in (STOPS_STRICT if strict else STOPS_COMPARE) for change in changes)
    pairs = count_pairs(len(rows))
    if stoppers:
        print_changes(changes, f"Failed: {stoppers:,} change{' needs' if stoppers == 1 else 's need'} attention")
        return 1
    if not any(is_judged(row) and row.status != "skipped" for row in rows):
        print_changes(changes, f"Failed: none of {pairs} was judged")
        return 1
    print_changes(changes, f"Passed: no new failure in {pairs}")
    return 0


def _filters(table: pd.DataFrame, selection: Selection) -> "list[dict[str, pd.Series[bool]]]":
    """For each kind of filter, the rows that each of its options fits."""
    tags = table["tags"].str.split("|")
    return [
        {f"--case {glob}": table["case"].map(partial(case_fits, pattern=glob)) for glob in selection.cases},
        {f"--backend {name}": table["backend"] == name for name in selection.backends},
        {f"--tag {tag}": tags.explode().eq(tag).groupby(level=0).any() for tag in selection.tags},
    ]


def _selected(table: pd.DataFrame, selection: Selection) -> "pd.Series[bool]":
    selected = pd.Series(True, table.index)
    for masks in filter(None, _filters(table, selection)):
        selected &= pd.DataFrame(masks).any(axis=1)
    return selected
