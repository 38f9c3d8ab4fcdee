"""Hashes of input files, remembered between runs."""

import contextlib
import os
import stat
import time
from pathlib import Path

from swapshot.records import layout
from swapshot.records.files import read_json_if_whole, sha256_of, write_json

_CACHE = layout.STATE / "hashes.json"
_SETTLED_NS = 2 * 10**9  # a younger file may change again within the same tick of its file system's clock


class FileHashes:
    def __init__(self) -> None:
        self._known = read_json_if_whole(_CACHE, dict[str, tuple[str, str]]) or {}
        self._used: dict[str, tuple[str, str]] = {}
        self._first: dict[str, str] = {}

    def of(self, path: Path | str) -> str:
        """The SHA-256 of a file, or "" if it cannot be read."""
        sha256 = self._hash(path)
        self._first.setdefault(str(path), sha256)
        return sha256

    def changed_inputs(self) -> list[str]:
        """The files outside the results that now differ from when they were first asked about."""
        inputs = (path for path in self._first if not path.startswith(f"{layout.PAIRS}/"))
        return [path for path in inputs if self._hash(path) != self._first[path]]

    def _hash(self, path: Path | str) -> str:
        try:
            facts = os.stat(path)  # noqa: PTH116 (twice as fast, and a run asks about every picture)
            if not stat.S_ISREG(facts.st_mode):
                return ""
            # Unlike mtime, ctime cannot be set back.
            stamp = f"{facts.st_ino} {facts.st_size} {facts.st_mtime_ns} {facts.st_ctime_ns}"
            known_stamp, sha256 = self._known.get(str(path), ("", ""))
            settled = time.time_ns() - facts.st_ctime_ns > _SETTLED_NS
            if stamp != known_stamp:
                sha256 = sha256_of(Path(path))
        except OSError:
            return ""
        if settled:
            self._known[str(path)] = self._used[str(path)] = (stamp, sha256)
        return sha256

    def save(self) -> None:
        with contextlib.suppress(OSError):  # only a cache
            write_json(_CACHE, self._used)
