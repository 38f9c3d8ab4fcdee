"""What a file is, going by its first bytes or by its name."""

import re
from pathlib import Path
from typing import Literal

from swapshot.records.outputs import TraceFormat

# "snappy" is apitrace's usual packing, and "calls" is what is inside any of its packings.
# A brotli-packed trace has no magic number, so it is "unknown".
Kind = Literal["tar", "zip", "gzip", "bzip2", "xz", "zstd", "pat", "snappy", "calls", "lfs", "empty", "unknown"]

HEAD_BYTES = 512
COMPRESSIONS = ("gzip", "bzip2", "xz", "zstd")
BARE_TRACES: dict[Kind, TraceFormat] = {"snappy": "apitrace", "pat": "patrace"}

_SIGNATURES: dict[Kind, bytes] = {
    "tar": rb".{257}ustar(\x0000|  \x00)",
    "zip": rb"PK(\x03\x04|\x05\x06)",
    "gzip": rb"\x1f\x8b",
    "bzip2": rb"BZh[1-9]",
    "xz": rb"\xfd7zXZ\x00",
    "zstd": rb"\x28\xb5\x2f\xfd|[\x50-\x5f]\x2a\x4d\x18",
    "pat": rb".{4}\x12\x20\x12\x20",
    "snappy": rb"at.{3}\x00",  # a chunk's size is far below 16 MiB, which rules out text
    "calls": rb"[\x00-\x05]\x00|[\x06-\x09][\x00-\x09]",  # a version, then the first event or a second version
    "lfs": rb"version https://git-lfs",
    "empty": rb"\Z",
}
_TRACE_NAME = re.compile(r"\.(trace|pat)(\.(gz|bz2|xz|zst|br))?$", re.IGNORECASE)


def kind_of(head: bytes) -> Kind:
    return next((kind for kind, signature in _SIGNATURES.items() if re.match(signature, head, re.DOTALL)), "unknown")


def kind_of_file(path: Path) -> Kind:
    with path.open("rb") as stream:
        return kind_of(stream.read(HEAD_BYTES))


def format_by_name(name: str) -> TraceFormat | None:
    if found := _TRACE_NAME.search(name):
        return "patrace" if found[1].lower() == "pat" else "apitrace"
    return None
