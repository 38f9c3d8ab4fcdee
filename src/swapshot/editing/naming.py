"""Where new files go."""

import itertools
from collections.abc import Container
from pathlib import Path

from swapshot.traces.kinds import format_by_name

GOLDENS = Path("goldens")
TRACES = Path("traces")
REPLACED = Path("replaced-goldens")

_PACKINGS = (".tar", ".tgz", ".zip", ".gz", ".bz2", ".xz", ".zst", ".br")


def from_workspace(path: Path) -> Path:
    """A table with relative paths can move with its workspace."""
    return path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path


def split_suffixes(name: str) -> tuple[str, str]:
    """`a.1.trace.gz` is `a.1` and `.trace.gz`."""
    stem = name
    while stem.lower().endswith(_PACKINGS) or format_by_name(stem):
        stem = stem.rpartition(".")[0]
    return stem, name[len(stem) :]


def free_path(folder: Path, stem: str, suffix: str, promised: Container[Path] = ()) -> Path:
    """A path at which nothing is. `promised` holds resolved paths that a row names, be the file there or not."""
    paths = (folder / f"{stem}{f'-{number}' if number > 1 else ''}{suffix}" for number in itertools.count(1))
    return next(path for path in paths if not (path.exists() or path.is_symlink() or path.resolve() in promised))
