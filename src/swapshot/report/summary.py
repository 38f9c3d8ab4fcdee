"""Write the summary of all pairs, and judge the selected ones."""

import fcntl
from collections.abc import Sequence

from swapshot.plan.pairs import Pair
from swapshot.plan.plan import Plan
from swapshot.records import layout
from swapshot.report.csv_files import SUMMARY, write_csv_files
from swapshot.report.failures import FAILURES, group_failures, write_failures
from swapshot.report.html.index import INDEX, write_html
from swapshot.report.junit import JUNIT, write_junit
from swapshot.report.markdown import MARKDOWN, write_markdown
from swapshot.report.outcome import Outcome, judge_all
from swapshot.report.row import Row, Verdict
from swapshot.report.terminal import console, print_changes, print_summary

_LOCK = layout.STATE / "summary.lock"


def write_summary(plan: Plan, run_in_progress: bool = False) -> list[Verdict]:
    return _judge_and_write(plan, plan.pairs, run_in_progress, None).verdicts


def summarise(
    plan: Plan, selected: list[Pair], run_in_progress: bool = False, baseline: Sequence[Row] | None = None
) -> int:
    """Write and print the summary, and give the exit code. `baseline` comes from `baseline.read_summary`."""
    outcome = _judge_and_write(plan, selected, run_in_progress, baseline)
    print_summary([verdict.row for verdict in outcome.selected])
    console().print(f"Report: {INDEX}")
    for doubt in outcome.doubts:
        console().print(doubt, style="bold red")
    if outcome.changes is not None:
        console().print()
        print_changes(outcome.changes, outcome.headline)
    return 0 if outcome.passed else 1


def discard_summary() -> None:
    """A run that is killed must not leave the verdicts of the one before for a gate to read."""
    for path in (SUMMARY, JUNIT, MARKDOWN, FAILURES, INDEX):
        path.unlink(missing_ok=True)


def _judge_and_write(
    plan: Plan, selected: list[Pair], run_in_progress: bool, baseline: Sequence[Row] | None
) -> Outcome:
    _LOCK.parent.mkdir(exist_ok=True)
    with _LOCK.open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)  # `status` may run beside a run, and each would sweep the other's files
        outcome = judge_all(plan, selected, run_in_progress, baseline)
        # The small files that gates read come first, in case the disk fills up.
        write_csv_files([verdict.row for verdict in outcome.verdicts])
        write_junit(outcome)
        write_markdown(outcome)
        groups = group_failures(outcome.verdicts)
        write_failures(groups)
        write_html(plan, outcome, groups)
        plan.hashes.save()
    return outcome
