"""Keep a cache that processes share within a size. Each entry is a folder, and is filled under a lock of its own."""

import os
import shutil
import uuid
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from swapshot.host.locks import locked

_USERS = ".users"  # a list of entries for each process, which counts for as long as that holds the list's lock


def lock_of(entry: Path) -> Path:
    return entry.with_suffix(".lock")


def scratch_of(entry: Path) -> Path:
    return entry.with_suffix(".partial")


@contextmanager
def using(cache: Path, entries: Collection[str], max_bytes: float) -> Iterator[None]:
    """Nobody removes these entries during the block. After it, those used longest ago go until the rest fits."""
    claim = cache / _USERS / f"{uuid.uuid4().hex}.txt"
    claim.parent.mkdir(parents=True, exist_ok=True)
    try:
        with locked(lock_of(claim)):
            with locked(lock_of(claim.parent)):
                claim.write_text("\n".join(entries))
            try:
                yield
            finally:
                for entry in entries:
                    with suppress(OSError):  # it was never filled
                        os.utime(cache / entry)
    finally:
        with suppress(OSError):  # only a cache
            remove_abandoned(cache)
            trim(cache, max_bytes)


def remove_abandoned(cache: Path) -> None:
    """What killed processes left half made. A live one holds its lock."""
    for scratch in list(cache.glob("*.partial")):
        with locked(lock_of(scratch), patience=0) as abandoned:
            if abandoned:
                shutil.rmtree(scratch, ignore_errors=True)


def trim(cache: Path, max_bytes: float, dry_run: bool = False) -> int:
    """Remove entries that are not in use until the rest fits. Gives the bytes freed."""
    if not cache.is_dir():
        return 0
    with locked(lock_of(cache / _USERS)):
        in_use, freed = _in_use(cache), 0
        entries = sorted(_entries(cache))
        excess = sum(size for _, size, _ in entries) - max_bytes
        for _, size, entry in entries:
            if freed < excess and entry.name not in in_use:
                with locked(lock_of(entry), patience=0) as idle:
                    if idle and not dry_run:
                        shutil.rmtree(entry, ignore_errors=True)
                    freed += size if idle else 0
    return freed


def _entries(cache: Path) -> Iterator[tuple[float, int, Path]]:
    """When each was last used, and its size."""
    for entry in cache.glob("[!.]*/"):
        with suppress(FileNotFoundError):  # a scratch folder whose work has just ended
            yield entry.stat().st_mtime, sum(file.stat().st_size for file in entry.rglob("*") if file.is_file()), entry


def _in_use(cache: Path) -> set[str]:
    entries: set[str] = set()
    for claim in list((cache / _USERS).glob("*.txt")):
        with locked(lock_of(claim), patience=0) as ended:
            if not ended:
                entries.update(claim.read_text().split())
        if ended:  # only now, as Windows deletes no open file
            claim.unlink()
            lock_of(claim).unlink(missing_ok=True)
    return entries
