"""The demo's Vulkan trace, and a fault to plant in it."""

import gzip
import struct
import subprocess

from tests.support.demo import BLOOM, CHECKOUT, TARGET_SWAP, VULKAN_BLOOM

GFXR = gzip.decompress(VULKAN_BLOOM.read_bytes())
FRAMES = 12
LAVAPIPE = {"replayer": "gfxreconstruct", "renderer": "llvmpipe"}
ROW = {
    "name": "bloom",
    "trace": VULKAN_BLOOM.relative_to(CHECKOUT),
    "target_swap": TARGET_SWAP,
    "golden": BLOOM.golden.relative_to(CHECKOUT),
}
_RADIUS = struct.pack("<f", 0.34)


def with_a_small_planet(folder):
    """A backend that replaces the shader of the planet, which is the second draw of a frame."""
    folder.mkdir()
    (trace := folder.with_suffix(".gfxr")).write_bytes(GFXR)
    subprocess.run(["gfxrecon-extract", "--dir", folder, trace], check=True)
    (planet,) = (shader for shader in folder.iterdir() if _RADIUS in shader.read_bytes())
    planet.write_bytes(planet.read_bytes().replace(_RADIUS, struct.pack("<f", 0.2)))
    return LAVAPIPE | {"args": ["--replace-shaders", str(folder)]}
