"""apitrace's two ways to shorten a trace. Both renumber the calls from 0, and neither's exit code proves anything."""

import shutil
import subprocess
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from pathlib import Path

from swapshot.host.processes import child, wait


def keep_calls(trace: Path, numbers: Iterable[int], cut: Path, timeout: float) -> bool:
    """Write exactly these calls to `cut`. False if that failed."""
    listed = cut.with_suffix(".calls")
    listed.write_text("\n".join(ranges_of(numbers)) + "\n")
    try:
        return _made(cut, ["apitrace", "trim", f"--calls=@{listed}"], trace, timeout)
    finally:
        listed.unlink()


def keep_frame(trace: Path, swap: int, options: Sequence[str], cut: Path, timeout: float) -> bool:
    """Write that frame, and the calls that gltrim believes it needs. It is often wrong about those."""
    # `apitrace gltrim` would hide a crash.
    return bool(shutil.which("gltrim")) and _made(cut, ["gltrim", "-f", str(swap), *options], trace, timeout)


def write_dump(trace: Path, text: Path) -> None:
    argv = ["apitrace", "dump", "--color=never", "--verbose", str(trace.absolute())]
    with text.open("wb") as output, child(argv, stdout=output, stderr=subprocess.DEVNULL) as process:
        process.wait()


def ranges_of(numbers: Iterable[int]) -> Iterator[str]:
    """As apitrace writes a set of calls."""
    for _, run in groupby(enumerate(sorted(numbers)), key=lambda item: item[1] - item[0]):
        first, *rest = (number for _, number in run)
        yield f"{first}-{rest[-1]}" if rest else str(first)


def _made(cut: Path, argv: list[str], trace: Path, timeout: float) -> bool:
    argv += ["-o", str(cut), str(trace.absolute())]
    with child(argv, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        return wait(process, timeout) == 0 and cut.is_file()
