"""A trace's format, for deciding which backends can replay it. The unpack step reports what is wrong with a file."""

from contextlib import closing, suppress
from functools import cache
from itertools import islice
from pathlib import Path
from typing import IO

from swapshot.records.errors import StepError
from swapshot.records.outputs import TraceFormat
from swapshot.records.specs import Limits
from swapshot.traces import archives
from swapshot.traces.kinds import BARE_TRACES, COMPRESSIONS, HEAD_BYTES, FileKind, format_by_name, kind_of

_GLANCE = Limits(archive_members=200, unpacked_bytes=16 * 2**20)
_LISTABLE_MEMBERS = 2**16
_FORMATS: dict[FileKind, TraceFormat] = BARE_TRACES | {"calls": "apitrace"}


def format_of(path: Path, member: str) -> TraceFormat | None:
    """A quick guess: by the content, or by the name where a glance at the content does not tell."""
    return format_by_content(path, member, _GLANCE) or named_format(path, member)


def named_format(path: Path, member: str) -> TraceFormat | None:
    return format_by_name(path.name) or format_by_name(member)


def format_by_content(path: Path, member: str, reach: Limits) -> TraceFormat | None:
    """`reach` is how far to look into an archive."""
    with suppress(OSError, ValueError):
        if path.is_file():
            status = path.stat()
            return _peek(path.absolute(), member, reach, (status.st_ctime_ns, status.st_size))
    return None


@cache
def _peek(path: Path, member: str, reach: Limits, _version: tuple[int, int]) -> TraceFormat | None:
    with suppress(StepError), archives.reporting_damage(path):
        kind = archives.inner_kind(path)
        if kind in ("tar", "zip"):
            return _peek_into_archive(path, archives.tidy_name(member) if member else "", reach)
        return _FORMATS.get(kind)
    return None


def _peek_into_archive(path: Path, member: str, reach: Limits) -> TraceFormat | None:
    if archives.zip64_members(path) > _LISTABLE_MEMBERS:
        return None
    passed = 0
    with closing(archives.entries(path)) as entries:
        for entry in islice(entries, reach.archive_members):
            if entry.link and entry.name == member:  # a stream cannot go back to the link's target
                return format_by_name(entry.link)
            is_candidate = entry.name == member if member else not archives.is_macos_metadata(entry.name)
            if entry.content and is_candidate:
                found = _format_of_member(entry.name, entry.content)
                if found or member or format_by_name(entry.name):
                    return found
            passed += entry.size
            if passed > reach.unpacked_bytes:
                break
    return None


def _format_of_member(name: str, content: IO[bytes]) -> TraceFormat | None:
    head = content.read(HEAD_BYTES)
    kind = kind_of(head)
    if kind in COMPRESSIONS and format_by_name(name):
        return _FORMATS.get(archives.kind_inside(head + content.read(archives.BLOCK_BYTES)))
    return BARE_TRACES.get(kind)
