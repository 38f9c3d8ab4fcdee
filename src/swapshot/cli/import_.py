"""`swapshot import`."""

import contextlib
import io
from pathlib import Path
from typing import Annotated

import typer

from swapshot.cli.init import init
from swapshot.records import layout
from swapshot.records.errors import UsageError


def import_(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="A trace_cases.json, a traces.yml or a traces.toml.")],
    files: Annotated[
        Path | None,
        typer.Option(
            metavar="DIR", help="Where its traces and goldens are. Default: fixtures beside it, or its download URL."
        ),
    ] = None,
    mirror: Annotated[str, typer.Option(metavar="URL", help="Set `mirror`, where Git LFS pointers are fetched.")] = "",
) -> None:
    """Add the cases and backends of MobileGL's trace_cases.json or Mesa's list of traces."""
    from swapshot.downloads.urls import checked_url
    from swapshot.editing.importing import import_cases, read_foreign
    from swapshot.escapes import printable
    from swapshot.plan.lock import workspace_lock

    try:
        mirror = mirror and checked_url(mirror)
    except ValueError as error:
        raise UsageError(f"--mirror: {error}.") from error
    foreign = read_foreign(file, files)
    if not layout.CONFIG.exists():
        with contextlib.redirect_stdout(io.StringIO()):  # its advice is for an empty table
            init(Path())
        print(f"Made a workspace in {Path.cwd()}.")
    with workspace_lock():
        for line in import_cases(foreign, mirror):
            print(printable(line))
