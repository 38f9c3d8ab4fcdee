"""Whether an apitrace file is whole. apitrace itself replays a cut one as far as it goes, and exits 0."""

import mmap
import os
import struct
import zlib
from pathlib import Path

from swapshot.traces.faults import damaged
from swapshot.traces.kinds import kind_of_file
from swapshot.traces.reader import chunk_sizes

_MAX_CHUNK_BYTES = 32 + 2**20 + 2**20 // 6  # apitrace's buffer, which it fills unchecked
_ZLIB_FLUSH_MARK = b"\x00\x00\xff\xff"


def check_packing(path: Path, name: str) -> None:
    kind = kind_of_file(path)
    if kind == "apitrace":
        _check_snappy(path, name)
    elif kind == "gzip":
        _check_gzip(path, name)
    elif kind == "empty":
        raise damaged(name, "is empty")
    else:
        _check_brotli(path, name)


def _check_snappy(path: Path, name: str) -> None:
    with path.open("rb", buffering=0) as stream:
        if max(chunk_sizes(stream, len(b"at"), name)) > _MAX_CHUNK_BYTES:
            raise damaged(name, "is damaged: a chunk is larger than apitrace writes them")


def _check_gzip(path: Path, name: str) -> None:
    """A killed program leaves no end marker, but its calls are flushed. A cut copy ends anywhere."""
    inflater = zlib.decompressobj(wbits=31)
    checksum = size = 0
    tail = b""
    try:
        with path.open("rb") as stream:
            while not inflater.eof and (packed := stream.read(2**14)):
                calls = inflater.decompress(packed)
                checksum, size, tail = zlib.crc32(calls, checksum), size + len(calls), (tail + packed)[-4:]
    except zlib.error as error:
        raise damaged(name, "is damaged", evidence=str(error)) from error
    if not inflater.eof and tail != _ZLIB_FLUSH_MARK and not _ends_with(inflater, checksum, size):
        raise damaged(name, "is cut: its gzip stream breaks off")


def _ends_with(inflater: "zlib._Decompress", checksum: int, size: int) -> bool:
    """Whether gzip's trailer is all that is missing."""
    try:
        inflater.decompress(struct.pack("<II", checksum, size % 2**32))
    except zlib.error:
        return False
    return inflater.eof


def _check_brotli(path: Path, name: str) -> None:
    """Brotli has neither a magic number nor a frame, so only decoding all of it tells."""
    import cramjam

    try:
        # Mapped, because cramjam.File would open the user's trace for writing.
        with path.open("rb") as stream, mmap.mmap(stream.fileno(), 0, access=mmap.ACCESS_READ) as packed:
            cramjam.brotli.decompress_into(packed, cramjam.File(os.devnull))
    except cramjam.DecompressionError as error:
        raise damaged(name, "is not a trace, or is a cut one", evidence=f"as brotli: {error}") from error
