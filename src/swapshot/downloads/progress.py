"""Lines that show how far a download is."""

import time

from rich.filesize import decimal

from swapshot.host.terminal import say

_SECONDS_BETWEEN_LINES = 5


class DownloadProgress:
    def __init__(self, name: str, size: int | None) -> None:
        self._name, self._of = name, f" of {decimal(size)}" if size else ""
        self._began = self._told = time.monotonic()
        say(f"Downloading {name}{f' ({decimal(size)})' if size else ''}")

    def reached(self, received: int) -> None:
        if (now := time.monotonic()) - self._told >= _SECONDS_BETWEEN_LINES:
            self._told = now
            rate = decimal(int(received / (now - self._began)))
            say(f"Downloading {self._name}: {decimal(received)}{self._of}, at {rate}/s")
