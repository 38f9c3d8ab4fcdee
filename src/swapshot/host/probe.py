"""Which driver an environment selects."""

import os
import sys
import tempfile
from collections.abc import Mapping
from pathlib import Path
from subprocess import DEVNULL

import msgspec

from swapshot.host.processes import child, wait

_PROGRAM = Path(__file__).with_name("gl_probe.py")
_TIMEOUT = 60


class Probe(msgspec.Struct, frozen=True):
    renderers: dict[str, str] = {}  # by "egl-gles", "egl-gl" and "glx-gl"; a context that cannot be made has none
    libraries: tuple[str, ...] = ()
    dead_display: str = ""  # DISPLAY, if it is to be used and cannot be opened


def probe(env: Mapping[str, str]) -> Probe:
    """Load GL in a child process with `env` on top of ours. Call it with a display."""
    with tempfile.TemporaryFile() as output:
        with child([sys.executable, "-IS", str(_PROGRAM)], {**os.environ, **env}, stdout=output, stderr=DEVNULL) as gl:
            wait(gl, _TIMEOUT)
        output.seek(0)
        # Drivers print too.
        reports = [line for line in output if line.startswith(b'{"renderers"')]
    return msgspec.json.decode(reports[-1], type=Probe) if reports else Probe()
