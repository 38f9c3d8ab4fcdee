"""`swapshot run`."""

from pathlib import Path
from typing import Annotated

import typer

from swapshot.cli.options import Backends, Baseline, Cases, Shard, Tags, selection_of
from swapshot.records.diagnosis import USUAL_REPEATS, Question
from swapshot.records.errors import UsageError
from swapshot.run.location import WORKFLOW
from swapshot.run.order import Order, hand_over

SnakemakeArguments = Annotated[list[str], typer.Argument(metavar="[-- SNAKEMAKE ARGS]", show_default=False)]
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
    if snakemake_arguments and not snakemake_arguments[0].startswith("-"):
        raise UsageError(f"{snakemake_arguments[0]}: `run` takes no target. Select pairs with `--case GLOB`.")
    order = Order(
        selection=selection_of(cases, backends, tags, shard),
        baseline=str(baseline or ""),
        redo=redo,
        short_output=not verbose,
        question=question if diagnose else None,
    )
    hand_over(order, [*arguments_for(dry_run, jobs, profile), *snakemake_arguments])


def arguments_for(dry_run: bool, jobs: int | None, profile: str) -> list[str]:
    """Our options, as Snakemake's."""
    arguments = ["--dry-run"] if dry_run else []
    if profile:
        arguments += ["--profile", _profile_folder(profile)]
    if jobs:
        arguments += ["--jobs" if profile else "--cores", str(jobs)]
    return arguments


def _profile_folder(name: str) -> str:
    """The workspace's profile of that name, else ours, else whatever Snakemake makes of it."""
    folders = (root / "profiles" / name for root in (Path(), WORKFLOW))
    return next((str(folder) for folder in folders if folder.is_dir()), name)
