"""`swapshot diagnose`."""

from typing import Annotated

import typer

from swapshot.cli.options import Backends, Cases, Tags, selection_of
from swapshot.cli.run import DryRun, Jobs, Profile, Reference, Repeat, SnakemakeArguments, Verbose, arguments_for
from swapshot.records.diagnosis import USUAL_REPEATS, Question
from swapshot.records.errors import UsageError
from swapshot.run.order import Order, hand_over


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
    order = Order(
        selection=selection_of(cases, backends, tags),
        redo=redo,
        short_output=not verbose,
        stage="catch-up",
        question=Question(reference=reference, repeat=repeat),
        passing=passing,
    )
    hand_over(order, [*arguments_for(dry_run, jobs, profile), *snakemake_arguments])
