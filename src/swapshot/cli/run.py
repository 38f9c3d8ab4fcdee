"""`swapshot run`."""

from pathlib import Path
from typing import Annotated

import typer

from swapshot.cli.options import Backends, Baseline, Cases, Shard, Tags, selection_of
from swapshot.run.location import WORKFLOW
from swapshot.run.order import Order, hand_over


def run(
    snakemake_arguments: Annotated[list[str], typer.Argument(metavar="[-- SNAKEMAKE ARGS]", show_default=False)] = [],
    cases: Cases = [],
    backends: Backends = [],
    tags: Tags = [],
    dry_run: Annotated[bool, typer.Option("-n", "--dry-run", help="Only list the steps that would run.")] = False,
    jobs: Annotated[
        int | None, typer.Option("-j", "--jobs", min=1, metavar="N", help="Steps at once. Default: one a core.")
    ] = None,
    redo: Annotated[bool, typer.Option("--redo", help="Replay the selected pairs even if they are current.")] = False,
    shard: Shard = "1/1",
    baseline: Baseline = None,
    profile: Annotated[str, typer.Option(metavar="NAME", help="A Snakemake profile, such as slurm.")] = "",
    verbose: Annotated[bool, typer.Option("-v", "--verbose", help="Show Snakemake's own output.")] = False,
) -> None:
    """Bring the selected pairs up to date, then print and write the summary."""
    order = Order(
        selection=selection_of(cases, backends, tags, shard),
        baseline=str(baseline or ""),
        redo=redo,
        short_output=not verbose,
    )
    arguments = ["--dry-run"] if dry_run else []
    if profile:
        arguments += ["--profile", _profile_folder(profile)]
    if jobs:
        arguments += ["--jobs" if profile else "--cores", str(jobs)]
    hand_over(order, [*arguments, *snakemake_arguments])


def _profile_folder(name: str) -> str:
    """The workspace's profile of that name, else ours, else whatever Snakemake makes of it."""
    folders = (root / "profiles" / name for root in (Path(), WORKFLOW))
    return next((str(folder) for folder in folders if folder.is_dir()), name)
