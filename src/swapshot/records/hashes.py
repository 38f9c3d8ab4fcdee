"""Hashes of input files, remembered between runs."""

import contextlib
import os
import stat
import time
from pathlib import Path

from swapshot.host.files import change_time_ns
from swapshot.host.user_cache import own_cache
from swapshot.records import layout
from swapshot.records.files import digest_of, read_json_if_whole, sha256_of, write_json

_CACHE = layout.STATE / "hashes.json"
_SETTLED_NS = 2 * 10**9  # a younger file may change again within the same tick of its file system's clock
_LARGE_BYTES = 2**20


def stamp_of(path: Path | str) -> str:
    """What tells that a file was written or replaced, without reading it. Empty if it is absent."""
    try:
        facts = Path(path).stat()
        return _stamp(facts, change_time_ns(path, facts))
    except (OSError, ValueError):
        return ""


def _stamp(facts: os.stat_result, changed: int) -> str:
    return f"{facts.st_ino} {facts.st_size} {facts.st_mtime_ns} {changed}"


def _hash_of_library(path: Path, stamp: str) -> str:
    """Kept for all processes and workspaces: reading LLVM takes longer than a short replay."""
    note = own_cache() / "library-hashes" / digest_of(os.fsencode(path.resolve()))
    known_stamp, sha256 = read_json_if_whole(note, tuple[str, str]) or ("", "")
    if stamp != known_stamp:
        sha256 = sha256_of(path)
        with contextlib.suppress(OSError):  # only a cache
            write_json(note, (stamp, sha256))
    return sha256


class FileHashes:
    def __init__(self) -> None:
        self._known = read_json_if_whole(_CACHE, dict[str, tuple[str, str]]) or {}
        self._used: dict[str, tuple[str, str]] = {}
        self._first: dict[str, str] = {}
        self._stamps: dict[str, str] = {}
        self._promised: dict[str, str] = {}

    def promise(self, path: str, sha256: str) -> None:
        """Plan with this hash for a file that a step will bring, whatever lies at its path now."""
        self._promised[path] = sha256

    def of(self, path: Path | str) -> str:
        """The SHA-256 of a file, or "" if it cannot be read."""
        sha256 = self._hash(path)
        self._first.setdefault(str(path), sha256)
        return sha256

    def as_planned(self, *paths: str) -> dict[str, tuple[str, str]]:
        """The stamp and the hash of each file, for a step to check that it still reads that content."""
        return {path: self._as_planned(path) for path in paths}

    def _as_planned(self, path: str) -> tuple[str, str]:
        found = self.of(path)
        planned = self._promised.get(path, found)
        return self._stamps.get(path, "") if found == planned else "", planned

    def changed_inputs(self) -> list[str]:
        """The files outside the results that now differ from when they were first asked about."""
        pairs = f"{layout.PAIRS.as_posix()}/"
        inputs = (path for path in self._first if not path.startswith(pairs) and path not in self._promised)
        return [path for path in inputs if self._hash(path) != self._first[path]]

    def _hash(self, path: Path | str) -> str:
        try:
            facts = os.stat(path)  # noqa: PTH116 (twice as fast, and a run asks about every picture)
            if not stat.S_ISREG(facts.st_mode):
                return ""
            changed = change_time_ns(path, facts)
            stamp = _stamp(facts, changed)
            known_stamp, sha256 = self._known.get(str(path), ("", ""))
            settled = time.time_ns() - changed > _SETTLED_NS
            if stamp != known_stamp:
                is_lasting_library = settled and facts.st_size >= _LARGE_BYTES and ".so" in Path(path).suffixes
                sha256 = _hash_of_library(Path(path), stamp) if is_lasting_library else sha256_of(Path(path))
        except OSError:
            return ""
        self._stamps[str(path)] = stamp if settled else ""
        if settled and str(path).isprintable():  # JSON cannot hold a name that is not UTF-8
            self._known[str(path)] = self._used[str(path)] = (stamp, sha256)
        return sha256

    def save(self) -> None:
        with contextlib.suppress(OSError):  # only a cache
            write_json(_CACHE, self._used)
