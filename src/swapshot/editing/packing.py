"""Where a new row finds its trace. Each content is stored once."""

import gzip
import shutil
import zlib
from collections.abc import Container
from contextlib import ExitStack
from pathlib import Path

from swapshot.editing.naming import TRACES, free_path, split_suffixes
from swapshot.plan.names import file_name
from swapshot.records.files import is_scratch, replacing
from swapshot.traces.kinds import COMPRESSIONS, kind_of_file

_BLOCK_BYTES = 2**16


def stage_trace(files: ExitStack, trace: Path, named: Container[Path]) -> Path:
    """One that a row has `named`, or that is packed and in the workspace, stays where it is."""
    is_packed = kind_of_file(trace) in (*COMPRESSIONS, "zip")
    if trace.resolve() in named or (is_packed and trace.resolve().is_relative_to(Path.cwd())):
        return trace
    for path in filter(_may_be_named, sorted(TRACES.glob("*"))):
        if _has_content_of(path, trace, gzipped=not is_packed):
            return path
    name = trace.name if is_packed else f"{trace.name}.gz"
    stem, suffix = split_suffixes(name)
    path = free_path(TRACES, file_name(stem), suffix, named)
    scratch = files.enter_context(replacing(path))
    if is_packed:
        shutil.copyfile(trace, scratch)
        return path
    # With no time in its header, the same trace always packs to the same bytes.
    with trace.open("rb") as bare, scratch.open("wb") as file, gzip.GzipFile(name, "wb", 6, file, mtime=0) as stream:
        shutil.copyfileobj(bare, stream)
    return path


def holds(stored: Path, trace: Path) -> bool:
    """Whether `stored` is that trace, a copy of it, or a gzipped copy."""
    return stored.resolve() == trace.resolve() or any(_has_content_of(stored, trace, way) for way in (False, True))


def _may_be_named(path: Path) -> bool:
    fits_a_cell = path.name.isprintable() and path.name == path.name.strip() and "\\" not in path.name
    return fits_a_cell and not is_scratch(path)


def _has_content_of(stored: Path, trace: Path, gzipped: bool) -> bool:
    try:
        if not stored.is_file():
            return False
        with gzip.open(stored) if gzipped else stored.open("rb") as copy, trace.open("rb") as original:
            while block := original.read(_BLOCK_BYTES):
                if copy.read(_BLOCK_BYTES) != block:
                    return False
            return not copy.read(1)
    except (OSError, EOFError, zlib.error):  # another user's file, or no whole gzip file
        return False
