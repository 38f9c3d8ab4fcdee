"""The right-frame check, on thumbnails that the real RenderDoc scaled or compressed."""

import io
import subprocess
from itertools import product
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from swapshot.captures.thumbnail import match_thumbnail
from swapshot.images.files import load_rgb
from swapshot.renderdoc.container import thumbnail_in
from swapshot.replayers import policy
from swapshot.replayers.protocol import Shot
from tests.support.demo import CUBE, TARGET_SWAP
from tests.support.replays import (
    LLVMPIPE,
    ZINK,
    capture,
    made_for,
    record_rectangles,
    request_for,
    verdict_on,
)


def with_a_dot(picture, change):
    changed = picture.copy()
    dot = changed[100:102, 100:102].astype(int)
    changed[100:102, 100:102] = np.where(dot < 128, dot + change, dot - change)
    return changed


@pytest.mark.renderdoc
def test_lossless_and_jpeg_thumbnails_tell_four_pixels_apart():
    spec = capture(CUBE.path, call=CUBE.target)
    lossless, jpeg = Path(verdict_on(spec).thumbnail), Path("thumbnail.jpg")
    # Newer releases store what this writes: the same encoder at the same quality.
    subprocess.run(["renderdoccmd", "thumb", "-o", jpeg, spec.rdc], check=True, capture_output=True)
    picture = load_rgb(Path(made_for(spec).swap_picture))

    assert match_thumbnail(lossless, picture).wrong_pixels == 0
    assert match_thumbnail(lossless, with_a_dot(picture, 2)).wrong_pixels == 4
    assert match_thumbnail(jpeg, picture).wrong_pixels == 0
    assert match_thumbnail(jpeg, with_a_dot(picture, 80)).wrong_pixels > 0
    assert match_thumbnail(lossless, picture[:200]) is None


@pytest.mark.renderdoc
@pytest.mark.parametrize(
    ("backend", "size"),
    [(LLVMPIPE, (2101, 334)), (LLVMPIPE, (251, 202)), pytest.param(ZINK, (2101, 334), marks=pytest.mark.lavapipe)],
)
def test_a_window_too_wide_or_of_odd_width(backend, size):
    record = verdict_on(capture(record_rectangles(*size), backend, swap=2))
    assert (record.thumbnail_ssim, record.capture_ssim) == (1, 1)
    assert record.note in ("", "It holds no draw, only clears, blits or dispatches.")  # Zink may clear by drawing
    assert load_rgb(Path(record.thumbnail)).shape[1] < size[0]


def as_jpeg(picture):
    file = io.BytesIO()
    Image.fromarray(picture).save(file, "JPEG", quality=90)
    return file


@pytest.mark.parametrize("size", [None, (160, 120), (640, 480), (1080, 500)])
def test_a_turned_or_scaled_surface_shows_the_picture_and_not_its_neighbour(size):
    request = request_for(CUBE.path, swap=TARGET_SWAP, shots=(Shot(CUBE.swaps[TARGET_SWAP - 1]), Shot(CUBE.target)))
    before, picture = (load_rgb(path) for path in policy.run(request).output.pictures.values())
    surface = np.array(Image.fromarray(picture).resize(size, Image.Resampling.BILINEAR)) if size else picture
    for turns, flip in product(range(4), (False, True)):
        thumbnail = as_jpeg(np.ascontiguousarray(np.rot90(surface[::-1] if flip else surface, turns)))
        assert match_thumbnail(thumbnail, picture, turned=True).wrong_pixels == 0
        assert match_thumbnail(thumbnail, before, turned=True).wrong_pixels > 0
        upright = match_thumbnail(thumbnail, picture)
        assert bool(upright and not upright.wrong_pixels) == (not (turns or flip or size))


@given(st.binary(max_size=80), st.integers(0, 200))
def test_any_head_of_a_file_gives_its_whole_thumbnail_or_none(jpeg, length):
    head = b"RDOC".ljust(36, b"\0") + len(jpeg).to_bytes(4, "little") + jpeg + bytes(40)
    assert thumbnail_in(head[:length]) == (jpeg if length >= 40 + len(jpeg) else b"")
    assert match_thumbnail(io.BytesIO(jpeg), np.zeros((8, 8, 3), np.uint8)) is None
