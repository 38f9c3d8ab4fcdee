"""Whether a capture's thumbnail shows the same frame as the replay's picture.

Both are read from one buffer in one run, so the thumbnail can be predicted pixel by pixel. A similarity score would
not do: neighbouring frames of a slow scene score higher than a rescaled copy of the right one.
"""

import io
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from msgspec import Struct
from PIL import Image, JpegImagePlugin

from swapshot.images.files import Pixels
from swapshot.records.specs import Backend
from swapshot.replayers.registry import replayer_named

# In levels of 255. Buffers of other than 8 bits are rounded differently by the two readers.
_LOSSLESS_TOLERANCE = 1
# The prediction is compressed like the thumbnail, but by another encoder.
_JPEG_TOLERANCE = 32
# A scaled surface was filtered in a way that is not known, so both pictures are shrunk until that hardly matters.
_SCALED_TOLERANCE, _SHRINK = 24, 6
_WIDEST, _WIDTH_STEP = 2048, 8


class ThumbnailMatch(Struct, frozen=True):
    thumbnail: Pixels
    predicted: Pixels
    wrong_pixels: int
    is_scaled: bool = False


def may_be_turned(backend: Backend) -> bool:
    """A phone or a translation layer may flip, rotate or scale the picture as it presents it."""
    return bool(backend.phones) or replayer_named(backend.replayer).TRAITS.has_layer


def match_thumbnail(thumbnail: Path | io.BytesIO, picture: Pixels, turned: bool = False) -> ThumbnailMatch | None:
    """The best fit. None if the thumbnail cannot be read, or if a picture of this shape cannot give it."""
    try:
        stored = Image.open(thumbnail)
        seen = np.array(stored.convert("RGB"))
    except OSError:
        return None
    views = [np.rot90(side, turns) for turns in range(4) for side in (picture, picture[::-1])] if turned else [picture]
    best = None
    for match in _matches(seen, stored, views, turned):
        if not match.wrong_pixels:
            return match
        best = best if best and best.wrong_pixels <= match.wrong_pixels else match
    return best


def _matches(seen: Pixels, stored: Image.Image, views: list[Pixels], may_scale: bool) -> Iterator[ThumbnailMatch]:
    height, width = seen.shape[:2]
    fitting = [view for view in views if _gives_size(view, width, height)]
    for view in fitting:
        yield from (_judge(seen, predicted, stored) for predicted in _predictions(view, width, height))
    if may_scale and not fitting:
        yield from (_judge_scaled(seen, view) for view in views)


def _gives_size(picture: Pixels, width: int, height: int) -> bool:
    full_height, full_width = picture.shape[:2]
    return bool(0 <= min(full_width, _WIDEST) - width < _WIDTH_STEP and height == width * full_height // full_width)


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
    return ThumbnailMatch(seen, predicted, _pixels_over(tolerance, seen, predicted))


def _judge_scaled(seen: Pixels, picture: Pixels) -> ThumbnailMatch:
    height, width = (max(min(sides) // _SHRINK, 1) for sides in zip(seen.shape[:2], picture.shape[:2], strict=True))
    small, predicted = (np.array(Image.fromarray(one).resize((width, height))) for one in (seen, picture))
    return ThumbnailMatch(small, predicted, _pixels_over(_SCALED_TOLERANCE, small, predicted), is_scaled=True)


def _pixels_over(tolerance: int, first: Pixels, second: Pixels) -> int:
    return int((np.maximum(first, second) - np.minimum(first, second) > tolerance).any(axis=2).sum())


def _compressed_like(model: JpegImagePlugin.JpegImageFile, pixels: Pixels) -> Pixels:
    file = io.BytesIO()
    Image.fromarray(pixels).save(
        file, "JPEG", qtables=model.quantization, subsampling=JpegImagePlugin.get_sampling(model)
    )
    return np.array(Image.open(file))
