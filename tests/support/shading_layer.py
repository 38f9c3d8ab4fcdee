"""Build shading_layer.c. Only the library that it links decides whether the demo's cube is drawn rightly."""

import subprocess
from pathlib import Path

from tests.support.workspace import LLVMPIPE

RIGHT, WRONG = 0, 90


def build_shade(folder, shade):
    """As a linker does, it replaces the file."""
    folder.mkdir(parents=True, exist_ok=True)
    argv = ["cc", "-shared", "-fPIC", "-xc", "-", "-o", folder / "libshade.so"]
    subprocess.run(argv, input=f"int shade(void) {{ return {shade}; }}", text=True, check=True)


def build_layer(folder, shade=RIGHT):
    build_shade(folder, shade)
    linking = [f"-L{folder}", "-lshade", "-ldl", "-Wl,-rpath,$ORIGIN"]
    source = Path(__file__).with_suffix(".c")
    subprocess.run(["cc", "-shared", "-fPIC", source, "-o", folder / "liblayer.so", *linking], check=True)


def preloading(library="build/liblayer.so", **keys):
    """A backend's keys."""
    return {"env": LLVMPIPE["env"] | {"LD_PRELOAD": library}, **keys}
