import hashlib
import struct
import zlib

import numpy as np
import pytest
from PIL import Image

from swapshot.images.files import checksum, load_rgb, save_png
from swapshot.records.errors import StepError
from tests.support.pictures import noise


def png(size, depth, colour_type, row, **chunks):
    """Pillow cannot write every kind of PNG."""
    header = struct.pack(">IIBBBBB", *size, depth, colour_type, 0, 0, 0)
    data = b"\x89PNG\r\n\x1a\n"
    for name, body in {"IHDR": header, **chunks, "IDAT": zlib.compress(b"\0" + bytes(row)), "IEND": b""}.items():
        data += (
            struct.pack(">I", len(body)) + name.encode() + body + struct.pack(">I", zlib.crc32(name.encode() + body))
        )
    return data


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    ("data", "expected"),
    [
        pytest.param(png((1, 1), 1, 0, [128]), [255, 255, 255], id="1-bit"),
        pytest.param(png((1, 1), 8, 0, [9]), [9, 9, 9], id="grey"),
        pytest.param(png((1, 1), 8, 4, [9, 0]), [9, 9, 9], id="grey-alpha"),
        pytest.param(png((1, 1), 16, 0, [9, 255]), [9, 9, 9], id="grey-16"),
        pytest.param(png((1, 1), 16, 4, [9, 255, 0, 0]), [9, 9, 9], id="grey-alpha-16"),
        pytest.param(png((1, 1), 8, 3, [1], PLTE=b"\0\0\0\1\2\3", tRNS=b"\7\0"), [1, 2, 3], id="palette"),
        pytest.param(png((1, 1), 8, 6, [1, 2, 3, 0]), [1, 2, 3], id="rgba"),
        pytest.param(png((1, 1), 16, 2, [1, 255, 2, 255, 3, 255]), [1, 2, 3], id="rgb-16"),
        pytest.param(png((1, 1), 16, 6, [1, 255, 2, 255, 3, 255, 0, 0]), [1, 2, 3], id="rgba-16"),
    ],
)
def test_every_kind_of_png_becomes_rgb(tmp_path, data, expected):
    (tmp_path / "a.png").write_bytes(data)
    pixels = load_rgb(tmp_path / "a.png")
    assert (pixels.dtype, pixels.tolist()) == (np.uint8, [[expected]])


def test_saved_pixels_come_back(tmp_path):
    path = tmp_path / "new földer" / "a.png"
    save_png(path, noise(5, 9)[::-1])
    assert np.array_equal(load_rgb(path), noise(5, 9)[::-1])
    assert list(path.parent.iterdir()) == [path]


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "not a PNG"),
        (b"<html>404</html>", "not a PNG"),
        (b"version https://git-lfs.github.com/spec/v1\noid sha256:00\n", "Git LFS pointer"),
        (png((1, 1), 8, 0, [9])[:-20], "cut or damaged"),
        (png((60_000, 60_000), 8, 2, [0]), "60000x60000 pixels, more than `limits.image_pixels`"),
    ],
)
def test_an_unusable_file_is_named(tmp_path, data, cause):
    (tmp_path / "a.png").write_bytes(data)
    with pytest.raises(StepError, match=f"a.png .*{cause}"):
        load_rgb(tmp_path / "a.png")


def test_a_missing_file_and_a_folder_are_named(tmp_path):
    with pytest.raises(StepError, match=r"a\.png does not exist"):
        load_rgb(tmp_path / "a.png")
    with pytest.raises(StepError, match="Is a directory"):
        load_rgb(tmp_path)


def test_no_cut_or_flipped_bit_before_the_end_marker_goes_unnoticed(tmp_path):
    whole = png((2, 1), 8, 2, range(6))
    for at in range(len(whole) - 12):
        for data in (whole[:at], whole[:at] + bytes([whole[at] ^ 4]) + whole[at + 1 :]):
            (tmp_path / "a.png").write_bytes(data)
            with pytest.raises(StepError):
                load_rgb(tmp_path / "a.png")


@pytest.mark.parametrize("mode", ["RGB", "RGBA", "L"])
def test_the_checksum_is_of_the_pixels_in_the_files_own_mode(tmp_path, mode):
    data = bytes(range(6 * len(mode)))
    Image.frombytes(mode, (3, 2), data).save(tmp_path / "a.png")
    assert checksum(tmp_path / "a.png") == hashlib.md5(data).hexdigest()
