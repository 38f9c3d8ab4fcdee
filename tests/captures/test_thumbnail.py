"""The right-frame check, on thumbnails that the real RenderDoc scaled or compressed."""

import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from swapshot.captures.thumbnail import likeness
from swapshot.images.files import load_rgb
from tests.support.demo import CUBE
from tests.support.replays import DRAW_WITH_CTYPES, LLVMPIPE, ZINK, capture, made_for, verdict_on


def with_a_dot(picture, change):
    changed = picture.copy()
    dot = changed[100:102, 100:102].astype(int)
    changed[100:102, 100:102] = np.where(dot < 128, dot + change, dot - change)
    return changed


def test_lossless_and_jpeg_thumbnails_tell_four_pixels_apart():
    spec = capture(CUBE.path, call=CUBE.target)
    lossless, jpeg = Path(verdict_on(spec).thumbnail), Path("thumbnail.jpg")
    # Newer releases store what this writes: the same encoder at the same quality.
    subprocess.run(["renderdoccmd", "thumb", "-o", jpeg, spec.rdc], check=True, capture_output=True)
    picture = load_rgb(Path(made_for(spec).swap_picture))

    assert likeness(lossless, picture).wrong_pixels == 0
    assert likeness(lossless, with_a_dot(picture, 2)).wrong_pixels == 4
    assert likeness(jpeg, picture).wrong_pixels == 0
    assert likeness(jpeg, with_a_dot(picture, 80)).wrong_pixels > 0
    assert likeness(lossless, picture[:200]) is None


@pytest.mark.parametrize(
    ("backend", "size"),
    [(LLVMPIPE, (2101, 334)), (LLVMPIPE, (251, 202)), pytest.param(ZINK, (2101, 334), marks=pytest.mark.lavapipe)],
)
def test_a_window_too_wide_or_of_odd_width(backend, size):
    trace = Path("rectangles.trace")
    program = [sys.executable, DRAW_WITH_CTYPES, *map(str, size)]
    subprocess.run(["apitrace", "trace", "--api=egl", "-o", trace, *program], check=True, capture_output=True)
    record = verdict_on(capture(trace, backend, swap=2))
    assert (record.verdict, record.note) == ("valid", "")
    assert load_rgb(Path(record.thumbnail)).shape[1] < size[0]
