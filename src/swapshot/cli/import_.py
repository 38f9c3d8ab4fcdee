"""`swapshot import`."""

import contextlib
import io
from pathlib import Path
from typing import Annotated

import typer

from swapshot.cli.init import init
from swapshot.records import layout
from swapshot.records.errors import UsageError

_FILE = "Import this list: MobileGL's trace_cases.json, or Mesa's traces.yml or traces.toml."
_FILES = (
    "Look for the traces and goldens in this folder. For MobileGL, the default is fixtures/ beside the list. "
    "For Mesa, it is traces-db/ in the workspace, and then the list's download URL."
)
_MIRROR = "Download files that are Git LFS pointers from this base URL. It is saved as `mirror` in config/config.yaml."


def import_(
    file: Annotated[Path, typer.Argument(metavar="FILE", help=_FILE)],
    files: Annotated[Path | None, typer.Option(metavar="DIR", help=_FILES)] = None,
    mirror: Annotated[str, typer.Option(metavar="URL", help=_MIRROR)] = "",
) -> None:
    """Import cases and backends from MobileGL's or Mesa's list of traces.

    Cases and backends that are already there are not changed. If this folder is not a workspace, it becomes one.
    """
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
