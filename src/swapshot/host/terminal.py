"""News from a step that takes long. Several processes share the terminal, so there is no bar."""

import sys
from contextlib import suppress


def say(line: str) -> None:
    over_the_bar = "\r\x1b[K" if sys.stderr.isatty() else ""
    with suppress(OSError):  # the reader has gone
        print(f"{over_the_bar}{line}\n", end="", file=sys.stderr, flush=True)
