"""What the command line asks of the Snakefile. A bare `snakemake` gets the defaults."""

import os
from pathlib import Path
from typing import Literal

import msgspec

from swapshot.records import layout
from swapshot.records.diagnosis import Question
from swapshot.records.errors import UsageError
from swapshot.records.inquiries import BenchOptions, MinimizeOptions
from swapshot.records.selection import Selection

# What the Snakefile leaves for the command line.
SAVED = layout.RUN / "agenda.pickle"
ONLY_STEPS_FAILED = layout.RUN / "only-steps-failed"  # so known errors may excuse Snakemake's exit code

# Not `--config`: the user's own would replace it, and a module does not see it.
_VARIABLE = "SWAPSHOT_RUN_OPTIONS"


class RunOptions(msgspec.Struct, frozen=True, kw_only=True):
    selection: Selection = Selection()
    baseline: str = ""  # an earlier summary.csv: only what is worse than there fails the run
    targets: tuple[str, ...] = ()  # that Snakemake is given; a case's name among them is a mistake
    redo: bool = False
    # With one of the three inquiries, an invocation at stage `inquire` follows. `catch-up` runs only the pairs that
    # have no result.
    stage: Literal["update", "catch-up", "inquire"] = "update"
    question: Question | None = None
    minimize: MinimizeOptions | None = None
    bench: BenchOptions | None = None
    passing: bool = False  # diagnose right pictures too
    workspace: bytes = msgspec.field(default_factory=os.getcwdb)
    parent: int = msgspec.field(default_factory=os.getpid)  # the command line's process
    bare: bool = False  # no command line is there to hold the lock and to print the summary

    def as_environment(self) -> dict[str, str]:
        return os.environ | {_VARIABLE: msgspec.json.encode(self).decode()}


def take_options() -> RunOptions:
    text = os.environ.pop(_VARIABLE, "")
    options = msgspec.json.decode(text, type=RunOptions) if text else RunOptions(bare=True)
    if not Path().samefile(os.fsdecode(options.workspace)):  # the command line would judge the wrong workspace
        raise UsageError(f"Snakemake has moved to {Path.cwd()}. Use `swapshot -C DIR`, not --directory or `workdir:`.")
    return options
