"""Archives and compressed files, read as streams. Nothing here writes to the disk."""

import bz2
import gzip
import lzma
import posixpath
import re
import shutil
import stat
import subprocess
import tarfile
import zipfile
import zlib
from collections.abc import Generator, Iterator
from contextlib import contextmanager, suppress
from io import BufferedReader
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO, NamedTuple, cast

from swapshot.host.processes import child
from swapshot.traces.faults import damaged, missing_program, unsupported
from swapshot.traces.kinds import HEAD_BYTES, FileKind, kind_of, kind_of_file

BLOCK_BYTES = 2**20
_OPENERS = {"gzip": gzip.open, "bzip2": bz2.open, "xz": lzma.open}
_ZIP_ENCRYPTED = 1
_ZIP_END_BYTES = 2**16 + 100  # the end records and the longest comment


class ArchiveEntry(NamedTuple):
    name: str
    size: int = 0
    content: IO[bytes] | None = None  # a file's, readable until the next entry
    link: str = ""  # the name that a link leads to


def tidy_name(name: str) -> str:
    """One spelling for `./a/b`, `a//b` and `a\\b`."""
    return posixpath.normpath(name.replace("\\", "/"))


def is_macos_metadata(name: str) -> bool:
    return posixpath.basename(name).startswith("._") or name.startswith("__MACOSX/")


@contextmanager
def reporting_damage(name: object) -> Iterator[None]:
    """Turn the many complaints of the decompressors into one error."""
    try:
        yield
    except (EOFError, OSError, UnicodeError, lzma.LZMAError, tarfile.TarError, zipfile.BadZipFile, zlib.error) as error:
        if getattr(error, "errno", None):  # the system's, such as a full disk
            raise
        raise damaged(name, "is cut or damaged", evidence=str(error)) from error
    except NotImplementedError as error:
        raise unsupported(name, f"cannot be unpacked ({error})", "Pack it again with zip or tar.") from error


@contextmanager
def decompressed(path: Path) -> Iterator[BufferedReader]:
    """The file's content, without its compression if it has one."""
    kind = kind_of_file(path)
    with _through_zstd(path) if kind == "zstd" else _OPENERS.get(kind, open)(path, "rb") as stream:  # type: ignore[operator]
        yield cast(BufferedReader, stream)


def inner_kind(path: Path) -> FileKind:
    head = b""
    # A short gzip stream with no end marker may still be a good trace.
    with suppress(EOFError), decompressed(path) as stream:
        while piece := stream.read1(HEAD_BYTES - len(head)):
            head += piece
    return kind_of(head)


def kind_inside(packed: bytes) -> FileKind:
    """Like `inner_kind`, for the start of a compressed file that lies in an archive."""
    with TemporaryDirectory() as folder:
        (file := Path(folder, "start")).write_bytes(packed)
        return inner_kind(file)


def entries(path: Path) -> Generator[ArchiveEntry, None, None]:
    return _zip_entries(path) if kind_of_file(path) == "zip" else _tar_entries(path)


def zip64_members(path: Path) -> int:
    """How many members a very large zip declares, else 0. Listing millions would itself exhaust the memory."""
    with path.open("rb") as stream:
        stream.seek(max(path.stat().st_size - _ZIP_END_BYTES, 0))
        # The zip64 end record, its locator and the plain end record.
        found = re.search(rb"PK\x06\x06.{28}(.{8}).{16}PK\x06\x07.{16}PK\x05\x06", stream.read(), re.DOTALL)
    return int.from_bytes(found[1], "little") if found and kind_of_file(path) == "zip" else 0


@contextmanager
def _through_zstd(path: Path) -> Iterator[IO[bytes]]:
    # cramjam's zstd cannot stop at a limit, and Python has its own only from 3.14.
    if not shutil.which("zstd"):
        raise missing_program("zstd", path)
    with (
        path.open("rb") as packed,
        child(["zstd", "-dcq"], stdin=packed, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as zstd,
    ):
        assert zstd.stdout
        assert zstd.stderr
        yield zstd.stdout
        if not zstd.stdout.read(1) and zstd.wait():
            raise EOFError(zstd.stderr.read().decode(errors="replace").strip())


class _CheckedHeader(tarfile.TarInfo):
    """tarfile takes a broken header for the end of the archive, and reads a long name of any size into memory.

    `frombuf` is no place for these checks: Pythons with current security fixes do not call it.
    """

    @classmethod
    def fromtarfile(cls, archive: tarfile.TarFile) -> "_CheckedHeader":
        try:
            return super().fromtarfile(archive)
        except (tarfile.InvalidHeaderError, tarfile.TruncatedHeaderError) as error:  # type: ignore[attr-defined]
            raise EOFError(str(error)) from error

    def _proc_member(self, archive: tarfile.TarFile) -> object:
        """tarfile's hook for subclasses. It runs before what follows the header is read."""
        if self.size < 0 or (self.type in (b"L", b"K", b"x", b"g", b"X") and self.size > BLOCK_BYTES):
            raise EOFError(f"a header of {self.size} bytes")
        return super()._proc_member(archive)  # type: ignore[misc]


def _tar_entries(path: Path) -> Generator[ArchiveEntry, None, None]:
    with (
        decompressed(path) as stream,
        tarfile.open(fileobj=stream, mode="r|", bufsize=2**16, tarinfo=_CheckedHeader, errors="replace") as archive,
    ):
        for member in archive:
            name = tidy_name(member.name)
            if member.issym():
                yield _symlink(name, member.linkname)
            elif member.islnk():
                yield ArchiveEntry(name, link=tidy_name(member.linkname))
            else:
                yield ArchiveEntry(name, member.size, archive.extractfile(member) if member.isfile() else None)
        # Only padding is left, and behind it the checksum of the compression.
        stream.read(16 * BLOCK_BYTES)


def _zip_entries(path: Path) -> Generator[ArchiveEntry, None, None]:
    with zipfile.ZipFile(path) as archive:
        for member in archive.infolist():
            name = tidy_name(member.filename)
            if member.flag_bits & _ZIP_ENCRYPTED:
                raise unsupported(path, "is encrypted", "Pack it again without a password.")
            if member.header_offset < 0:
                raise zipfile.BadZipFile(f"{name} lies before the start of the file")
            with archive.open(member) as content:
                if stat.S_ISLNK(member.external_attr >> 16):
                    yield _symlink(name, content.read(4096).decode(errors="replace"))
                else:
                    yield ArchiveEntry(name, member.file_size, None if member.filename.endswith("/") else content)


def _symlink(name: str, target: str) -> ArchiveEntry:
    return ArchiveEntry(name, link=tidy_name(posixpath.join(posixpath.dirname(name), target)))
