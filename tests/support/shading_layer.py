"""Build shading_layer.c. Only the library that it links decides whether the demo's cube is drawn rightly."""

from pathlib import Path

from tests.support.compiling import shared_library
from tests.support.workspace import LLVMPIPE

RIGHT, WRONG = 0, 90


def build_shade(folder, shade):
    folder.mkdir(parents=True, exist_ok=True)
    shared_library(folder / "libshade.so", f"int shade(void) {{ return {shade}; }}")


def build_layer(folder, shade=RIGHT):
    build_shade(folder, shade)
    linking = [f"-L{folder}", "-lshade", "-ldl", "-Wl,-rpath,$ORIGIN"]
    shared_library(folder / "liblayer.so", Path(__file__).with_suffix(".c"), *linking)


def preloading(library="build/liblayer.so", **keys):
    """A backend's keys."""
    return {"env": LLVMPIPE["env"] | {"LD_PRELOAD": library}, **keys}
