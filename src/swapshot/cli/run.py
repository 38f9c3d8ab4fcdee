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

_SNAKEMAKE = "Pass these options and extra targets on to Snakemake. Write them last, after `--`."
_JOBS = "Run up to N steps at the same time. The default is one for each core."
_PROFILE = "Run with this Snakemake profile, such as slurm."
_REFERENCE = (
    "Look for the first bad draw by comparing with this backend, which draws the case correctly. "
    "The default is `reference` in config/config.yaml."
)
_REPEAT = "Replay each diagnosed pair N more times, to find out whether it is flaky."
_REDO = "Replay the selected pairs even if their results are up to date."
_DIAGNOSE = (
    "After the run, diagnose each wrong picture, as `swapshot diagnose` does. "
    "--reference and --repeat apply only with this option."
)

SnakemakeArguments = Annotated[
    list[str], typer.Argument(metavar="-- SNAKEMAKE ARGS", help=_SNAKEMAKE, show_default=False)
]
DryRun = Annotated[bool, typer.Option("-n", "--dry-run", help="List the steps that would run, without running them.")]
Jobs = Annotated[int | None, typer.Option("-j", "--jobs", min=1, metavar="N", help=_JOBS)]
Profile = Annotated[str, typer.Option(metavar="NAME", help=_PROFILE)]
Verbose = Annotated[bool, typer.Option("-v", "--verbose", help="Show Snakemake's own output.")]
Reference = Annotated[str, typer.Option(metavar="BACKEND", help=_REFERENCE)]
Repeat = Annotated[int, typer.Option(min=0, metavar="N", help=_REPEAT)]


def run(
    snakemake_arguments: SnakemakeArguments = [],
    cases: Cases = [],
    backends: Backends = [],
    tags: Tags = [],
    dry_run: DryRun = False,
    jobs: Jobs = None,
    redo: Annotated[bool, typer.Option("--redo", help=_REDO)] = False,
    diagnose: Annotated[bool, typer.Option("--diagnose", help=_DIAGNOSE)] = False,
    reference: Reference = "",
    repeat: Repeat = USUAL_REPEATS,
    shard: Shard = "1/1",
    baseline: Baseline = None,
    profile: Profile = "",
    verbose: Verbose = False,
) -> None:
    """Replay, score and capture the selected pairs, and write the summary and the report.

    A pair is one case on one backend, and all pairs are selected by default. Only the steps that failed before or
    whose inputs have changed are run. The exit code is 0 if every selected pair is pass, xfail or skipped.
    """
    question = Question(reference=reference, repeat=repeat)
    if question != Question() and not diagnose:
        raise UsageError("--reference and --repeat apply only to a diagnosis. Add --diagnose, or leave them out.")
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
