"""The correct drivers, and the picture that each draws of a scene."""

import os
import re
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

from benchmarks.judging.scenes import Recording
from swapshot.images.files import Pixels, load_rgb

_MESA_26 = str(Path(sys.prefix, "lavapipe/lib"))


class Driver(NamedTuple):
    env: dict[str, str]
    state: str  # a pattern for the GL state that proves which driver draws
    has_gles: bool = True


GOLDEN_DRIVER = "llvmpipe"
DRIVERS = {
    GOLDEN_DRIVER: Driver({"GALLIUM_DRIVER": "llvmpipe"}, '"GL_RENDERER": "llvmpipe'),
    "softpipe": Driver({"GALLIUM_DRIVER": "softpipe"}, '"GL_RENDERER": "softpipe'),
    "Zink": Driver({"MESA_LOADER_DRIVER_OVERRIDE": "zink", "WAFFLE_PLATFORM": "x11_egl"}, '"GL_RENDERER": "zink'),
    "Mesa 26": Driver(
        {"LD_LIBRARY_PATH": _MESA_26, "WAFFLE_PLATFORM": "glx"}, '"GL_VERSION": "[^"]*Mesa 26', has_gles=False
    ),
}


def draw(recording: Recording, driver: str, folder: Path) -> Pixels:
    """`folder` is the driver's own, since two versions of Mesa cannot share a shader cache."""
    _replay(recording, driver, folder, "--snapshot-prefix", f"{folder}/", "--snapshot", str(recording.target))
    return load_rgb(folder / f"{recording.target:010}.png")


def check_in_use(recording: Recording, driver: str, folder: Path) -> None:
    """Mesa falls back to llvmpipe without a word, whose pictures would all pass."""
    if not re.search(DRIVERS[driver].state, _replay(recording, driver, folder, "--dump-state", str(recording.target))):
        raise RuntimeError(f"Another driver draws in place of {driver}.")


def _replay(recording: Recording, driver: str, folder: Path, *arguments: str) -> str:
    folder.mkdir(exist_ok=True)
    shared = {"LIBGL_ALWAYS_SOFTWARE": "1", "MESA_SHADER_CACHE_DIR": str(folder)}
    command = ["eglretrace", "--headless", "--benchmark", *arguments, str(recording.trace)]
    env = os.environ | shared | DRIVERS[driver].env
    return subprocess.run(command, env=env, check=True, capture_output=True, text=True, timeout=600).stdout
