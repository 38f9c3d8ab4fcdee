"""Locks that the kernel frees, however their holder ends."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

_SHARED = 0o666  # phones are locked against other users too


@contextmanager
def locked(path: Path, patience: float = -1) -> Iterator[bool]:
    """Whether the lock came free within `patience` seconds, and is ours for the block. By default it waits."""
    lock = FileLock(path, mode=_SHARED)
    try:
        lock.acquire(timeout=patience)
    except Timeout:
        yield False
        return
    try:
        yield True
    finally:
        lock.release()
