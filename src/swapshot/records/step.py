"""The frame around every step: read the spec, keep the status file true, write the record."""

import contextlib
import errno
import fcntl
import os
import signal
import sys
import threading
import time
import traceback
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

import msgspec

from swapshot.records.errors import Failure, StepError, step_error
from swapshot.records.files import write_json
from swapshot.records.layout import status_of
from swapshot.records.outputs import Record, Status
from swapshot.records.specs import Spec

S = TypeVar("S", bound=Spec)
R = TypeVar("R", bound=Record)

SCHEDULER_PID = "SWAPSHOT_SCHEDULER_PID"  # set only where steps run on the scheduler's own machine


def main(shape: type[S], work: Callable[[S], Record]) -> None:
    """Be the program of a rule, whose only argument is its spec."""
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    if SCHEDULER_PID in os.environ:
        threading.Thread(target=_end_with, args=[int(os.environ[SCHEDULER_PID])], daemon=True).start()
    try:
        run_step(msgspec.json.decode(sys.argv[1], type=shape), work)
    except StepError:
        sys.exit(1)  # the status file says why
    except KeyboardInterrupt:
        sys.exit(130)
    sys.stdout.flush()
    os._exit(0)  # all is written, and Python's own clean-up is a tenth of a small step


def run_step(spec: S, work: Callable[[S], R]) -> R:
    """Do a step. An interrupted one leaves its status at `running`; any other failure raises StepError."""
    status = status_of(Path(spec.record))
    try:
        spec.folder.mkdir(parents=True, exist_ok=True)
        with Path(spec.record).with_suffix(".lock").open("w") as lock:
            # The same step of a killed run may still be cleaning up.
            fcntl.flock(lock, fcntl.LOCK_EX)
            write_json(status, Status(digest=spec.digest, state="running"))
            record = msgspec.structs.replace(work(spec), digest=spec.digest)
            write_json(status, Status(digest=spec.digest, state="ok"))
            write_json(Path(spec.record), record)
            return record
    except Exception as error:
        failure = _failure_from(error)
        with contextlib.suppress(OSError):  # a full disk
            write_json(status, Status(digest=spec.digest, state="failed", failure=failure))
        raise StepError(failure) from error


def _failure_from(error: Exception) -> Failure:
    if isinstance(error, StepError):
        return error.failure
    if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT):
        remedy = "Free some space, for example with `swapshot clean`, and run again."
        return step_error("The disk is full.", kind="disk-full", blame="config", remedy=remedy).failure
    return step_error(
        f"The step stopped on an unexpected {type(error).__name__}: {error}",
        kind="internal-error",
        blame="unknown",
        remedy="Run again. If it recurs, report it to swapshot with the evidence.",
        evidence="".join(traceback.format_exception(error)),
    ).failure


def _end_with(pid: int) -> None:
    """Stop this step when the scheduler dies, as after kill -9, which Snakemake cannot pass on."""
    while os.getppid() == pid:  # a rule's shell has become this process
        time.sleep(0.2)
    os.kill(os.getpid(), signal.SIGTERM)
