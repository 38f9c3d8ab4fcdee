"""A cache folder that this user can write."""

import contextlib
import os
import sys
import tempfile
from pathlib import Path


def cache_root() -> Path:
    """What XDG_CACHE_HOME should be. Containers and service accounts often have a home that cannot be written."""
    from platformdirs import user_cache_path  # most steps never get here

    if sys.platform == "win32":  # where every user has one
        return user_cache_path()
    for folder in (user_cache_path(), Path(tempfile.gettempdir(), f"swapshot-cache-{os.getuid()}")):
        with contextlib.suppress(OSError):
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            # Code is loaded from it, so it must not be another user's.
            if folder.stat().st_uid == os.getuid() and os.access(folder, os.W_OK | os.X_OK):
                return folder
    return Path(tempfile.mkdtemp(prefix="swapshot-cache-"))


def own_cache() -> Path:
    return cache_root() / "swapshot"


def download_cache() -> Path:
    return own_cache().absolute() / "downloads"


def unpacked_cache() -> Path:
    """For commands that have no workspace."""
    return own_cache() / "unpacked"
