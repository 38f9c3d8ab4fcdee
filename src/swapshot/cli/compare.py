"""`swapshot compare`."""

from pathlib import Path
from typing import Annotated

import typer

from swapshot.cli.options import Backends, Cases, Tags, selection_of

_STRICT = "Also exit 1 if a pair was removed, is no longer checked, or has a verdict in neither summary."


def compare(
    old: Annotated[Path, typer.Argument(metavar="OLD.csv", help="This earlier summary.csv is the baseline.")],
    new: Annotated[Path, typer.Argument(metavar="NEW.csv", help="This newer summary.csv is checked for new failures.")],
    cases: Cases = [],
    backends: Backends = [],
    tags: Tags = [],
    strict: Annotated[bool, typer.Option("--strict", help=_STRICT)] = False,
) -> None:
    """List the regressions and fixes between two summaries.

    The exit code is 1 if there is a new failure. This command needs no workspace.
    """
    from swapshot.report.comparison import compare_summaries

    raise typer.Exit(compare_summaries(old, new, selection_of(cases, backends, tags), strict))
