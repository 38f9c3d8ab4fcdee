"""Pictures for a browser. Most need no decoding, and then Pillow is never imported."""

import io
import struct
from pathlib import Path

_PNG = b"\x89PNG\r\n\x1a\n"
_PNG_HEADER = struct.Struct(">16xIIBB")  # width, height, bits, colour type
_OPAQUE_TYPES = (0, 2, 3)  # grey, RGB, palette
_OBEYED_BY_BROWSERS = (b"tRNS", b"eXIf", b"acTL")  # transparency, rotation, animation: scoring ignores them

_THUMBNAIL_SIZE = (240, 180)
# Up to these, a picture is its own thumbnail.
_SMALL_BYTES = 256 * 2**10
_SMALL_PIXELS = 2**20


def as_judged(path: Path, content: bytes, max_pixels: int) -> bytes:
    """A PNG in which a browser sees the values that were scored: it would apply alpha and EXIF rotation."""
    if 0 < _plain_pixels(content) <= max_pixels:
        return content
    from swapshot.images.files import open_rgb

    encoded = io.BytesIO()
    open_rgb(path, max_pixels).save(encoded, "PNG", compress_level=1)
    return encoded.getvalue()


def thumbnail_of(path: Path, content: bytes, max_pixels: int) -> tuple[str, bytes]:
    """Its suffix and its content."""
    if len(content) <= _SMALL_BYTES and 0 < _plain_pixels(content) <= _SMALL_PIXELS:
        return ".png", content
    from swapshot.images.files import open_rgb

    picture, encoded = open_rgb(path, max_pixels), io.BytesIO()
    picture.thumbnail(_THUMBNAIL_SIZE)
    picture.save(encoded, "JPEG", quality=85)
    return ".jpg", encoded.getvalue()


def _plain_pixels(content: bytes) -> int:
    """The number of pixels of a whole PNG of up to 8 bits that a browser shows as it is, and 0 for anything else."""
    first_data = content.find(b"IDAT")
    if not content.startswith(_PNG) or first_data < _PNG_HEADER.size or content[-8:-4] != b"IEND":
        return 0
    width, height, bits, colour_type = _PNG_HEADER.unpack_from(content)
    is_altered = any(chunk in content[:first_data] for chunk in _OBEYED_BY_BROWSERS)
    is_plain = bits <= 8 and colour_type in _OPAQUE_TYPES and not is_altered
    return width * height if is_plain else 0
