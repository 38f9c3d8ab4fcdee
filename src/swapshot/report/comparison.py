"""Judge one summary file by another."""

from fnmatch import fnmatchcase
from pathlib import Path

from swapshot.records.errors import UsageError
from swapshot.records.selection import Selection
from swapshot.report.baseline import read_summary
from swapshot.report.changes import STOPS_COMPARE, STOPS_STRICT, changes_between, is_judged
from swapshot.report.row import Row
from swapshot.report.terminal import print_changes


def compare_summaries(old_path: Path, new_path: Path, selection: Selection, strict: bool) -> int:
    """Print the changes, and give the exit code."""
    old, new = read_summary(old_path), read_summary(new_path)
    _refuse_idle_filters(new_path, new, selection)
    rows = [row for row in new if _holds(selection, row)]
    if all(row.status == "skipped" for row in rows):
        raise UsageError(f"{new_path}: nothing is selected that is not skipped, so there is nothing to judge.")
    changes = [change for change in changes_between(old, new) if _holds(selection, change.row)]
    stoppers = sum(change.kind in (STOPS_STRICT if strict else STOPS_COMPARE) for change in changes)
    pairs = f"{len(rows):,} pair{'' if len(rows) == 1 else 's'}"
    if stoppers:
        print_changes(changes, f"Failed: {stoppers:,} change{' needs' if stoppers == 1 else 's need'} attention")
        return 1
    if not any(is_judged(row) and row.status != "skipped" for row in rows):
        print_changes(changes, f"Failed: none of {pairs} was judged")
        return 1
    print_changes(changes, f"Passed: no new failure in {pairs}")
    return 0


def _holds(selection: Selection, row: Row) -> bool:
    return (
        (not selection.cases or any(row.case == glob or fnmatchcase(row.case, glob) for glob in selection.cases))
        and (not selection.backends or row.backend in selection.backends)
        and (not selection.tags or not set(selection.tags).isdisjoint(row.tags.split("|")))
    )


def _refuse_idle_filters(path: Path, rows: list[Row], selection: Selection) -> None:
    """A mistyped filter must not let the gate pass."""
    filters = {
        **{f"--case {glob}": Selection(cases=(glob,)) for glob in selection.cases},
        **{f"--backend {name}": Selection(backends=(name,)) for name in selection.backends},
        **{f"--tag {tag}": Selection(tags=(tag,)) for tag in selection.tags},
    }
    if idle := [option for option, alone in filters.items() if not any(_holds(alone, row) for row in rows)]:
        raise UsageError(*(f"{option}: fits no row of {path}. Check its spelling." for option in idle))
