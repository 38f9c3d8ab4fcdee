"""One run at a time in a workspace. The kernel frees the lock, however the run ends."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

from swapshot.host.locks import locked
from swapshot.records import layout
from swapshot.records.errors import UsageError

_LOCK = layout.STATE / "lock"
_HOLDER = layout.STATE / "lock-holder"


@contextmanager
def workspace_lock() -> Iterator[None]:
    with locked(_LOCK, patience=0.2) as ours:  # `run_in_progress` takes it for a moment
        if not ours:
            holder = f"process {_HOLDER.read_text() if _HOLDER.exists() else 'unknown'}"
            raise UsageError(f"Another run is in progress in this workspace ({holder}). Wait for it, or stop it.")
        _HOLDER.write_text(str(os.getpid()))
        yield


def run_in_progress() -> bool:
    if not _LOCK.exists():
        return False
    with locked(_LOCK, patience=0) as free:
        return not free
