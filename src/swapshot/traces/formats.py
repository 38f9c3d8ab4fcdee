"""A quick guess at a trace's format, for deciding which backends can replay it."""

from contextlib import closing, suppress
from functools import cache
from itertools import islice
from pathlib import Path

from swapshot.records.errors import StepError
from swapshot.records.outputs import TraceFormat
from swapshot.traces import archives
from swapshot.traces.kinds import BARE_TRACES, HEAD_BYTES, format_by_name, kind_of

# How far to look into an archive.
_PEEK_MEMBERS = 200
_LISTABLE_MEMBERS = 2**16
_PEEK_BYTES = 16 * 2**20


def format_of(path: Path, member: str) -> TraceFormat | None:
    """The format, or None if it cannot be told cheaply. The unpack step reports what is wrong with a file."""
    if named := format_by_name(path.name) or format_by_name(member):
        return named
    with suppress(OSError, ValueError):
        if path.is_file():
            status = path.stat()
            return _peek(path.absolute(), member, (status.st_ctime_ns, status.st_size))
    return None


@cache
def _peek(path: Path, member: str, _version: tuple[int, int]) -> TraceFormat | None:
    with suppress(StepError), archives.reporting_damage(path):
        kind = archives.inner_kind(path)
        if kind in ("tar", "zip"):
            return _peek_into_archive(path, archives.tidy_name(member) if member else "")
        return "apitrace" if kind == "calls" else BARE_TRACES.get(kind)
    return None


def _peek_into_archive(path: Path, member: str) -> TraceFormat | None:
    if archives.zip64_members(path) > _LISTABLE_MEMBERS:
        return None
    passed = 0
    with closing(archives.entries(path)) as entries:
        for entry in islice(entries, _PEEK_MEMBERS):
            is_candidate = entry.name == member if member else not archives.is_macos_metadata(entry.name)
            if entry.content and is_candidate:
                found = format_by_name(entry.name) or BARE_TRACES.get(kind_of(entry.content.read(HEAD_BYTES)))
                if found:
                    return found
            passed += entry.size
            if passed > _PEEK_BYTES:
                break
    return None
