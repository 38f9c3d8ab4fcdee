"""Real replays on llvmpipe against goldens from another project and another GPU."""

import os
import subprocess
import tarfile

import pytest

from swapshot.images.compare import compare
from swapshot.images.files import checksum, load_rgb
from swapshot.records.specs import Criteria


@pytest.mark.usefixtures("x_display")
@pytest.mark.parametrize(
    ("name", "call", "ssim", "ssim_global", "differing", "md5"),
    [
        ("glxgears", 8203, 1, 1, 0, "72ae4deeae6976b187c6fb3b48c09f7b"),
        ("neverball", 78750, 0.98252, 0.99144, 347_199, None),
    ],
)
def test_known_scores(corpora, tmp_path, name, call, ssim, ssim_global, differing, md5):
    trace, picture = tmp_path / f"{name}.trace", f"{name}.{call:010}.png"
    with tarfile.open(corpora / f"gl4es/{name}.tgz") as archive:
        trace.write_bytes(archive.extractfile(trace.name).read())
    command = ["glretrace", "--headless", "-b", "-S", str(call), "-s", f"{tmp_path}/{name}.", trace]
    subprocess.run(command, check=True, capture_output=True, env=os.environ | {"GALLIUM_DRIVER": "llvmpipe"})
    actual, golden = load_rgb(tmp_path / picture), load_rgb(corpora / "gl4es" / picture)
    found = compare(actual, golden, Criteria(threshold=0.98, tolerance="normal"))
    assert (round(found.ssim, 5), round(found.ssim_global, 5), found.differing_pixels) == (ssim, ssim_global, differing)
    assert found.matches
    assert compare(actual, golden, Criteria(threshold=0.98, tolerance="strict")).matches == (not differing)
    if md5:
        assert checksum(tmp_path / picture) == md5
