"""The files that a replay was seen to depend on, and whether they still have that content.

A record names a file by how it was found, such as `LD_LIBRARY_PATH:libGL.so.1`, and by its place only if no variable
led to it. So a build may move, and one that appears earlier in a search path is noticed.
"""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any
from urllib.parse import quote, unquote

from swapshot.drivers.home import users_folder
from swapshot.drivers.variables import folders_by_variable
from swapshot.records.files import digest_of
from swapshot.records.hashes import FileHashes

WATCH = "watch"  # the key of the digest of `watch` and the replayer
_BY_PLACE = "file"
_ORIGIN = "origin"  # where a file was: it may be gone from there, but no other may be there
_FIRST_DIGITS = 24


class DriverFiles:
    def __init__(self, env: Mapping[str, str], hashes: FileHashes | None, given: Mapping[str, str] = {}) -> None:
        """Without `hashes`, the files are on another machine, and only what is `given` is known of them."""
        self._hashes, self._given = hashes, dict(given)
        self._roots = folders_by_variable(env) | {
            _BY_PLACE: [Path.cwd()],
            _ORIGIN: [Path("/")],
            "HOME": [users_folder("HOME")],
        }
        self.known = dict(given)

    def __getstate__(self) -> dict[str, Any]:
        """A plan that is read back after the jobs must look at the files again."""
        return vars(self) | {"known": dict(self._given)}

    def under(self, env: Mapping[str, str]) -> "DriverFiles":
        """For the same backend with other variables, which may lead to other files."""
        return DriverFiles(env, self._hashes, {key: self._given[key] for key in self._given.keys() & {WATCH}})

    def changed(self, contents: Mapping[str, str]) -> str:
        """One of these files that is known to differ now, for a message, or ""."""
        if contents.items() <= self.known.items():
            return ""
        for key, content in contents.items():
            if self._hashes and key not in self.known and key.partition(":")[1]:
                self.content_of(key)
            if self.known.get(key, content) != content and (self.known[key] or not key.startswith(_ORIGIN)):
                return (
                    "a watched file"
                    if key == WATCH
                    else str(self.path_of(key) or _name_in(key)).removeprefix(f"{Path.cwd()}/")
                )
        return ""

    def key_of(self, path: Path) -> str:
        for root, folders in ((root, folders) for root, folders in self._roots.items() if root != _ORIGIN):
            for folder in (folder for folder in folders if str(path).startswith(f"{folder}/")):
                key = key_in(root, path.relative_to(folder))
                if self.path_of(key) == path or (
                    root == "LD_LIBRARY_PATH" and folder == path.parent and not path.exists()
                ):
                    return key
        return key_in(_BY_PLACE, path)

    def path_of(self, key: str) -> Path | None:
        """The first that exists, as a loader would find it."""
        places = [folder / _name_in(key) for folder in self._roots.get(key.partition(":")[0], ())]
        return next(filter(os.path.exists, places), places[0] if places else None)

    def content_of(self, key: str) -> str:
        """Empty for an absent file. A folder of settings counts with the files in it."""
        assert self._hashes
        if key not in self.known:
            path = self.path_of(key)
            if path and os.path.isdir(path):  # noqa: PTH112 (it raises nothing)
                self.known[key] = digest_of([self._hashes.of(file) for file in sorted(path.glob("*"))])
            else:
                self.known[key] = self._hashes.of(path)[:_FIRST_DIGITS] if path else ""
        return self.known[key]


def origin_key(path: Path) -> str:
    """For a file that no variable names. A path that is compiled into a library does not move with the build."""
    return key_in(_ORIGIN, path)


def key_in(root: str, name: Path) -> str:
    return f"{root}:{quote(os.fsencode(name), safe='/+ ')}"  # a name need not be UTF-8


def _name_in(key: str) -> str:
    return unquote(key.partition(":")[2], errors="surrogateescape")
