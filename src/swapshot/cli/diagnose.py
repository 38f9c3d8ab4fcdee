"""`swapshot diagnose`."""

from typing import Annotated

import typer

from swapshot.cli.options import Backends, Cases, Tags, selection_of
from swapshot.cli.run import DryRun, Jobs, Profile, Reference, Repeat, SnakemakeArguments, Verbose, arguments_for
from swapshot.records.diagnosis import USUAL_REPEATS, Question
from swapshot.records.errors import UsageError
from swapshot.run.launch import run_workflow
from swapshot.run.options import RunOptions

_PASSING = "Also replay the passing pairs again, to check that their pictures and captures do not vary."
_REDO = "Diagnose the selected pairs again even if their diagnoses are up to date."


def diagnose(
    snakemake_arguments: SnakemakeArguments = [],
    cases: Cases = [],
    backends: Backends = [],
    tags: Tags = [],
    reference: Reference = "",
    repeat: Repeat = USUAL_REPEATS,
    passing: Annotated[bool, typer.Option("--passing", help=_PASSING)] = False,
    redo: Annotated[bool, typer.Option("--redo", help=_REDO)] = False,
    dry_run: DryRun = False,
    jobs: Jobs = None,
    profile: Profile = "",
    verbose: Verbose = False,
) -> None:
    """Find out why a picture is wrong, and at which call it first goes wrong.

    Each selected pair with a wrong picture is checked for flakiness and for simple faults such as a flipped picture.
    It is then compared with a reference backend, draw by draw. A diagnosis never changes a pair's status.
    """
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
