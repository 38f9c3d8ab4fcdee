"""Whether a capture's thumbnail shows the same frame as the replay's picture.

Both are read from one buffer in one run, so the thumbnail can be predicted pixel by pixel. A similarity score would
not do: neighbouring frames of a slow scene score higher than a rescaled copy of the right one.
"""

import io
from pathlib import Path

import numpy as np
from msgspec import Struct
from PIL import Image, JpegImagePlugin

from swapshot.images.files import Pixels, load_rgb

# In levels of 255. Buffers of other than 8 bits are rounded differently by the two readers.
_LOSSLESS_TOLERANCE = 1
# The prediction is compressed like the thumbnail, but by another encoder.
_JPEG_TOLERANCE = 32


class ThumbnailMatch(Struct, frozen=True):
    thumbnail: Pixels
    predicted: Pixels
    wrong_pixels: int


def likeness(thumbnail: Path, picture: Pixels) -> ThumbnailMatch | None:
    """None if a picture of this shape cannot give a thumbnail of that shape."""
    seen = load_rgb(thumbnail)
    (height, width), (full_height, full_width) = seen.shape[:2], picture.shape[:2]
    if width > full_width or height != width * full_height // full_width:
        return None
    with Image.open(thumbnail) as stored:
        candidates = [_judge(seen, predicted, stored) for predicted in _predictions(picture, width, height)]
    return min(candidates, key=lambda candidate: candidate.wrong_pixels)


def _predictions(picture: Pixels, width: int, height: int) -> list[Pixels]:
    """RenderDoc picks single pixels to fit a width of at most 2048, rounded down to a multiple of 4 or 8."""
    full_height, full_width = picture.shape[:2]
    columns = np.arange(width) * full_width // width
    from_top = np.arange(height) * full_height // height
    from_bottom = (full_height - 1 - from_top)[::-1]  # GL
    # Some releases turn a GL picture over one row too far, which exchanges the middle two rows again.
    overturned = from_bottom.copy()
    if height % 2 == 0:
        middle = slice(height // 2 - 1, height // 2 + 1)
        overturned[middle] = from_bottom[middle][::-1]
    return [picture[rows][:, columns] for rows in np.unique([from_top, from_bottom, overturned], axis=0)]


def _judge(seen: Pixels, predicted: Pixels, stored: Image.Image) -> ThumbnailMatch:
    tolerance = _LOSSLESS_TOLERANCE
    if isinstance(stored, JpegImagePlugin.JpegImageFile):
        predicted, tolerance = _compressed_like(stored, predicted), _JPEG_TOLERANCE
    distance = np.maximum(seen, predicted) - np.minimum(seen, predicted)
    return ThumbnailMatch(seen, predicted, int((distance > tolerance).any(axis=2).sum()))


def _compressed_like(model: JpegImagePlugin.JpegImageFile, pixels: Pixels) -> Pixels:
    file = io.BytesIO()
    Image.fromarray(pixels).save(
        file, "JPEG", qtables=model.quantization, subsampling=JpegImagePlugin.get_sampling(model)
    )
    return np.array(Image.open(file))
