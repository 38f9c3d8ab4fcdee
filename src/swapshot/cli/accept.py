"""`swapshot accept`."""

import contextlib
from typing import Annotated

import typer

from swapshot.cli.options import Backends, Cases, Tags, selection_of
from swapshot.records.errors import UsageError

# typer has no repeatable option of two values, so each --pair takes its case, and its backend arrives as an argument.
PairCases = Annotated[list[str], typer.Option("--pair", metavar="CASE BACKEND", help="Exactly this pair. May repeat.")]
PairBackends = Annotated[list[str], typer.Argument(metavar="--pair CASE BACKEND", hidden=True)]


def accept(
    cases: Cases = [],
    backends: Backends = [],
    tags: Tags = [],
    pair_cases: PairCases = [],
    pair_backends: PairBackends = [],
    refresh: Annotated[
        bool, typer.Option("--refresh", help="Take the passing pairs instead, so that each has an exact golden.")
    ] = False,
    alternate: Annotated[bool, typer.Option("--alternate", help="Keep the old goldens beside the new one.")] = False,
    shared: Annotated[
        bool, typer.Option("--shared", help="Also for the case's other backends that share the golden.")
    ] = False,
    force: Annotated[bool, typer.Option("--force", help="Also take a picture of one colour.")] = False,
    dry_run: Annotated[bool, typer.Option("-n", "--dry-run", help="Only show what would change.")] = False,
) -> None:
    """Make the pictures of the selected failing and new pairs their goldens, with no replay."""
    from swapshot.editing.acceptance import plan_acceptance
    from swapshot.editing.accepting import carry_out, describe, score_again
    from swapshot.editing.candidates import exact_sharers, refuse_blank, sort_out
    from swapshot.editing.staging import editing
    from swapshot.editing.undo import undo_command
    from swapshot.editing.wording import counted
    from swapshot.host.display import shared_display
    from swapshot.plan.lock import run_in_progress
    from swapshot.plan.plan import make_plan
    from swapshot.report.summary import write_summary
    from swapshot.report.terminal import print_summary

    if len(pair_cases) != len(pair_backends):
        raise UsageError("Select with --pair CASE BACKEND, which takes both names, or with --case, --backend or --tag.")
    selection, named = selection_of(cases, backends, tags), list(zip(pair_cases, pair_backends, strict=True))
    with contextlib.nullcontext() if dry_run else editing(), shared_display():
        plan = make_plan()
        running = dry_run and run_in_progress()
        sorting = sort_out(plan, selection, named, alternate=alternate, refresh=refresh, running=running)
        if not force:
            refuse_blank(sorting, plan.corpus, shared)
        if refresh and shared and not alternate:  # else each refresh would take the golden from another backend
            sorting.candidates += exact_sharers(sorting)
        acceptance = plan_acceptance(plan.corpus, sorting.candidates, alternate=alternate, shared=shared)
        _say(*describe(acceptance))
        if not acceptance.changes:
            _say("Nothing to accept.")
        elif dry_run:
            _say("Nothing was changed. To do this, leave out -n.")
        else:
            _say(f"Accepted. To undo it: {undo_command(carry_out(plan.corpus, acceptance))}")
            plan = make_plan()
            score_again(plan, acceptance.cells)
            rows = [verdict.row for verdict in write_summary(plan, plan.pairs).verdicts]
            print_summary([row for row in rows if (row.case, row.backend) in acceptance.cells])
    if refresh and sorting.exact:
        _say(f"Nothing to refresh in {counted(len(sorting.exact), 'pair')}: no pixel differs.")
    _say_why("Left alone", sorting.left_alone)
    _say_why("Not accepted", sorting.refused)
    raise typer.Exit(1 if sorting.refused else 0)


def _say(*lines: str) -> None:
    from swapshot.escapes import printable

    for line in lines:
        print(printable(line))


def _say_why(label: str, reasons: dict[tuple[str, str], str]) -> None:
    """Each different reason once."""
    from swapshot.editing.wording import some

    for reason in dict.fromkeys(reasons.values()):
        names = some(f"{case} on {backend}" for (case, backend), own in reasons.items() if own == reason)
        _say(f"{label}: {names}", f"  {reason}")
