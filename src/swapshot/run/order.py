"""What the command line asks of the Snakefile. A bare `snakemake` gets the defaults."""

import os
import sys
from collections.abc import Sequence
from typing import Literal, NamedTuple, NoReturn

import msgspec

from swapshot.records.diagnosis import Question
from swapshot.records.selection import Selection
from swapshot.run.location import WORKFLOW

_VARIABLE = "SWAPSHOT_ORDER"


class Order(msgspec.Struct, frozen=True, kw_only=True):
    selection: Selection = Selection()
    baseline: str = ""  # an earlier summary.csv: only what is worse than there fails the run
    redo: bool = False
    short_output: bool = False  # our progress lines in place of Snakemake's
    # With a question, an invocation at stage `diagnose` follows. `catch-up` runs only the pairs that have no result.
    stage: Literal["run", "catch-up", "diagnose"] = "run"
    question: Question | None = None
    passing: bool = False  # diagnose right pictures too
    exit_code: int | None = None  # of the run before, which its diagnosis keeps
    arguments: tuple[str, ...] = ()  # Snakemake's; `hand_over` fills them in


class Ending(NamedTuple):
    exit_code: int | None  # None leaves it to Snakemake, which fails after any failed step, even an excused one
    follows: Order | None = None  # the next invocation


def hand_over(order: Order, snakemake_arguments: Sequence[str]) -> NoReturn:
    """Become Snakemake, so that there is one process to signal and one exit code."""
    argv = [sys.executable, "-P", "-m", "snakemake", "--snakefile", str(WORKFLOW / "Snakefile")]
    argv += ["--workflow-profile", str(WORKFLOW / "profiles" / "default"), *snakemake_arguments]
    order = msgspec.structs.replace(order, arguments=tuple(snakemake_arguments))
    sys.stdout.flush()
    os.execve(sys.executable, argv, os.environ | {_VARIABLE: msgspec.json.encode(order).decode()})


def take_order() -> Order:
    return msgspec.json.decode(os.environ.pop(_VARIABLE, "{}"), type=Order)
