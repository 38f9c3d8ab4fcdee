"""Users' text as text in a command: in a rule's shell, and in the one into which people copy commands."""

import glob
import os
import re
import shlex
import sys
from collections.abc import Iterable
from pathlib import Path

from swapshot.host.system import IS_WINDOWS

_POWERSHELL_QUOTES = "['\u2018-\u201b]"


def python_command(folder: Path) -> str:
    """For a rule: with `/name.py` after it, it runs that script, in the shell's place where it can."""
    if IS_WINDOWS:  # cmd.exe. No path there holds a quotation mark.
        return f'"{sys.executable}" -X utf8 -P "{folder}"'
    return shlex.join(["exec", sys.executable, "-P", str(folder)])


def shell_word(text: str) -> str:
    """A word that survives being shown and copied, which a control character between plain quotes would not."""
    if IS_WINDOWS:
        return powershell_word(text)
    if text.isprintable():
        return shlex.quote(text)
    letters = (f"\\x{byte:02x}" if byte in b"\\'" or not 32 <= byte < 127 else chr(byte) for byte in os.fsencode(text))
    return f"$'{''.join(letters)}'"


def powershell_word(text: str) -> str:
    if re.fullmatch(r"[A-Za-z_][\w./-]*", text, re.ASCII):  # it would take 1e3 or 0x10 for a number
        return text
    quoted = re.sub(_POWERSHELL_QUOTES, r"\g<0>\g<0>", text)
    spelt = "".join(one if one.isprintable() else f"'+[char]::ConvertFromUtf32({ord(one)})+'" for one in quoted)
    return f"'{spelt}'" if text.isprintable() else f"('{spelt}')"


def expand_patterns(paths: Iterable[Path]) -> list[Path]:
    """No shell of Windows expands `*.trace`. A name that exists as it was typed is no pattern."""
    if not IS_WINDOWS:
        return list(paths)
    found = {path: [] if path.exists() else sorted(glob.glob(str(path))) for path in paths}  # noqa: PTH207
    return [Path(match) for path, matches in found.items() for match in matches or [str(path)]]


def why_rules_cannot_run() -> str:
    is_unc = IS_WINDOWS and Path.cwd().drive.startswith("\\\\")
    return (
        f"{Path.cwd()}: cmd.exe cannot work in a network path. Give it a drive letter with `net use`." if is_unc else ""
    )
