"""The options that several commands share."""

import re
from pathlib import Path
from typing import Annotated

import typer

from swapshot.records.errors import UsageError
from swapshot.records.selection import Selection

_CASE = "Select the cases whose names match this pattern, such as 'city*'. Repeat it to select more."
_BACKEND = "Select the pairs on this backend. Repeat it to select more backends."
_TAG = "Select the cases that have this tag in the `tags` column of the cases table. Repeat it to select more tags."
_SHARD = "Split the selected pairs into N equal shards, and take only shard K, counting from 1."
_BASELINE = "Compare the results with this earlier summary.csv, and let the failures that it already has pass."

Cases = Annotated[list[str], typer.Option("--case", metavar="GLOB", help=_CASE)]
Backends = Annotated[list[str], typer.Option("--backend", metavar="NAME", help=_BACKEND)]
Tags = Annotated[list[str], typer.Option("--tag", metavar="TAG", help=_TAG)]
Shard = Annotated[str, typer.Option(metavar="K/N", help=_SHARD)]
Baseline = Annotated[Path | None, typer.Option(metavar="OLD.csv", help=_BASELINE)]


def selection_of(cases: list[str], backends: list[str], tags: list[str], shard: str = "1/1") -> Selection:
    match = re.fullmatch(r"(\d{1,6})/(\d{1,6})", shard)
    if not match or not 1 <= int(match[1]) <= int(match[2]):
        raise UsageError(f"--shard: {shard!r} does not name a shard. Write K/N with K from 1 to N, such as 2/4.")
    return Selection(tuple(cases), tuple(backends), tuple(tags), (int(match[1]), int(match[2])))
