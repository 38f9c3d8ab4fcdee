"""An X display for the replays that need one, and for RenderDoc."""

import os
import shutil
import signal
import subprocess
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from typing import Literal

from swapshot.host.processes import child
from swapshot.host.system import REPLAYS_HERE

# How a replayer reaches its driver. On "any" that is its own affair, so it gets an X display in case.
Platform = Literal["any", "x11", "surfaceless", "gbm", "wayland"]

_XVFB = ["Xvfb", "-displayfd", "1", "-screen", "0", "4096x4096x24", "-nolisten", "tcp", "-noreset"]
_keepers: list[ExitStack] = []


def uses_x(platform: Platform) -> bool:
    return platform in ("any", "x11")


def has_display(env: Mapping[str, str]) -> bool:
    """Whether a program with `env` on top of ours can be given one."""
    return not REPLAYS_HERE or bool(env.get("DISPLAY", os.environ.get("DISPLAY") or shutil.which(_XVFB[0])))


@contextmanager
def display(needed: bool = True) -> Iterator[None]:
    """Have DISPLAY set within the block, on an Xvfb of our own if there is none.

    Without a working Xvfb nothing is set, and a program that needs a display says so in its log.
    """
    with ExitStack() as own:
        if needed and REPLAYS_HERE and not os.environ.get("DISPLAY") and shutil.which(_XVFB[0]):
            (_keepers[0] if _keepers else own).enter_context(_xvfb())
        yield


@contextmanager
def shared_display() -> Iterator[None]:
    """Start nothing, but keep an Xvfb that is needed within the block until its end, so that one serves all."""
    with ExitStack() as keeper:
        _keepers.append(keeper)
        try:
            yield
        finally:
            _keepers.remove(keeper)


@contextmanager
def _xvfb() -> Iterator[None]:
    with child(_XVFB, stop=signal.SIGTERM, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as xvfb:
        assert xvfb.stdout
        if number := xvfb.stdout.readline().decode().strip():
            os.environ["DISPLAY"] = f":{number}"
        try:
            yield
        finally:
            os.environ.pop("DISPLAY", None)
