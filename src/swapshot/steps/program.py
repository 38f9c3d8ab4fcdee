"""A step as the program of a rule. Its only argument is the file with its spec."""

import os
import sys
from collections.abc import Callable
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import TypeVar

from swapshot.host.processes import end_with_parent, interrupt_on_termination
from swapshot.records import layout
from swapshot.records.errors import StepError
from swapshot.records.files import digest_of, read_json
from swapshot.records.outputs import Record
from swapshot.records.specs import FetchSpec, ReplaySpec, Spec
from swapshot.records.step import run_step

S = TypeVar("S", bound=Spec)

SCHEDULER_PID = "SWAPSHOT_SCHEDULER_PID"
TOKEN_VARIABLES = "SWAPSHOT_TOKEN_VARIABLES"  # their names


def main(shape: type[S], work: Callable[[S], Record], *, replays: bool = False) -> None:
    """A step that `replays` waits for the same step of a killed run, which may go on for long on a cluster."""
    _follow_scheduler()
    spec = read_json(sys.argv[1], shape)
    if not isinstance(spec, FetchSpec):  # a replayer's wrapper may print its environment into the log
        for name in os.environ.pop(TOKEN_VARIABLES, "").split():
            os.environ.pop(name, None)
    try:
        with ExitStack() as held:
            if replays:
                from swapshot.host.locks import locked

                with suppress(OSError):  # on a full disk, the step itself says so
                    held.enter_context(locked(layout.LOCKS / digest_of(spec.record)))
            run_step(spec, work)
    except StepError as error:
        if isinstance(spec, ReplaySpec) and not Path(spec.log).exists():  # Snakemake would leave an empty one
            with suppress(OSError):
                Path(spec.log).write_text(f"swapshot: {error}\n", "utf-8")
        sys.exit(1)  # the status file says why
    except KeyboardInterrupt:
        sys.exit(130)


def _follow_scheduler() -> None:
    """End in order when Snakemake does. Our parent is Snakemake, or a warm process that ends with it."""
    interrupt_on_termination()
    if pid := os.environ.pop(SCHEDULER_PID, ""):
        end_with_parent(int(pid))
