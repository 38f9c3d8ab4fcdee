"""`swapshot accept`."""

import contextlib
import re
from typing import Annotated

import typer

from swapshot.cli.options import Backends, Cases, Tags, selection_of
from swapshot.records.errors import UsageError

_PAIR = "Accept this case on this backend, even if the cases table expects it to fail. Repeat it for more pairs."
_SHA256 = (
    "Accept a pair only if its picture has this SHA-256; the first 12 digits are enough. Give one after each --pair, "
    "as the report's commands do. If any of the pictures has changed since you reviewed it, nothing is accepted."
)
_REFRESH = "Accept the pictures of passing pairs instead of failing ones, so that each matches its golden exactly."
_ALTERNATE = "Add the picture as another golden, instead of replacing the old ones. A match with any of them passes."
_SHARED = "Also change the golden for the case's other backends that use it. By default, they keep the old one."
_FORCE = "Accept a picture even if it has only one colour, which a driver that draws nothing would match too."
_DRY_RUN = "List the goldens and table rows that would change, and change nothing."


def accept(
    cases: Cases = [],
    backends: Backends = [],
    tags: Tags = [],
    # typer has no repeatable option of two values, so each --pair takes its case, and its backend is an argument.
    pair_cases: Annotated[list[str], typer.Option("--pair", metavar="CASE BACKEND", help=_PAIR)] = [],
    pair_backends: Annotated[list[str], typer.Argument(metavar="--pair CASE BACKEND", hidden=True)] = [],
    digests: Annotated[list[str], typer.Option("--sha256", metavar="DIGEST", help=_SHA256)] = [],
    refresh: Annotated[bool, typer.Option("--refresh", help=_REFRESH)] = False,
    alternate: Annotated[bool, typer.Option("--alternate", help=_ALTERNATE)] = False,
    shared: Annotated[bool, typer.Option("--shared", help=_SHARED)] = False,
    force: Annotated[bool, typer.Option("--force", help=_FORCE)] = False,
    dry_run: Annotated[bool, typer.Option("-n", "--dry-run", help=_DRY_RUN)] = False,
) -> None:
    """Make the current pictures of failing and new pairs their goldens.

    Nothing is replayed. Without --case, --backend, --tag or --pair, every failing and new pair is accepted.
    """
    from swapshot.editing.accept_apply import apply_accept, score_again
    from swapshot.editing.accept_plan import describe, plan_accept
    from swapshot.editing.candidates import changed_since_review, choose_pictures, exact_sharers, refuse_blank
    from swapshot.editing.staging import editing
    from swapshot.editing.undo import undo_command
    from swapshot.editing.wording import counted
    from swapshot.host.display import shared_display
    from swapshot.plan.lock import run_in_progress
    from swapshot.plan.plan import make_plan
    from swapshot.report.summary import write_summary
    from swapshot.report.terminal import print_summary

    selection, named = selection_of(cases, backends, tags), _named_pairs(pair_cases, pair_backends, digests)
    if digests and (cases or backends or tags):
        raise UsageError("--sha256: leave out --case, --backend and --tag, which would accept unreviewed pictures too.")
    with contextlib.nullcontext() if dry_run else editing(), shared_display():
        plan = make_plan()
        running = dry_run and run_in_progress()
        choice = choose_pictures(plan, selection, named, alternate=alternate, refresh=refresh, running=running)
        if changed := changed_since_review(plan, list(zip(named, digests, strict=False))):
            _say_why("Not accepted", changed)
            _say("Nothing was changed.")
            raise typer.Exit(1)
        if not force:
            refuse_blank(choice, plan.corpus, shared)
        if refresh and shared and not alternate:  # else each refresh would take the golden from another backend
            choice.candidates += exact_sharers(choice)
        planned = plan_accept(plan.corpus, choice.candidates, alternate=alternate, shared=shared)
        _say(*describe(planned))
        if not planned.changes:
            _say("Nothing to accept.")
        elif dry_run:
            _say("Nothing was changed. To make these changes, leave out -n.")
        else:
            _say(f"Accepted. To undo it: {undo_command(apply_accept(plan.corpus, planned))}")
            plan = make_plan()
            score_again(plan, planned.cells)
            rows = [verdict.row for verdict in write_summary(plan, plan.pairs).verdicts]
            print_summary([row for row in rows if (row.case, row.backend) in planned.cells])
    if refresh and choice.exact:
        _say(f"Nothing to refresh in {counted(len(choice.exact), 'pair')}: no pixel differs.")
    _say_why("Left alone", choice.left_alone)
    _say_why("Not accepted", choice.refused)
    raise typer.Exit(1 if choice.refused else 0)


def _named_pairs(cases: list[str], backends: list[str], digests: list[str]) -> list[tuple[str, str]]:
    if len(cases) != len(backends):
        raise UsageError("Select with --pair CASE BACKEND, which takes both names, or with --case, --backend or --tag.")
    if digests and len(digests) != len(cases):
        raise UsageError("--sha256: give one after each --pair CASE BACKEND, or none at all.")
    for digest in digests:
        if not re.fullmatch("[0-9a-fA-F]{12,64}", digest):
            raise UsageError(f"--sha256: {digest!r} is not 12 to 64 hexadecimal digits. Copy the whole command again.")
    return list(zip(cases, backends, strict=True))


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
