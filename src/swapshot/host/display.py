"""An X display for replays and for RenderDoc."""

import os
import shutil
import signal
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager

from swapshot.host.processes import child

_XVFB = ["Xvfb", "-displayfd", "1", "-screen", "0", "4096x4096x24", "-nolisten", "tcp", "-noreset"]


@contextmanager
def display() -> Iterator[None]:
    """Have DISPLAY set within the block, on an Xvfb of our own if there is none.

    Without a working Xvfb nothing is set: some backends need no display, and the others say so in their log.
    """
    if os.environ.get("DISPLAY") or not shutil.which(_XVFB[0]):
        yield
        return
    with child(_XVFB, stop=signal.SIGTERM, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as xvfb:
        assert xvfb.stdout
        if number := xvfb.stdout.readline().decode().strip():
            os.environ["DISPLAY"] = f":{number}"
        try:
            yield
        finally:
            os.environ.pop("DISPLAY", None)
