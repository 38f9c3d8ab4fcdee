"""What a library's own symbols say about a place in its code."""

import shutil
import subprocess
from pathlib import Path

from swapshot.host.processes import child, wait

_PATIENCE = 60  # seconds; a debug build of Mesa takes a few


def function_and_line(library: Path, offset: str) -> tuple[str, str]:
    """`offset` is `0x…` or `symbol+0x…`. What binutils' addr2line cannot tell is empty."""
    if not shutil.which("addr2line"):
        return "", ""
    argv = ["addr2line", "--functions", "--demangle", f"--exe={library.absolute()}", offset]
    with child(argv, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
        assert process.stdout
        said = process.stdout.read().decode(errors="replace") if wait(process, _PATIENCE) == 0 else ""
    function, _, place = said.strip().partition("\n")
    place = place.partition(" (discriminator")[0]
    has_line = not place.startswith("??") and not place.endswith(("?", ":0"))
    return "" if function == "??" else function, place if has_line else ""
