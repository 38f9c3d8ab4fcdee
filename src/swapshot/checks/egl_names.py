"""The eglretrace of apitrace 11 opens libEGL.so, a name that only development packages provide."""

import ctypes
import shutil
import subprocess
from pathlib import Path

from swapshot.host.display import display
from swapshot.host.processes import child

_SECONDS = 60


def eglretrace_lacks_them(examples: Path) -> bool:
    """Where that name is absent, a replay shows whether this eglretrace wants it."""
    if _can_open("libEGL.so") or not shutil.which("eglretrace"):
        return False
    argv = ["eglretrace", "--headless", str(examples / "traces/cube.trace")]
    with display(), child(argv, stdout=subprocess.PIPE, stderr=subprocess.STDOUT) as replay:
        try:
            return b"unavailable function eglGetProcAddress" in replay.communicate(timeout=_SECONDS)[0]
        except subprocess.TimeoutExpired:
            return False


def _can_open(library: str) -> bool:
    try:
        return bool(ctypes.CDLL(library))
    except OSError:
        return False
