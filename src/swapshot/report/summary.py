"""Write the summary of all pairs, and judge the selected ones."""

from collections.abc import Sequence

from swapshot.plan.pairs import Pair
from swapshot.plan.plan import Plan
from swapshot.records import layout
from swapshot.report.csv_files import SUMMARY, write_csv_files
from swapshot.report.outcome import Outcome, judge_all
from swapshot.report.row import Row, Verdict
from swapshot.report.terminal import console, print_changes, print_summary


def write_summary(plan: Plan, run_in_progress: bool = False) -> list[Verdict]:
    outcome = judge_all(plan, plan.pairs, run_in_progress, None)
    _write(plan, outcome)
    return outcome.verdicts


def summarise(
    plan: Plan, selected: list[Pair], run_in_progress: bool = False, baseline: Sequence[Row] | None = None
) -> int:
    """Write and print the summary, and give the exit code. `baseline` comes from `baseline.read_summary`."""
    outcome = judge_all(plan, selected, run_in_progress, baseline)
    _write(plan, outcome)
    print_summary([verdict.row for verdict in outcome.selected])
    for doubt in outcome.doubts:
        console().print(doubt, style="bold red")
    if outcome.changes is not None:
        console().print()
        print_changes(outcome.changes, outcome.headline)
    return 0 if outcome.passed else 1


def discard_summary() -> None:
    """A run that is killed must not leave the verdicts of the one before for a gate to read."""
    for path in (
        SUMMARY,
        layout.RESULTS / "junit.xml",
        layout.RESULTS / "summary.md",
        layout.RESULTS / "report/index.html",
    ):
        path.unlink(missing_ok=True)


def _write(plan: Plan, outcome: Outcome) -> None:
    write_csv_files([verdict.row for verdict in outcome.verdicts])
    plan.hashes.save()
