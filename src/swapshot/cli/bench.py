"""`swapshot bench`."""

from typing import Annotated

import typer

from swapshot.cli.options import Cases, Tags, selection_of
from swapshot.cli.run import DryRun, SnakemakeArguments, Verbose, arguments_for
from swapshot.records.inquiries import BenchOptions, Method
from swapshot.run.launch import run_workflow
from swapshot.run.options import RunOptions

_BACKEND = "Time this backend. Repeat it to time several."
_REFERENCE = "Compare the times with those of this backend. The default is `reference` in config/config.yaml."
_METHOD = (
    "Choose what is compared: `cpu` runs both backends at once and compares their CPU time, and `frames` runs them in "
    "turn and compares frame times. The default is `cpu` if both are software renderers, and otherwise `frames`."
)


def bench(
    backends: Annotated[list[str], typer.Option("--backend", metavar="NAME", help=_BACKEND)],
    snakemake_arguments: SnakemakeArguments = [],
    reference: Annotated[str, typer.Option(metavar="BACKEND", help=_REFERENCE)] = "",
    cases: Cases = [],
    tags: Tags = [],
    method: Annotated[Method | None, typer.Option(help=_METHOD)] = None,
    dry_run: DryRun = False,
    verbose: Verbose = False,
) -> None:
    """Measure whether one backend is slower than another.

    The target frame of each selected case is looped on both backends, on this machine. The ratios are written to
    results/timing.csv, and the exit code is 1 if any case is slower.
    """
    options = RunOptions(
        selection=selection_of(cases, backends, tags),
        stage="catch-up",
        bench=BenchOptions(reference=reference, method=method),
    )
    raise typer.Exit(run_workflow(options, arguments_for(dry_run, None, "", verbose, snakemake_arguments)))
