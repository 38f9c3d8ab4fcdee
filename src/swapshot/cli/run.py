"""`swapshot run`."""

from itertools import takewhile
from pathlib import Path
from typing import Annotated

import typer

from swapshot.cli.options import Backends, Baseline, Cases, Shard, Tags, selection_of
from swapshot.records.diagnosis import USUAL_REPEATS, Question
from swapshot.records.errors import UsageError
from swapshot.run.launch import own_or_ours, run_workflow
from swapshot.run.options import RunOptions

SnakemakeArguments = Annotated[
    list[str],
    typer.Argument(metavar="[-- SNAKEMAKE ARGS]", help="Snakemake's options, and further targets.", show_default=False),
]
DryRun = Annotated[bool, typer.Option("-n", "--dry-run", help="Only list the steps that would run.")]
Jobs = Annotated[
    int | None, typer.Option("-j", "--jobs", min=1, metavar="N", help="Steps at once. Default: one a core.")
]
Profile = Annotated[str, typer.Option(metavar="NAME", help="A Snakemake profile, such as slurm.")]
Verbose = Annotated[bool, typer.Option("-v", "--verbose", help="Show Snakemake's own output.")]
Reference = Annotated[
    str,
    typer.Option(metavar="BACKEND", help="The backend that a diagnosis trusts. Default: `reference` in config.yaml."),
]
Repeat = Annotated[int, typer.Option(min=0, metavar="N", help="Further replays by which a diagnosis finds flakiness.")]


def run(
    snakemake_arguments: SnakemakeArguments = [],
    cases: Cases = [],
    backends: Backends = [],
    tags: Tags = [],
    dry_run: DryRun = False,
    jobs: Jobs = None,
    redo: Annotated[bool, typer.Option("--redo", help="Replay the selected pairs even if they are current.")] = False,
    diagnose: Annotated[bool, typer.Option("--diagnose", help="Then diagnose the wrong pictures.")] = False,
    reference: Reference = "",
    repeat: Repeat = USUAL_REPEATS,
    shard: Shard = "1/1",
    baseline: Baseline = None,
    profile: Profile = "",
    verbose: Verbose = False,
) -> None:
    """Bring the selected pairs up to date, then print and write the summary."""
    question = Question(reference=reference, repeat=repeat)
    if question != Question() and not diagnose:
        raise UsageError("--reference and --repeat steer a diagnosis. Add --diagnose.")
    options = RunOptions(
        selection=selection_of(cases, backends, tags, shard),
        baseline=str(baseline or ""),
        targets=tuple(takewhile(lambda word: not word.startswith("-"), snakemake_arguments)),
        redo=redo,
        question=question if diagnose else None,
    )
    raise typer.Exit(run_workflow(options, arguments_for(dry_run, jobs, profile, verbose, snakemake_arguments)))


def arguments_for(dry_run: bool, jobs: int | None, profile: str, verbose: bool, given: list[str]) -> list[str]:
    """Our options as Snakemake's, and then those that the user gave it."""
    arguments = ["--dry-run"] if dry_run else []
    if profile:
        folder = own_or_ours(f"profiles/{profile}")
        arguments.append(f"--profile={folder if Path(folder).is_dir() else profile}")
    if jobs:
        arguments.append(f"--{'jobs' if profile else 'cores'}={jobs}")
    if not verbose:
        arguments.append("--logger=swapshot")
    return [*arguments, *given]
