"""What the jobs of all workspaces and users on this machine tell each other about its phones, through small files."""

import contextlib
import fcntl
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Literal
from urllib.parse import quote

Mark = Literal["aside", "expected"]

_MARK_SECONDS = 300


@contextmanager
def locked(identity: str) -> Iterator[bool]:
    """Whether the phone was free, and is now ours. The kernel frees it if we are killed."""
    descriptor = _open_shared(_file(identity, "lock"))
    try:
        free = False
        with contextlib.suppress(BlockingIOError):
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
            free = True
        yield free
    finally:
        os.close(descriptor)


def set_aside(serial: str, reason: str) -> None:
    _mark(serial, "aside", reason)


def why_aside(serial: str) -> str:
    """The recent fault for which this phone is used only when there is no other."""
    return _read_mark(serial, "aside")


def expect_validation(serial: str) -> None:
    """A capture can be validated only here, so a replay that has the choice should take another phone."""
    _mark(serial, "expected", "validation")


def awaits_validation(serial: str) -> bool:
    return bool(_read_mark(serial, "expected"))


def clear(serial: str, kind: Mark) -> None:
    _file(serial, kind).unlink(missing_ok=True)


def _mark(serial: str, kind: Mark, text: str) -> None:
    with os.fdopen(_open_shared(_file(serial, kind)), "w") as file:
        file.truncate()
        file.write(text)


def _read_mark(serial: str, kind: Mark) -> str:
    file = _file(serial, kind)
    with contextlib.suppress(FileNotFoundError):
        if time.time() - file.stat().st_mtime < _MARK_SECONDS:
            return file.read_text(errors="replace")
    return ""


def _file(name: str, kind: str) -> Path:
    # Not under TMPDIR, which differs between users and cluster jobs.
    folder = Path(os.environ.get("SWAPSHOT_LOCK_DIR", "/tmp/swapshot-phones"))
    with contextlib.suppress(FileExistsError):
        folder.mkdir(parents=True)
        folder.chmod(0o777)
    return folder / f"{quote(name, safe='')}.{kind}"


def _open_shared(path: Path) -> int:
    """Open a file that every user may write, making it if need be."""
    try:
        descriptor = os.open(path, os.O_RDWR | os.O_CREAT | os.O_EXCL)
    except FileExistsError:
        return os.open(path, os.O_RDWR | os.O_CREAT | os.O_NOFOLLOW)
    os.fchmod(descriptor, 0o666)
    return descriptor
