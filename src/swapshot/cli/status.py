"""`swapshot status`."""

import typer

from swapshot.cli.options import Backends, Baseline, Cases, Shard, Tags, selection_of


def status(
    cases: Cases = [], backends: Backends = [], tags: Tags = [], shard: Shard = "1/1", baseline: Baseline = None
) -> None:
    """Print the present results and write the summary and the report again, without replaying anything.

    A pair whose result is missing or out of date is shown as pending. The exit code is the same as for `run`.
    """
    from swapshot.plan.lock import run_in_progress
    from swapshot.plan.plan import make_plan
    from swapshot.plan.selection import select
    from swapshot.report.summary import summarise
    from swapshot.verdicts.reading import read_rows

    selection = selection_of(cases, backends, tags, shard)
    earlier = read_rows(baseline) if baseline else None
    plan = make_plan()
    raise typer.Exit(summarise(plan, select(plan, selection), run_in_progress(), earlier))
