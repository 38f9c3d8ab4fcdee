"""What a PNG's bytes tell without Pillow, which a replay does not otherwise wait for."""

from pathlib import Path

_END = b"IEND\xaeB`\x82"


def is_whole(png: Path) -> bool:
    """Replayers only log a write that fails, as on a full disk."""
    return png.read_bytes().endswith(_END)


def size_of(png: Path) -> tuple[int, int]:
    with png.open("rb") as stream:
        header = stream.read(24)
    return int.from_bytes(header[16:20]), int.from_bytes(header[20:24])
