"""RenderDoc's TargetControl protocol, version 9, which is that of releases 1.24 to 1.46. It needs no RenderDoc here.

A packet is its kind, a length that is always zero, and little-endian fields. It is padded to a multiple of 64 bytes.
"""

import struct
from enum import IntEnum
from typing import IO, Any, NamedTuple

from swapshot.records.outputs import Capture

_VERSION = 9
_ALIGNMENT = 64
_LONGEST_FIELD = 2**26
_APIS = {2: "OpenGL", 8: "Vulkan", 9: "OpenGLES"}


class Packet(IntEnum):
    HANDSHAKE = 2
    NEW_CAPTURE = 4
    API_USE = 5
    QUEUE_CAPTURE = 9
    PROGRESS = 11
    CYCLE_WINDOW = 12
    WINDOW_COUNT = 13
    REQUEST_SHOW = 14


class ApiUse(NamedTuple):
    name: str
    presenting: bool
    supported: bool
    why: str


def handshake() -> bytes:
    """It takes the place of any other client."""
    name = b"swapshot"
    return _packet(Packet.HANDSHAKE, struct.pack(f"<II{len(name)}s?", _VERSION, len(name), name, True))


def queue_capture(first: int, count: int) -> bytes:
    return _packet(Packet.QUEUE_CAPTURE, struct.pack("<II", first, count))


def cycle_window() -> bytes:
    return _packet(Packet.CYCLE_WINDOW)


def _packet(kind: Packet, fields: bytes = b"") -> bytes:
    packet = struct.pack("<II", kind, 0) + fields
    return packet + bytes(-len(packet) % _ALIGNMENT)


def read_packet(stream: IO[bytes]) -> tuple[int, Any]:
    """Its kind, and what it tells. Raises EOFError if the stream ends, or holds something else."""
    fields = _Fields(stream)
    kind, _ = fields.take("II")
    content: Any = None
    if kind == Packet.HANDSHAKE:
        content = fields.take("I"), fields.text(), fields.take("I")  # version, program and process
    elif kind == Packet.API_USE:
        api, presenting, supported = fields.take("I??")
        content = ApiUse(_api_name(api), presenting, supported, fields.text())
    elif kind == Packet.NEW_CAPTURE:
        content = _new_capture(fields)
    elif kind in (Packet.PROGRESS, Packet.WINDOW_COUNT):
        (content,) = fields.take("f" if kind == Packet.PROGRESS else "I")
    fields.align()  # all other packets fit into the padding
    return kind, content


def _new_capture(fields: "_Fields") -> Capture:
    (number, _time), path = fields.take("IQ"), fields.text()
    (thumbnail_bytes,) = fields.take("Q")
    fields.align()
    fields.read(thumbnail_bytes)
    (api, frame, size), _title = fields.take("IIQ"), fields.text()
    return Capture(state="captured", capture_id=number, path=path, frame=frame, api=_api_name(api), byte_size=size)


def _api_name(number: int) -> str:
    return _APIS.get(number, f"API {number}")


class _Fields:
    def __init__(self, stream: IO[bytes]) -> None:
        self._stream, self._position = stream, 0

    def read(self, size: int) -> bytes:
        if size > _LONGEST_FIELD or len(data := self._stream.read(size)) < size:
            raise EOFError
        self._position += size
        return data

    def take(self, layout: str) -> tuple[Any, ...]:
        return struct.unpack(f"<{layout}", self.read(struct.calcsize(f"<{layout}")))

    def text(self) -> str:
        return self.read(*self.take("I")).decode(errors="replace")

    def align(self) -> None:
        self.read(-self._position % _ALIGNMENT)
