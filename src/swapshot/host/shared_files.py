"""Small files that every user of this machine may write."""

import contextlib
import os
import sys
import tempfile
from pathlib import Path

from swapshot.host.system import IS_WINDOWS


def shared_folder() -> Path:
    # Not under TMPDIR, which differs between users and cluster jobs.
    common = os.environ.get("PUBLIC", tempfile.gettempdir()) if IS_WINDOWS else "/tmp"
    folder = Path(os.environ.get("SWAPSHOT_LOCK_DIR") or Path(common, "swapshot-phones"))
    with contextlib.suppress(FileExistsError):
        folder.mkdir(parents=True)
        folder.chmod(0o777)
    return folder


def write_shared(path: Path, text: str) -> None:
    if sys.platform == "win32":  # where a file gets its rights from its folder
        path.write_text(text, "utf-8")
        return
    try:
        descriptor = os.open(path, os.O_RDWR | os.O_CREAT | os.O_EXCL)
        os.fchmod(descriptor, 0o666)
    except FileExistsError:
        descriptor = os.open(path, os.O_RDWR | os.O_CREAT | os.O_NOFOLLOW | os.O_TRUNC)
    with os.fdopen(descriptor, "w", encoding="utf-8") as file:
        file.write(text)
