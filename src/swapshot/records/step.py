"""The frame around every step: clear what it supersedes, keep the status file true, write the record."""

import contextlib
import errno
import shutil
import traceback
from collections.abc import Callable, Iterator
from fnmatch import fnmatchcase
from pathlib import Path
from typing import TypeVar

import msgspec

from swapshot.records.errors import Failure, StepError, changed_meanwhile, step_error
from swapshot.records.files import read_json_if_whole, write_json
from swapshot.records.hashes import FileHashes, stamp_of
from swapshot.records.layout import status_of
from swapshot.records.outputs import Record, Status
from swapshot.records.specs import Spec

S = TypeVar("S", bound=Spec)
R = TypeVar("R", bound=Record)


def run_step(spec: S, work: Callable[[S], R]) -> R:
    """Do a step. An interrupted one leaves its status at `running`; any other failure raises StepError."""
    status = Path(status_of(spec.record))
    try:
        write_json(status, Status(digest=spec.digest, state="running"))
        _clear_superseded(spec)
        with _inputs_held(spec):
            record = msgspec.structs.replace(work(spec), digest=spec.digest)
        write_json(status, Status(digest=spec.digest, state="ok"))
        write_json(Path(spec.record), record)
        return record
    except Exception as error:
        failure = _failure_from(error)
        with contextlib.suppress(OSError):  # a full disk
            write_json(status, Status(digest=spec.digest, state="failed", failure=failure))
        raise StepError(failure) from error


def read_record(spec: Spec, shape: type[R]) -> R | None:
    """The record of a step, if it was written for this very spec."""
    record = read_json_if_whole(spec.record, shape)
    return record if record and record.is_for(spec) else None


@contextlib.contextmanager
def _inputs_held(spec: Spec) -> Iterator[None]:
    """A trace or golden that is swapped during a run, even for a moment, must not be taken for the planned one."""
    stamps = {path: stamp_of(path) for path in spec.inputs}
    for path, (stamp, sha256) in spec.inputs.items():
        if (not stamp or stamp != stamps[path]) and FileHashes().of(path) != sha256:
            raise changed_meanwhile(path)
    try:
        yield
    except Exception:  # a failure may be excused, so it must be of the planned files too
        _require_unchanged(stamps)
        raise
    _require_unchanged(stamps)


def _require_unchanged(stamps: dict[str, str]) -> None:
    if changed := [path for path, stamp in stamps.items() if stamp_of(path) != stamp]:
        raise changed_meanwhile(changed[0])


def _clear_superseded(spec: Spec) -> None:
    """A new result may have the digest of the one that it replaces, so nothing made from the old one may remain."""
    patterns = (f"{spec.step}.*", *spec.supersedes)
    for path in list(spec.folder.iterdir()):
        name = path.name.partition(".partial.")[2] or path.name  # a killed step leaves its scratch files
        if name == f"{spec.step}.status.json" or not any(fnmatchcase(name, pattern) for pattern in patterns):
            continue
        if path.is_dir():
            shutil.rmtree(path, ignore_errors=True)  # the replay and the capture may both be at it
        else:
            path.unlink(missing_ok=True)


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
