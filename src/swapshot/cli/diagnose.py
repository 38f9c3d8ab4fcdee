"""`swapshot diagnose`."""

from typing import Annotated

import typer

from swapshot.cli.options import Backends, Cases, Tags, selection_of
from swapshot.cli.run import DryRun, Jobs, Profile, Reference, Repeat, SnakemakeArguments, Verbose, arguments_for
from swapshot.records.diagnosis import USUAL_REPEATS, Question
from swapshot.records.errors import UsageError
from swapshot.run.launch import run_workflow
from swapshot.run.options import RunOptions


def diagnose(
    snakemake_arguments: SnakemakeArguments = [],
    cases: Cases = [],
    backends: Backends = [],
    tags: Tags = [],
    reference: Reference = "",
    repeat: Repeat = USUAL_REPEATS,
    passing: Annotated[
        bool, typer.Option("--passing", help="Also check that right pictures and their captures are stable.")
    ] = False,
    redo: Annotated[bool, typer.Option("--redo", help="Diagnose anew even if a diagnosis is current.")] = False,
    dry_run: DryRun = False,
    jobs: Jobs = None,
    profile: Profile = "",
    verbose: Verbose = False,
) -> None:
    """Find out why a picture is wrong, and at which call it first goes wrong."""
    if passing and not repeat:
        raise UsageError("--passing compares repeated replays, so it needs a --repeat of 1 or more.")
    options = RunOptions(
        selection=selection_of(cases, backends, tags),
        redo=redo,
        stage="catch-up",
        question=Question(reference=reference, repeat=repeat),
        passing=passing,
    )
    raise typer.Exit(run_workflow(options, arguments_for(dry_run, jobs, profile, verbose, snakemake_arguments)))
