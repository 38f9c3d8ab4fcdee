"""The options that several commands share."""

import re
from pathlib import Path
from typing import Annotated

import typer

from swapshot.records.errors import UsageError
from swapshot.records.selection import Selection

Cases = Annotated[list[str], typer.Option("--case", metavar="GLOB", help="Only these cases. May repeat.")]
Backends = Annotated[list[str], typer.Option("--backend", metavar="NAME", help="Only this backend. May repeat.")]
Tags = Annotated[list[str], typer.Option("--tag", metavar="T", help="Only cases with this tag. May repeat.")]
Shard = Annotated[str, typer.Option(metavar="K/N", help="Only the Kth of N equal shares of the selected pairs.")]
Baseline = Annotated[
    Path | None, typer.Option(metavar="OLD.csv", help="Exit 1 only on failures that this earlier summary lacks.")
]


def selection_of(cases: list[str], backends: list[str], tags: list[str], shard: str = "1/1") -> Selection:
    match = re.fullmatch(r"(\d{1,6})/(\d{1,6})", shard)
    if not match or not 1 <= int(match[1]) <= int(match[2]):
        raise UsageError(f"--shard: {shard!r} is no share. Write K/N with K from 1 to N, such as 2/4.")
    return Selection(tuple(cases), tuple(backends), tuple(tags), (int(match[1]), int(match[2])))
