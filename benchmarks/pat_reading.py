"""Time and memory of the `map_swap` step on large `.pat` files, read to their last swap."""

import os
import random
import struct
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import cramjam

from swapshot.records.files import read_json
from swapshot.records.outputs import MapRecord
from swapshot.records.specs import MapSpec, TraceSource
from tests.support.scripts import command_for

FUNCTIONS = ("glUniform1f", "glDrawArrays", "glBufferData", "eglSwapBuffers")
UNIFORM, DRAW, UPLOAD, SWAP = (struct.pack("<HH", key, 0) for key in range(1, 5))


def measure() -> list[tuple[str, str, str]]:
    small_seconds, _ = _read(128)
    seconds, megabytes = _read(1024)
    growth = f"{seconds / small_seconds:.1f} ({seconds:.1f} s of CPU against {small_seconds:.1f} s)"
    return [
        ("Reading a 1 GiB .pat of 10 million calls: memory", "under 200 MB", f"{megabytes:.0f} MB"),
        ("The same, against an eighth of it: time", "about 8 times", growth),
    ]


def _read(frames: int) -> tuple[float, float]:
    """CPU seconds and peak megabytes, for a file of 1 MiB a frame."""
    with TemporaryDirectory() as name:
        trace = Path(name, "large.pat")
        _write(trace, frames)
        spec = MapSpec(digest="", record=f"{name}/map.json", source=TraceSource(path=str(trace), sha256="unused"))
        argv = command_for("map_swap", spec)
        _, status, usage = os.wait4(os.posix_spawn(sys.executable, argv, os.environ), 0)
        assert status == 0
        assert read_json(spec.record, MapRecord).target.swap == frames - 1
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024 / 1e6


def _write(trace: Path, frames: int) -> None:
    book = b"".join(
        struct.pack("<II", key, len(name) + 1) + name.encode() + bytes(4 - len(name) % 4)
        for key, name in enumerate(FUNCTIONS, 1)
    )
    draws = ((UNIFORM + bytes(8)) * 19 + DRAW + bytes(12)) * 500
    upload = UPLOAD + struct.pack("<I", 8 + 2**20) + random.Random(0).randbytes(2**20)
    frame = _chunk(upload) + _chunk(draws + SWAP + struct.pack("<III", 1, 2, 1))
    with trace.open("wb") as stream:
        stream.write(struct.pack("<IIIIqq", 32, 0x20122012, 6, 2, 32, 34) + b"{}")
        stream.write(_chunk(struct.pack("<II", 8 + len(book), len(FUNCTIONS)) + book))
        stream.writelines([frame] * frames)


def _chunk(content: bytes) -> bytes:
    packed = bytes(cramjam.snappy.compress_raw(content))
    return struct.pack("<I", len(packed)) + packed


if __name__ == "__main__":
    for row in measure():
        print(*row, sep=" | ")
