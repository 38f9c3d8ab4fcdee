"""Time and memory of triage on logs of 100 MB."""

import random
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

_MB = 10**6
_WORDS = ["binder", "frame", "wifi", "scan", "buffer", "failed", "to", "open", "sensor", "done", "layer", "vsync"]
# VmHWM, because ru_maxrss starts at the parent's size.
_CHILD = """
import re, sys, time
from pathlib import Path
from swapshot.triage.explain import explain
started = time.process_time()
assert explain(Path(sys.argv[1])).kind == "device-unreachable"
print(time.process_time() - started, re.search(r"VmHWM:\\s+(\\d+)", Path("/proc/self/status").read_text())[1])
"""


def _logcat(dice: random.Random) -> str:
    text = " ".join(dice.choices(_WORDS, k=8))
    return f"05-19 13:02:51.077 {dice.randrange(300, 9999):5}  9350 I Service : {text}\n"


def _warnings(dice: random.Random) -> str:
    return f"{dice.randrange(10**7)}: warning: glGetError(glEnable) = GL_INVALID_ENUM\n"


def _endless_line(dice: random.Random) -> str:
    return dice.choice(_WORDS) + " "


def _failed_shaders(dice: random.Random) -> str:
    return f"{dice.randrange(10**7)}: warning: compilation failed\n"


_LOGS = {
    "a logcat of lines that all differ": _logcat,
    "apitrace warnings": _warnings,
    "one endless line": _endless_line,
    "lines that all match a rule": _failed_shaders,
}


def measure() -> list[tuple[str, str, str]]:
    rows = []
    with TemporaryDirectory() as folder:
        for name, text in _LOGS.items():
            small_seconds, _ = _explain(Path(folder, "log"), text, 25)
            seconds, peak = _explain(Path(folder, "log"), text, 100)
            rows += [
                (f"Triage of 100 MB, {name}: peak memory", "under 200 MB", f"{peak:.0f} MB"),
                (
                    f"Triage of 100 MB, {name}: CPU time against 25 MB",
                    "about 4x",
                    f"{seconds / small_seconds:.1f}x ({seconds:.1f} s)",
                ),
            ]
    return rows


def _explain(log: Path, text: Callable[[random.Random], str], megabytes: int) -> tuple[float, float]:
    """Seconds and megabytes that a fresh process needs to find the one telling line at the end."""
    dice, block = random.Random(0), bytearray()
    while len(block) < 5 * _MB:  # far more than triage reads at once, so repeating it gives no advantage
        block += text(dice).encode()
    with log.open("wb") as stream:
        stream.writelines([block] * (megabytes // 5))
        stream.write(b"adb: device offline\n")
    seconds, kibibytes = subprocess.check_output([sys.executable, "-c", _CHILD, log], cwd=log.parent).split()
    return float(seconds), int(kibibytes) * 1024 / _MB


if __name__ == "__main__":
    for row in measure():
        print(*row, sep=" | ")
