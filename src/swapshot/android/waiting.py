"""Polling with a deadline."""

import time
from collections.abc import Callable


def until(holds: Callable[[], bool], seconds: float, pause: float) -> bool:
    """Whether it came to hold in time. It is tried at least once."""
    deadline = time.monotonic() + seconds
    while not holds():
        if (left := deadline - time.monotonic()) <= 0:
            return False
        time.sleep(min(pause, left))
    return True
