"""The right-frame check, on thumbnails that the real RenderDoc scaled or compressed."""

import subprocess
from pathlib import Path

import numpy as np

from swapshot.captures.thumbnail import likeness
from swapshot.images.files import load_rgb
from tests.captures.rig import capture, replay_of, verdict_on
from tests.examples.calls import CUBE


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
    picture = load_rgb(Path(replay_of(spec).swap_picture))

    assert likeness(lossless, picture).wrong_pixels == 0
    assert likeness(lossless, with_a_dot(picture, 2)).wrong_pixels == 4
    assert likeness(jpeg, picture).wrong_pixels == 0
    assert likeness(jpeg, with_a_dot(picture, 80)).wrong_pixels > 0
    assert likeness(lossless, picture[:200]) is None
