"""Writers of small traces in both formats, for calls that no program on this machine could be recorded making.

trace = TraceWriter()
trace.call("wglSwapBuffers", hdc=Pointer(1))
trace.write(path)
"""

import json
import struct
from typing import NamedTuple

import cramjam

from swapshot.traces.patrace import record_lengths

CHUNK_BYTES = 2**20


class Pointer(int):
    pass


class Enum(NamedTuple):
    name: str
    value: int = 1


def uint(number):
    digits = bytearray()
    while number > 0x7F:
        digits.append(number & 0x7F | 0x80)
        number >>= 7
    return bytes([*digits, number])


def counted(content):
    content = content.encode() if isinstance(content, str) else content
    return uint(len(content)) + content


def chunk(content):
    packed = bytes(cramjam.snappy.compress_raw(content))
    return struct.pack("<I", len(packed)) + packed


def snappy_packed(stream, chunk_bytes=CHUNK_BYTES):
    return b"at" + b"".join(chunk(stream[start : start + chunk_bytes]) for start in range(0, len(stream), chunk_bytes))


class TraceWriter:
    """An apitrace file. Arguments are None, int, float, str, bytes, Pointer, Enum, or a list of them."""

    def __init__(self, version=6):
        self.stream = bytearray(uint(version) * 2 + counted(""))
        self.count = 0
        self._ids = {}

    def call(self, name, /, *, thread=0, returns=None, **arguments):
        """Add a call, and return its number."""
        number = self.enter(name, thread=thread, **arguments)
        self.leave(number, returns)
        return number

    def enter(self, name, /, *, thread=0, **arguments):
        signature = counted(name) + uint(len(arguments)) + b"".join(map(counted, arguments))
        self.stream += b"\x00" + uint(thread) + self._declared(signature)
        for index, value in enumerate(arguments.values()):
            self.stream += b"\x01" + uint(index) + self._value(value)
        self.stream += b"\x00"
        self.count += 1
        return self.count - 1

    def leave(self, number, returns=None):
        self.stream += b"\x01" + uint(number) + (b"" if returns is None else b"\x02" + self._value(returns)) + b"\x00"

    def egl_context(self, handle=1, *, thread=0):
        """Create a context and make it current, in two calls. They are enough for mapping, but not for a replay."""
        self.call("eglCreateContext", thread=thread, dpy=Pointer(1), returns=Pointer(handle))
        self.make_current(handle, thread=thread)

    def make_current(self, handle, *, thread=0):
        self.call("eglMakeCurrent", thread=thread, dpy=Pointer(1), ctx=Pointer(handle), returns=Enum("EGL_TRUE"))

    def packed(self, chunk_bytes=CHUNK_BYTES):
        return snappy_packed(bytes(self.stream), chunk_bytes)

    def write(self, path):
        path.write_bytes(self.packed())
        return path

    def _declared(self, signature):
        """A signature is spelt out only the first time."""
        if signature in self._ids:
            return uint(self._ids[signature])
        self._ids[signature] = len(self._ids)
        return uint(self._ids[signature]) + signature

    def _value(self, value):
        match value:
            case None:
                return b"\x00"
            case Pointer():
                return b"\x0d" + uint(value)
            case Enum(name, number):
                return b"\x09" + self._declared(uint(1) + counted(name) + self._value(number)) + self._value(number)
            case int():
                return (b"\x03" if value < 0 else b"\x04") + uint(abs(value))
            case float():
                return b"\x05" + struct.pack("<f", value)
            case str():
                return b"\x07" + counted(value)
            case bytes():
                return b"\x08" + counted(value)
        return b"\x0b" + uint(len(value)) + b"".join(map(self._value, value))


class PatWriter:
    """A patrace file. Arguments are 32-bit words, with the return value last; missing ones are 0."""

    def __init__(self, version=6, **header):
        self.version = version
        self.header = {"defaultTid": 0, "cleanExit": True} | header
        self.records = []
        self._ids = {}

    def call(self, name, *words, thread=0, blob=b""):
        """Add a call, and return its number."""
        head = struct.pack("<HBx", self._ids.setdefault(name, len(self._ids) + 1), thread)
        body = struct.pack(f"<{len(words)}I", *words) + blob
        length = record_lengths().get(name)
        self.records.append((head + body).ljust(length, b"\0") if length else head + _word(8 + len(body)) + body)
        return len(self.records) - 1

    def head(self):
        text = json.dumps(self.header).encode()
        return struct.pack("<IIIIqq", 32, 0x20122012, self.version, len(text), 32, 32 + len(text)) + text

    def book(self):
        entries = b"".join(
            _word(key) + _word(len(name) + 1) + name.encode() + bytes(4 - len(name) % 4)
            for name, key in self._ids.items()
        )
        return _word(8 + len(entries)) + _word(len(self._ids)) + entries

    def packed(self, records_per_chunk=1000):
        parts = [self.book(), *self.records]
        starts = range(0, len(parts), records_per_chunk)
        return self.head() + b"".join(chunk(b"".join(parts[start : start + records_per_chunk])) for start in starts)

    def write(self, path):
        path.write_bytes(self.packed())
        return path


def _word(number):
    return struct.pack("<I", number)
