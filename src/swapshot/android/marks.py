"""What the jobs of all workspaces and users on this machine tell each other about its phones, through small files."""

import contextlib
import time
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Literal
from urllib.parse import quote

from swapshot.host import locks
from swapshot.host.shared_files import shared_folder, write_shared

Mark = Literal["aside", "expected"]

_MARK_SECONDS = 300


def locked(identity: str) -> AbstractContextManager[bool]:
    """Whether the phone was free, and is now ours."""
    return locks.locked(_file(identity, "lock"), patience=0)


def set_aside(serial: str, reason: str) -> None:
    write_shared(_file(serial, "aside"), reason)


def why_aside(serial: str) -> str:
    """The recent fault for which this phone is used only when there is no other."""
    return _read_mark(serial, "aside")


def expect_validation(serial: str) -> None:
    """A capture can be validated only here, so a replay that has the choice should take another phone."""
    write_shared(_file(serial, "expected"), "validation")


def awaits_validation(serial: str) -> bool:
    return bool(_read_mark(serial, "expected"))


def clear(serial: str, kind: Mark) -> None:
    with contextlib.suppress(PermissionError):  # on Windows, while another job reads it; it soon expires
        _file(serial, kind).unlink(missing_ok=True)


def _read_mark(serial: str, kind: Mark) -> str:
    file = _file(serial, kind)
    with contextlib.suppress(FileNotFoundError, PermissionError):
        if time.time() - file.stat().st_mtime < _MARK_SECONDS:
            return file.read_text("utf-8", errors="replace")
    return ""


def _file(name: str, kind: str) -> Path:
    return shared_folder() / f"{quote(name, safe='')}.{kind}"
