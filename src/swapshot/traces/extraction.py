"""Writing out what an archive or a compressed trace holds, within limits."""

import hashlib
import posixpath
import re
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import IO

from msgspec import Struct, structs

from swapshot.records.errors import Failure, Kind, StepError
from swapshot.records.specs import Limits
from swapshot.traces import archives
from swapshot.traces.archives import BLOCK_BYTES, ArchiveEntry
from swapshot.traces.faults import past_limit, unsupported
from swapshot.traces.kinds import BARE_TRACES, COMPRESSIONS, format_by_name, kind_of, kind_of_file


class Member(Struct, frozen=True, kw_only=True):
    file: str  # in the folder, under a name of our own making
    sha256: str
    is_trace: bool
    failure: Failure | None = None  # it harms only the cases that use this member


class Contents(Struct, frozen=True, kw_only=True):
    is_archive: bool
    members: dict[str, Member]


def is_archive(path: Path) -> bool:
    return kind_of_file(path) == "zip" or archives.inner_kind(path) == "tar"


def is_wrapped(path: Path) -> bool:
    """Whether a compression stands between a replayer and this file. gzip is also one of apitrace's own packings."""
    kind = kind_of_file(path)
    return kind in COMPRESSIONS and (kind, archives.inner_kind(path)) != ("gzip", "calls")


class Extraction:
    def __init__(self, source: Path, folder: Path, limits: Limits) -> None:
        self._source = source
        self._folder = folder
        self._limits = limits
        self._written = 0
        self._files = 0

    def run(self) -> Contents:
        with archives.reporting_damage(self._source):
            if is_archive(self._source):
                return Contents(is_archive=True, members=self._all_members())
            member = self._unwrap(self._source, self._source.name)
            return Contents(is_archive=False, members={self._source.name: self._usable(member, self._source.name)})

    def _all_members(self) -> dict[str, Member]:
        members: dict[str, Member] = {}
        links = {}
        self._check_count(archives.zip64_members(self._source))
        with closing(archives.entries(self._source)) as entries:
            for count, entry in enumerate(entries, 1):
                self._check_count(count)
                self._check_room(entry.size)
                self._check_stays_inside(entry)
                if entry.link:
                    links[entry.name] = entry.link
                elif entry.content and not archives.is_macos_metadata(entry.name):
                    members[entry.name] = self._usable(self._store(_blocks(entry.content), entry.name), entry.name)
                else:
                    self._written += entry.size  # skipping it takes as long
        return members | {name: members[target] for name, target in links.items() if target in members}

    def _check_count(self, count: int) -> None:
        if count > self._limits.archive_members:
            raise past_limit(self._source, "archive_members", self._limits.archive_members)

    def _check_stays_inside(self, entry: ArchiveEntry) -> None:
        if any(re.match(r"/|\.\.(/|$)|[A-Za-z]:/", name) for name in (entry.name, entry.link)):
            remedy = "Pack it again with relative names, and with files in place of links."
            raise unsupported(self._source, f"has a member that escapes its folder: {entry.name!r}", remedy)

    def _check_room(self, size: int) -> None:
        if self._written + size > self._limits.unpacked_bytes:
            raise past_limit(self._source, "unpacked_bytes", self._limits.unpacked_bytes)

    def _usable(self, member: Member, name: str) -> Member:
        """Take a compression off a trace that lay inside another, as `x.pat.gz` does in a tar."""
        file = self._folder / member.file
        try:
            with archives.reporting_damage(f"{name} in {self._source}"):
                if member.is_trace and is_wrapped(file):
                    member = self._unwrap(file, name)
                    file.unlink()
        except StepError as error:
            if error.failure.finding.kind != Kind.TRACE_DAMAGED:
                raise
            return structs.replace(member, failure=error.failure)
        return member

    def _unwrap(self, file: Path, name: str) -> Member:
        pack = archives.inner_kind(file) == "calls"
        with archives.decompressed(file) as stream:
            blocks = _snappy_packed(_blocks(stream)) if pack else _blocks(stream)
            return structs.replace(self._store(blocks, re.sub(r"\.(gz|bz2|xz|zst)$", "", name)), is_trace=True)

    def _store(self, blocks: Iterator[bytes], name: str) -> Member:
        self._files += 1
        file = f"{self._files}-" + re.sub(r"[^\w.-]", "_", posixpath.basename(name), flags=re.ASCII)[-100:]
        digest = hashlib.sha256()
        head = b""
        with (self._folder / file).open("wb") as output:
            for block in blocks:
                self._check_room(len(block))
                self._written += output.write(block)
                digest.update(block)
                head = head or block
        is_trace = bool(format_by_name(name)) or kind_of(head) in BARE_TRACES
        return Member(file=file, sha256=digest.hexdigest(), is_trace=is_trace)


def _blocks(stream: IO[bytes]) -> Iterator[bytes]:
    while block := stream.read(BLOCK_BYTES):
        yield block


def _snappy_packed(blocks: Iterator[bytes]) -> Iterator[bytes]:
    """The packing that every apitrace reads, for calls that came in one that only new releases do."""
    import cramjam

    yield b"at"
    for block in blocks:
        chunk = bytes(cramjam.snappy.compress_raw(block))
        yield len(chunk).to_bytes(4, "little") + chunk
