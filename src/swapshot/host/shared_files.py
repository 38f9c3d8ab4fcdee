"""Small files that every user of this machine may write."""

import contextlib
import os
from pathlib import Path


def shared_folder() -> Path:
    # Not under TMPDIR, which differs between users and cluster jobs.
    folder = Path(os.environ.get("SWAPSHOT_LOCK_DIR", "/tmp/swapshot-phones"))
    with contextlib.suppress(FileExistsError):
        folder.mkdir(parents=True)
        folder.chmod(0o777)
    return folder


def write_shared(path: Path, text: str) -> None:
    try:
        descriptor = os.open(path, os.O_RDWR | os.O_CREAT | os.O_EXCL)
        os.fchmod(descriptor, 0o666)
    except FileExistsError:
        descriptor = os.open(path, os.O_RDWR | os.O_CREAT | os.O_NOFOLLOW | os.O_TRUNC)
    with os.fdopen(descriptor, "w") as file:
        file.write(text)
