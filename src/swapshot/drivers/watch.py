"""The files that a backend's `watch` names."""

import glob
import os
import re
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

from swapshot.drivers.variables import expand_path, folders_by_variable
from swapshot.escapes import printable
from swapshot.host.user_cache import cache_root, own_cache
from swapshot.records import layout
from swapshot.records.files import digest_of
from swapshot.records.hashes import FileHashes

_SYSTEM_FOLDER = re.compile(r"(/usr)?/lib\w*(/[\w-]+-linux-\w+)?")


def files_matching(pattern: str) -> dict[Path, str]:
    """Each file, with its name below what the pattern matched. Links are followed."""
    path = Path(pattern if os.path.exists(pattern) else expand_path(pattern))  # noqa: PTH110 (it raises nothing)
    matches = [path] if path.exists() else map(Path, sorted(glob.glob(str(path), recursive=True)))  # noqa: PTH207
    ours = tuple(f"{os.path.realpath(folder)}{os.sep}" for folder in _written_by_runs())
    visited: set[str] = set()
    return {
        file: printable(file.relative_to(match).as_posix())
        for match in matches
        if path.exists() or not f"{os.path.realpath(match)}{os.sep}".startswith(ours)
        for file in _files_in(match, ours, visited)
    }


def _written_by_runs() -> list[Path]:
    return [layout.RESULTS, layout.STATE, Path(".snakemake"), own_cache(), cache_root() / "snakemake"]


def _files_in(path: Path, ours: tuple[str, ...], visited: set[str]) -> Iterator[Path]:
    if path.is_file():
        yield path
    for folder, subfolders, names in os.walk(path, followlinks=True):
        if (real := f"{os.path.realpath(folder)}{os.sep}") in visited or real in ours:
            subfolders.clear()
            continue
        visited.add(real)
        subfolders.sort()
        if real == f"{Path.cwd()}{os.sep}":  # where a run's own output is kept
            names = [name for name in names if not name.endswith(".log")]
        yield from (file for name in names if os.path.isfile(file := Path(folder, name)))  # noqa: PTH113 (no errors)


def watched_files(patterns: Iterable[str], programs: Iterable[str | None]) -> dict[Path, str]:
    named = {file: name for pattern in patterns for file, name in files_matching(pattern).items()}
    return named | {Path(program): "" for program in programs if program}


def digest_of_files(files: dict[Path, str], hashes: FileHashes) -> str:
    return digest_of(sorted({(name, hashes.of(file)) for file, name in files.items()})) if files else ""


def own_places(env: Mapping[str, str], patterns: Iterable[str]) -> set[str]:
    """The real paths of what a backend watches, and of the folders from which its `env` has libraries loaded."""
    folders = (folder for name, folders in folders_by_variable(env).items() if name != "PATH" for folder in folders)
    places = map(os.path.realpath, (*folders, *watched_files(patterns, ())))
    return {place for place in places if not _SYSTEM_FOLDER.fullmatch(place)}
