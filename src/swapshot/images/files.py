"""Picture files. Pillow reads them; numpy, which is slow to start, is imported only for those who ask for an array."""

import hashlib
import io
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias

from PIL import Image, UnidentifiedImageError

from swapshot.records.errors import Kind, StepError, step_error
from swapshot.records.files import replacing
from swapshot.records.specs import Limits

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

Pixels: TypeAlias = "NDArray[np.uint8]"  # height x width x RGB

_FORMATS = ("PNG", "JPEG")
_MAX_PIXELS = Limits().image_pixels
Image.MAX_IMAGE_PIXELS = None  # Pillow's own ceiling would overrule a raised `limits.image_pixels`


def open_rgb(path: Path, max_pixels: int = _MAX_PIXELS) -> Image.Image:
    """The picture as 8-bit RGB: 16 bits keep their high byte, and alpha is dropped, not composited."""
    picture = _decode(path, max_pixels)
    picture.info.pop("transparency", None)
    if picture.mode == "I;16":  # `convert` would clip it to white
        picture = Image.frombytes("L", picture.size, picture.tobytes("raw", "I;16B")[::2])
    return picture if picture.mode == "RGB" else picture.convert("RGB")


def load_rgb(path: Path, max_pixels: int = _MAX_PIXELS) -> Pixels:
    import numpy as np

    return np.array(open_rgb(path, max_pixels))


def save_png(path: Path, pixels: "Pixels | Image.Image") -> None:
    picture = pixels if isinstance(pixels, Image.Image) else Image.fromarray(pixels)
    with replacing(path) as scratch:
        picture.save(scratch, "PNG", compress_level=1)


def checksum(path: Path, max_pixels: int = _MAX_PIXELS) -> str:
    """As piglit takes it: the MD5 of the decoded pixels in the file's own mode, without their dimensions."""
    return hashlib.md5(_decode(path, max_pixels).tobytes(), usedforsecurity=False).hexdigest()


def _decode(path: Path, max_pixels: int) -> Image.Image:
    with _open(path) as stream:
        if stream.peek().startswith(b"version https://git-lfs"):
            raise _unusable(path, "is a Git LFS pointer", "lfs-pointer", "Run `git lfs pull`, or set `mirror`.")
        try:
            header = Image.open(stream, formats=_FORMATS)
            if header.width * header.height > max_pixels:
                problem = f"has {header.width}x{header.height} pixels, more than `limits.image_pixels` ({max_pixels:,})"
                raise _unusable(path, problem, "image-too-large", "Raise `limits.image_pixels` in config.yaml.")
            header.verify()  # decoding alone does not check a PNG's CRCs
            picture = Image.open(stream, formats=_FORMATS)
            picture.load()
        except UnidentifiedImageError as error:
            raise _unusable(path, "is not a PNG image", Kind.IMAGE_UNREADABLE, "Replace it with a PNG file.") from error
        except (OSError, SyntaxError, ValueError, IndexError) as error:  # Pillow has no one error for bad data
            raise _unusable(path, f"is cut or damaged ({error})", Kind.IMAGE_UNREADABLE, "Copy it again.") from error
    return picture


def _open(path: Path) -> io.BufferedReader:
    try:
        return path.open("rb")
    except FileNotFoundError as error:
        raise _unusable(path, "does not exist", Kind.IMAGE_MISSING, "Correct the path, or restore the file.") from error
    except OSError as error:
        remedy = "Check its path and permissions."
        raise _unusable(path, f"cannot be read ({error.strerror})", Kind.IMAGE_UNREADABLE, remedy) from error


def _unusable(path: Path, problem: str, kind: str, remedy: str) -> StepError:
    return step_error(f"The picture {path} {problem}.", kind=kind, blame="config", remedy=remedy)
