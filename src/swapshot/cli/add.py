"""`swapshot add`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from swapshot.host.shell import expand_patterns
from swapshot.records.errors import StepError, UsageError

if TYPE_CHECKING:
    from swapshot.editing.new_cases import Intake

_TRACES = "Add these trace files, or archives that hold a trace."
_NAME = "Give the case this name, if you add a single trace. The default is the trace's file name without its suffix."
_MEMBER = "Use this file in the archive, if the archive holds several traces."
_CALL = "Take the picture at this call number. Repeat it to make one case for each call."
_SWAP = (
    "Take the picture at this swap, counting from 0. Repeat it to make one case for each swap. "
    "Without a target, the picture is taken at the last swap."
)
_BACKEND = (
    "Draw the goldens with this backend. "
    "The default is `reference` in config/config.yaml, or else the only backend that can replay the trace."
)
_FORCE = "Add the case even if its picture has only one colour, or its trace lacks data that a replay needs."


def add(
    traces: Annotated[list[Path], typer.Argument(metavar="TRACE", help=_TRACES)],
    name: Annotated[str | None, typer.Option("--name", metavar="NAME", help=_NAME)] = None,
    trace_file: Annotated[str | None, typer.Option(metavar="MEMBER", help=_MEMBER)] = None,
    calls: Annotated[list[int], typer.Option("--target-call", metavar="N", min=0, help=_CALL)] = [],
    swaps: Annotated[list[int], typer.Option("--target-swap", metavar="N", min=0, help=_SWAP)] = [],
    backend: Annotated[str, typer.Option(metavar="NAME", help=_BACKEND)] = "",
    force: Annotated[bool, typer.Option("--force", help=_FORCE)] = False,
) -> None:
    """Add traces to the workspace as new cases.

    Each trace is compressed into traces/ and replayed once. The picture becomes the golden, and the case gets a row
    in the table of cases.
    """
    from swapshot.corpus.load import load_corpus
    from swapshot.editing.adding import sweep_scratch
    from swapshot.editing.new_cases import asked_rows, take_in
    from swapshot.editing.staging import editing
    from swapshot.host.display import shared_display
    from swapshot.host.processes import interrupt_on_termination

    rows = asked_rows(expand_patterns(traces), name, trace_file, calls, swaps)
    interrupt_on_termination()
    with editing(), shared_display():
        corpus = load_corpus()
        corpus.settings.downloads.unset_tokens()
        intake = take_in(corpus, rows, backend)
        if len(intake.refused) == len(rows):
            raise _mistakes_of(intake)
        sweep_scratch(corpus)
        if not _add_each(intake, force):
            raise typer.Exit(1)


def _mistakes_of(intake: "Intake") -> UsageError:
    return UsageError(*(mistake for _, error in intake.refused for mistake in error.args))


def _add_each(intake: "Intake", force: bool) -> bool:
    """Each case is in the table before the next is replayed, so a failure or a kill costs only that one."""
    from swapshot.corpus.load import load_corpus
    from swapshot.editing.adding import add_case
    from swapshot.report.console import print_mistakes

    for listing in intake.listed:
        _say(f"{listing.case.name} is already in the table ({listing.place}), so it was not added again.")
    print_mistakes(_mistakes_of(intake))
    added: list[str] = []
    failed = [name for name, _ in intake.refused]
    names = [new.case.name for new in intake.new]
    try:
        for number, new in enumerate(intake.new, 1):
            _say(f"[{number}/{len(names)}] Replaying {new.case.name} on {new.build.backend.name}.")
            corpus = load_corpus()
            try:
                facts = add_case(corpus, new, force)
            except (StepError, UsageError) as error:
                failed.append(new.case.name)
                print_mistakes(error)
            else:
                added.append(new.case.name)
                _say(*facts)
    finally:
        left = [name for name in names if name not in added and name not in failed]
        _sum_up(added, len(intake.listed), failed, left)
    return not failed


def _sum_up(added: list[str], listed: int, failed: list[str], left: list[str]) -> None:
    from swapshot.editing.wording import counted, some

    if len(added) + listed + len(failed) + len(left) > 1:
        _say("", f"Added {counted(len(added), 'case')}." + (f" The table already had {listed}." if listed else ""))
        if failed:
            _say(f"Not added, for the reasons above: {', '.join(failed)}")
    if left:
        _say(f"Stopped before adding {some(left)}. Run the same command again to continue.")
    elif added:
        _say("Next: swapshot run")


def _say(*lines: str) -> None:
    from swapshot.escapes import printable

    for line in lines:
        print(printable(line), flush=True)  # in order with the errors, also in a log
