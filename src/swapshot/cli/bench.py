"""`swapshot bench`."""

from typing import Annotated

import typer

from swapshot.cli.options import Cases, Tags, selection_of
from swapshot.cli.run import DryRun, SnakemakeArguments, Verbose, arguments_for
from swapshot.records.inquiries import BenchOptions, Method
from swapshot.run.launch import run_workflow
from swapshot.run.options import RunOptions

_BACKEND = "The backend to time. May repeat."
_REFERENCE = "The backend to compare it with. Default: `reference` in config.yaml."
_METHOD = "Compare CPU time side by side, or frame times in turn. Default: cpu if both renderers are software."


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
    """Say whether a backend draws each case's target frame more slowly than the reference, on this machine."""
    options = RunOptions(
        selection=selection_of(cases, backends, tags),
        stage="catch-up",
        bench=BenchOptions(reference=reference, method=method),
    )
    raise typer.Exit(run_workflow(options, arguments_for(dry_run, None, "", verbose, snakemake_arguments)))
