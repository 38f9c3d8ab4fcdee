"""`swapshot compare`."""

from pathlib import Path
from typing import Annotated

import typer

from swapshot.cli.options import Backends, Cases, Tags, selection_of


def compare(
    old: Annotated[Path, typer.Argument(metavar="OLD.csv", help="The summary to compare with.")],
    new: Annotated[Path, typer.Argument(metavar="NEW.csv", help="The summary to judge.")],
    cases: Cases = [],
    backends: Backends = [],
    tags: Tags = [],
    strict: Annotated[
        bool, typer.Option("--strict", help="Also exit 1 on pairs that were removed, excused or judged by neither.")
    ] = False,
) -> None:
    """List regressions and fixes between two summaries, and exit 1 on new failures."""
    from swapshot.report.comparison import compare_summaries

    raise typer.Exit(compare_summaries(old, new, selection_of(cases, backends, tags), strict))
