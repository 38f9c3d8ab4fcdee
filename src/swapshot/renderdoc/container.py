"""The outer layout of an .rdc file, which needs no RenderDoc to read: a header, then sections that state their size."""

import struct
from pathlib import Path

_MAGIC = b"RDOC"
_HEADER = struct.Struct("<4s4xII16s")  # magic, layout version, length of all headers, RenderDoc's version
_SECTION = struct.Struct("<c7xQ20xI")  # binary or text, stored length, length of the name that follows
_KNOWN_LAYOUTS = range(0x100, 0x103)


def written_by(rdc: Path) -> str:
    """The version of RenderDoc that wrote an undamaged file, such as "1.24"."""
    with rdc.open("rb") as stream:
        text: bytes = _HEADER.unpack(stream.read(_HEADER.size))[3]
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
