"""`swapshot add`."""

from pathlib import Path
from typing import Annotated

import typer


def add(
    trace: Annotated[Path, typer.Argument(metavar="TRACE", help="A .trace or .pat file, or an archive with one.")],
    name: Annotated[str | None, typer.Option("--name", metavar="NAME", help="Default: the trace's.")] = None,
    trace_file: Annotated[str | None, typer.Option(metavar="MEMBER", help="Which trace of an archive.")] = None,
    target_call: Annotated[int | None, typer.Option(metavar="N", min=0, help="Take the picture at this call.")] = None,
    target_swap: Annotated[
        int | None, typer.Option(metavar="N", min=0, help="Or at this swap, from 0. Default: the last.")
    ] = None,
    backend: Annotated[
        str, typer.Option(metavar="NAME", help="Makes the golden. Default: `reference`, or the only one.")
    ] = "",
    force: Annotated[bool, typer.Option("--force", help="Also take a blank picture, or a trace with gaps.")] = False,
) -> None:
    """Make a case of a trace: pack it, replay it for a golden, and append its row."""
    from swapshot.corpus.load import load_corpus
    from swapshot.editing.adding import add_case
    from swapshot.editing.staging import editing
    from swapshot.escapes import printable
    from swapshot.host.display import shared_display

    cells = {"name": name, "trace_file": trace_file, "target_call": target_call, "target_swap": target_swap}
    asked = {column: value for column, value in cells.items() if value is not None}
    with editing(), shared_display():
        for line in add_case(load_corpus(), trace, asked, backend, force):
            print(printable(line))
    print("Next: swapshot run")
