"""`swapshot import`."""

import contextlib
import io
from pathlib import Path
from typing import Annotated

import typer

from swapshot.cli.init import init
from swapshot.records import layout


def import_(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="A trace_cases.json or a traces.yml.")],
    files: Annotated[
        Path | None,
        typer.Option(
            metavar="DIR", help="Where its traces and goldens are. Default: fixtures beside it, or traces-db."
        ),
    ] = None,
) -> None:
    """Add the cases and backends of MobileGL's trace_cases.json or Mesa's traces.yml."""
    from swapshot.editing.importing import import_cases, read_foreign
    from swapshot.escapes import printable
    from swapshot.plan.lock import workspace_lock

    foreign = read_foreign(file, files)
    if not layout.CONFIG.exists():
        with contextlib.redirect_stdout(io.StringIO()):  # its advice is for an empty table
            init(Path())
        print(f"Made a workspace in {Path.cwd()}.")
    with workspace_lock():
        for line in import_cases(foreign):
            print(printable(line))
