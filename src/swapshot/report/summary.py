"""Write the summary of all pairs, and judge the selected ones."""

from pathlib import Path

from swapshot.plan.pairs import Pair
from swapshot.plan.plan import Plan
from swapshot.report.csv_files import write_csv_files
from swapshot.report.row import GOOD, Verdict
from swapshot.report.terminal import console, print_summary
from swapshot.report.verdict import judge


def write_summary(plan: Plan, run_in_progress: bool = False) -> list[Verdict]:
    verdicts = [judge(plan, pair, run_in_progress) for pair in plan.pairs]
    write_csv_files([verdict.row for verdict in verdicts])
    plan.hashes.save()
    return verdicts


def summarise(plan: Plan, selected: list[Pair], run_in_progress: bool = False, baseline: Path | None = None) -> int:
    """Write and print the summary, and give the exit code."""
    keys = {(pair.case, pair.backend) for pair in selected}
    rows = [v.row for v in write_summary(plan, run_in_progress) if (v.row.case, v.row.backend) in keys]
    print_summary(rows)
    pools = {pair.backend: plan.builds[pair.backend].pool for pair in selected if pair.steps}
    doubts = [f"{name}: {pool.unknown_build}" for name, pool in pools.items() if pool and pool.unknown_build]
    for doubt in doubts:
        console().print(doubt, style="bold red")
    return 0 if all(row.status in GOOD for row in rows) and not doubts else 1
