"""A GL library that really crashes, for LD_PRELOAD."""

from pathlib import Path

from tests.support.compiling import shared_library


def build_crashing_gl(folder, name="libcrashing_gl.so", *flags):
    """The library's name decides whom triage blames: `libGLES_mali.so` makes it a driver."""
    return shared_library(Path(folder) / name, Path(__file__).with_suffix(".c"), *flags, "-ldl")
