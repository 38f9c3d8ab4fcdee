"""`swapshot run` and `swapshot status`."""

from typing import Annotated

import typer

from swapshot.cli.options import Backends, Cases, Tags
from swapshot.run.order import Order, hand_over


def run(
    snakemake_arguments: Annotated[list[str], typer.Argument(metavar="[-- SNAKEMAKE ARGS]", show_default=False)] = [],
    cases: Cases = [],
    backends: Backends = [],
    tags: Tags = [],
    dry_run: Annotated[bool, typer.Option("-n", "--dry-run", help="Only list the steps that would run.")] = False,
    jobs: Annotated[int | None, typer.Option("-j", "--jobs", min=1, help="Cores to use. Default: all.")] = None,
    redo: Annotated[bool, typer.Option("--redo", help="Replay the selected pairs even if they are current.")] = False,
    verbose: Annotated[bool, typer.Option("-v", "--verbose", help="Show Snakemake's own output.")] = False,
) -> None:
    """Bring the selected pairs up to date, then print and write the summary."""
    order = Order(cases=tuple(cases), backends=tuple(backends), tags=tuple(tags), redo=redo, short_output=not verbose)
    arguments = [*(["--cores", str(jobs)] if jobs else []), *(["--dry-run"] if dry_run else [])]
    hand_over(order, [*arguments, *snakemake_arguments])


def status(cases: Cases = [], backends: Backends = [], tags: Tags = []) -> None:
    """Write and print the summary again, running nothing."""
    from swapshot.plan.lock import run_in_progress
    from swapshot.plan.plan import make_plan
    from swapshot.plan.selection import Selection, select
    from swapshot.report.summary import summarise

    plan = make_plan()
    pairs = select(plan, Selection(cases=tuple(cases), backends=tuple(backends), tags=tuple(tags)))
    raise typer.Exit(summarise(plan, pairs, run_in_progress()))
