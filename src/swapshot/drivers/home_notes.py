"""Notes beside a home on the files that were loaded with it. They tell which build its caches belong to."""

import os
from collections import defaultdict
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from msgspec import Struct

from swapshot.drivers.dependencies import libraries_of
from swapshot.drivers.files import DriverFiles
from swapshot.escapes import printable
from swapshot.host.machine import this_machine
from swapshot.host.witness import read_sightings
from swapshot.records.files import digest_of, read_json_if_whole, write_json
from swapshot.records.hashes import FileHashes, stamp_of


class _Note(Struct, frozen=True):
    contents: dict[str, str]  # by key
    libraries: dict[str, list[str]]  # the contents of the loaded ones, by file name


class HomeNotes:
    def __init__(self, folder: Path, env: Mapping[str, str], hashes: FileHashes) -> None:
        self.home = folder / "home"
        self._folder, self._env, self._hashes = folder, env, hashes
        self._reports = f"witness-{digest_of(this_machine())}-"

    def new_report(self) -> Path:
        """For the witness. Until it is removed it serves as a note, so a killed replay leaves one too."""
        report = self._folder / f"{self._reports}{os.urandom(8).hex()}"
        report.touch()
        return report

    def still_hold(self) -> bool:
        files = DriverFiles(self._env, self._hashes)
        if (self._folder / "spoilt").exists() or any(files.changed(note.contents) for note in self._notes()):
            return False
        for report in self._folder.glob(f"{self._reports}*"):
            with suppress(FileNotFoundError):
                stamps = libraries_of(read_sightings(report), self._env, self.home)
                if any(stamp_of(path) != stamp for path, stamp in stamps.items()):
                    return False
        return True

    def add(self, contents: dict[str, str], loaded: list[Path]) -> bool:
        """False if the home turns out to be another build's, as when a wrapper has chosen another folder."""
        libraries = defaultdict(list)
        for path in loaded:
            libraries[printable(path.name)].append(self._hashes.of(path))
        pairs = ((own, note.libraries.get(name, own)) for note in self._notes() for name, own in libraries.items())
        if not self.still_hold() or any(set(own).isdisjoint(earlier) for own, earlier in pairs):
            (self._folder / "spoilt").touch()  # two builds have written to its caches
            return False
        if not (path := self._folder / f"seen-{digest_of(contents)}.json").exists():
            write_json(path, _Note(contents, dict(libraries)))
        return True

    def _notes(self) -> list[_Note]:
        return list(filter(None, (read_json_if_whole(path, _Note) for path in self._folder.glob("seen-*.json"))))
