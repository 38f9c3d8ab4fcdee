"""One run at a time in a workspace. The kernel frees the lock, however the run ends."""

import fcntl
import os
from collections.abc import Iterator
from contextlib import contextmanager

from swapshot.records import layout
from swapshot.records.errors import UsageError

_LOCK = layout.STATE / "lock"


@contextmanager
def workspace_lock() -> Iterator[None]:
    _LOCK.parent.mkdir(exist_ok=True)
    with _LOCK.open("a+b", buffering=0) as file:
        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            holder = f"process {_LOCK.read_text() or 'unknown'}"
            raise UsageError(f"Another run is at work in this workspace ({holder}). Wait for it, or stop it.") from None
        file.truncate(0)
        file.write(str(os.getpid()).encode())
        yield


def run_in_progress() -> bool:
    try:
        with _LOCK.open("rb") as file:
            fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
    except OSError as error:
        return isinstance(error, BlockingIOError)
    return False
