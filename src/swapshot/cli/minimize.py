"""`swapshot minimize`."""

from typing import Annotated

import typer

from swapshot.cli.options import Backends, Cases, Tags, selection_of
from swapshot.cli.run import DryRun, Jobs, Profile, SnakemakeArguments, Verbose, arguments_for
from swapshot.records.errors import UsageError
from swapshot.records.inquiries import USUAL_MINUTES, MinimizeOptions
from swapshot.run.launch import run_workflow
from swapshot.run.options import RunOptions

_REFERENCE = (
    "Check each smaller trace against this backend, which draws the case correctly. "
    "The default is `reference` in config/config.yaml."
)
_MINUTES = "Stop each pair's search after N minutes, and keep the smallest trace found so far."
_REDO = "Start again from the whole trace, even if the pair already has a reproducer."


def minimize(
    snakemake_arguments: SnakemakeArguments = [],
    cases: Cases = [],
    backends: Backends = [],
    tags: Tags = [],
    reference: Annotated[str, typer.Option(metavar="BACKEND", help=_REFERENCE)] = "",
    minutes: Annotated[float, typer.Option(metavar="N", help=_MINUTES)] = USUAL_MINUTES,
    redo: Annotated[bool, typer.Option("--redo", help=_REDO)] = False,
    dry_run: DryRun = False,
    jobs: Jobs = None,
    profile: Profile = "",
    verbose: Verbose = False,
) -> None:
    """Cut the trace of each selected failing pair down to a small one that still fails.

    The reproducer is written to results/pairs/CASE/BACKEND/repro/, and repro.zip beside it is ready for a bug tracker.
    The exit code is 0 if every failing pair got one.
    """
    if not 0 < minutes < 10**6:
        raise UsageError(f"--minutes: {minutes:g} is out of range. Give a number above 0, such as 10 or 0.5.")
    options = RunOptions(
        selection=selection_of(cases, backends, tags),
        redo=redo,
        stage="catch-up",
        minimize=MinimizeOptions(reference=reference, minutes=minutes),
    )
    raise typer.Exit(run_workflow(options, arguments_for(dry_run, jobs, profile, verbose, snakemake_arguments)))
