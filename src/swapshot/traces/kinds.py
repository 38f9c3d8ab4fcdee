"""What a file is, going by its first bytes or by its name."""

import re
from pathlib import Path
from typing import NamedTuple

from swapshot.records.outputs import TraceFormat


class Format(NamedTuple):
    suffix: str
    signature: bytes


# Each is a module beside this one, with a function `open_reader`.
FORMATS: dict[TraceFormat, Format] = {
    "apitrace": Format("trace", rb"at.{3}\x00"),  # a chunk's size is far below 16 MiB, which rules out text
    "patrace": Format("pat", rb".{4}\x12\x20\x12\x20"),
    "gfxreconstruct": Format("gfxr", rb"GFXR"),
    "renderdoc": Format("rdc", rb"RDOC"),
}

# A bare trace's format, a key of _SIGNATURES, or "unknown", as a brotli-packed trace is, which has no magic number.
FileKind = str

HEAD_BYTES = 512
COMPRESSIONS = ("gzip", "bzip2", "xz", "zstd")
BARE_TRACES: dict[FileKind, TraceFormat] = {name: name for name in FORMATS}

_SIGNATURES: dict[FileKind, bytes] = {
    "tar": rb".{257}ustar(\x0000|  \x00)",
    "zip": rb"PK(\x03\x04|\x05\x06)",
    "gzip": rb"\x1f\x8b",
    "bzip2": rb"BZh[1-9]",
    "xz": rb"\xfd7zXZ\x00",
    "zstd": rb"\x28\xb5\x2f\xfd|[\x50-\x5f]\x2a\x4d\x18",
    **{name: known.signature for name, known in FORMATS.items()},
    # Inside any of apitrace's packings: a version, then the first event or a second version.
    "calls": rb"[\x00-\x05]\x00|[\x06-\x09][\x00-\x09]",
    "lfs": rb"version https://git-lfs",
    "empty": rb"\Z",
}
_BY_SUFFIX = {known.suffix: name for name, known in FORMATS.items()}
_TRACE_NAME = re.compile(rf"\.({'|'.join(_BY_SUFFIX)})(\.(gz|bz2|xz|zst|br))?$", re.IGNORECASE)


def kind_of(head: bytes) -> FileKind:
    return next((kind for kind, signature in _SIGNATURES.items() if re.match(signature, head, re.DOTALL)), "unknown")


def kind_of_file(path: Path) -> FileKind:
    with path.open("rb") as stream:
        return kind_of(stream.read(HEAD_BYTES))


def format_by_name(name: str) -> TraceFormat | None:
    return _BY_SUFFIX[found[1].lower()] if (found := _TRACE_NAME.search(name)) else None
