"""What differs between releases of Mesa, as this machine's has it. The demo's goldens are those of Mesa 22.3."""

import os
import subprocess
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

from swapshot.host.display import display
from tests.support.demo import CUBE
from tests.support.windows import SAMPLES

_SCRATCH = TemporaryDirectory()


def driver():
    """The library that holds llvmpipe and softpipe, and the variable that names another folder for it."""
    if gallium := next(Path("/usr/lib").glob("*/libgallium-*.so"), None):
        return gallium, "LD_LIBRARY_PATH"
    return next(Path("/usr/lib").glob("*/dri/swrast_dri.so")), "LIBGL_DRIVERS_PATH"


@cache
def cube_picture():
    """At the cube's target, from a bare eglretrace on llvmpipe."""
    _replay("eglretrace", "-s", f"{_SCRATCH.name}/", "-S", str(CUBE.target), CUBE.path)
    return Path(_SCRATCH.name, f"{CUBE.target:010}.png")


@cache
def has_multisampled_glx():
    """Debian 13's Xvfb offers no such visual."""
    return "instead of the requested" not in _replay("glretrace", "--samples=4", SAMPLES / "msaa.trace")


def _replay(program, *arguments):
    with display():
        env = {"DISPLAY": os.environ["DISPLAY"], "GALLIUM_DRIVER": "llvmpipe", "HOME": _SCRATCH.name}
        argv = [f"/usr/bin/{program}", "--headless", *arguments]
        return subprocess.run(argv, env=env, check=True, capture_output=True, text=True).stderr
