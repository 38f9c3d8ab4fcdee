"""A GL library that really crashes, for LD_PRELOAD."""

import subprocess
from pathlib import Path


def build_crashing_gl(folder, name="libcrashing_gl.so", *flags):
    """The library's name decides whom triage blames: `libGLES_mali.so` makes it a driver."""
    library = Path(folder) / name
    source = Path(__file__).with_suffix(".c")
    subprocess.run(["cc", "-shared", "-fPIC", *flags, "-o", library, source, "-ldl"], check=True)
    return library
