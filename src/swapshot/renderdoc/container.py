"""The outer layout of an .rdc file, which needs no RenderDoc to read: a header, then sections that state their size."""

import struct
from pathlib import Path

_MAGIC = b"RDOC"
_HEADER = struct.Struct("<4s4xII16s")  # magic, layout version, length of all headers, RenderDoc's version
_THUMBNAIL = struct.Struct("<4xI")  # the length of the JPEG that follows
_DRIVER = struct.Struct("<12xB")  # the length of the API's name, which follows
_SECTION = struct.Struct("<c7xQ20xI")  # binary or text, stored length, length of the name that follows
_KNOWN_LAYOUTS = range(0x100, 0x103)

HEAD_BYTES = 2**23  # enough for all headers: a thumbnail is at most 2048 pixels wide


def head_of(rdc: Path) -> bytes:
    with rdc.open("rb") as stream:
        return stream.read(HEAD_BYTES)


def thumbnail_in(head: bytes) -> bytes:
    """The JPEG that follows the first header. Empty if there is none, or if it is cut."""
    start = _HEADER.size + _THUMBNAIL.size
    if len(head) < start or not head.startswith(_MAGIC):
        return b""
    end = start + _THUMBNAIL.unpack_from(head, _HEADER.size)[0]
    return head[start:end] if end <= len(head) else b""


def api_in(head: bytes) -> str:
    """Of an undamaged file."""
    at = _HEADER.size + _THUMBNAIL.size + len(thumbnail_in(head))
    name = head[at + _DRIVER.size :][: _DRIVER.unpack_from(head, at)[0]]
    return name.partition(b"\0")[0].decode(errors="replace")


def written_by(rdc: Path) -> str:
    """The version of RenderDoc that wrote an undamaged file, such as "1.24"."""
    with rdc.open("rb") as stream:
        text: bytes = _HEADER.unpack(stream.read(_HEADER.size).ljust(_HEADER.size, b"\0"))[3]
    return text.partition(b"\0")[0].decode(errors="replace").partition(" ")[0].removeprefix("v")


def damage(rdc: Path) -> str:
    """What is wrong with the layout, as a clause; empty if nothing is. RenderDoc opens some cut files."""
    size = rdc.stat().st_size
    with rdc.open("rb") as stream:
        header = stream.read(_HEADER.size)
        if len(header) < _HEADER.size or not header.startswith(_MAGIC):
            return "is not a RenderDoc capture"
        _, layout, position, _ = _HEADER.unpack(header)
        if layout not in _KNOWN_LAYOUTS:
            return ""
        while position + _SECTION.size <= size:
            stream.seek(position)
            kind, length, name_length = _SECTION.unpack(stream.read(_SECTION.size))
            if kind == b"A":  # a section of text, which has another header
                return ""
            position += _SECTION.size + name_length + length
            if position == size:
                return ""
    return "is cut short"
