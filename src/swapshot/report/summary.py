"""Write the summary of all pairs, and judge the selected ones."""

from collections.abc import Sequence

from swapshot.host.locks import locked
from swapshot.plan.pairs import Pair
from swapshot.plan.plan import Plan
from swapshot.records import layout
from swapshot.report.csv_files import write_csv_files
from swapshot.report.failures import group_failures, write_failures
from swapshot.report.html.index import write_html
from swapshot.report.html.marks import remember_baseline
from swapshot.report.junit import write_junit
from swapshot.report.markdown import write_markdown
from swapshot.report.terminal import print_outcome
from swapshot.verdicts.gate import Gate, judge_all
from swapshot.verdicts.row import Row


def summarise(
    plan: Plan, selected: list[Pair], run_in_progress: bool = False, baseline: Sequence[Row] | None = None
) -> int:
    """Write and print the summary, and give the exit code."""
    gate = write_summary(plan, selected, run_in_progress, baseline)
    print_outcome(gate.outcome)
    return 0 if gate.passed else 1


def write_summary(
    plan: Plan, selected: list[Pair], run_in_progress: bool = False, baseline: Sequence[Row] | None = None
) -> Gate:
    with locked(layout.LOCKS / "summary"):  # `status` may run beside a run, and each would sweep the other's files
        gate = judge_all(plan, selected, run_in_progress, baseline)
        # The small files that gates read come first, in case the disk fills up.
        write_csv_files([verdict.row for verdict in gate.verdicts])
        layout.WITHDRAWN_SUMMARY.unlink(missing_ok=True)
        write_junit(gate)
        write_markdown(gate)
        groups = group_failures(gate.verdicts)
        write_failures(groups, gate.verdicts)
        if baseline:
            remember_baseline(baseline)
        write_html(plan, gate, groups)
        plan.hashes.save()
    return gate
