"""`swapshot run`."""

from typing import Annotated

import typer

from swapshot.cli.options import Backends, Baseline, Cases, Shard, Tags, selection_of
from swapshot.run.order import Order, hand_over


def run(
    snakemake_arguments: Annotated[list[str], typer.Argument(metavar="[-- SNAKEMAKE ARGS]", show_default=False)] = [],
    cases: Cases = [],
    backends: Backends = [],
    tags: Tags = [],
    dry_run: Annotated[bool, typer.Option("-n", "--dry-run", help="Only list the steps that would run.")] = False,
    jobs: Annotated[int | None, typer.Option("-j", "--jobs", min=1, help="Cores to use. Default: all.")] = None,
    redo: Annotated[bool, typer.Option("--redo", help="Replay the selected pairs even if they are current.")] = False,
    shard: Shard = "1/1",
    baseline: Baseline = None,
    verbose: Annotated[bool, typer.Option("-v", "--verbose", help="Show Snakemake's own output.")] = False,
) -> None:
    """Bring the selected pairs up to date, then print and write the summary."""
    order = Order(
        selection=selection_of(cases, backends, tags, shard),
        baseline=str(baseline or ""),
        redo=redo,
        short_output=not verbose,
    )
    arguments = [*(["--cores", str(jobs)] if jobs else []), *(["--dry-run"] if dry_run else [])]
    hand_over(order, [*arguments, *snakemake_arguments])
