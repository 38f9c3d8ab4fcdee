"""What file systems do differently."""

import os
import re
import shutil
import sys
import time
from pathlib import Path

from swapshot.host.system import IS_WINDOWS

# Windows takes these names for devices, with any suffix, and drops a dot at the end.
NOT_ON_WINDOWS = re.compile(r"(?i)^(con|prn|aux|nul|com\d|lpt\d)(\.|$)|\.$")

_TRIES, _PAUSE_SECONDS = 20, 0.05


def change_time_ns(path: Path | str, facts: os.stat_result) -> int:
    """When the file was last written or replaced. Unlike its mtime, that cannot be set back."""
    if sys.platform == "win32":  # where st_ctime tells when it was created
        from swapshot.host.windows import change_time_ns

        return change_time_ns(path)
    return facts.st_ctime_ns


def move_over(source: Path, target: Path) -> None:
    """Windows refuses while another process reads the target, as a virus scanner or the progress bar may."""
    for _ in range(_TRIES if IS_WINDOWS else 0):
        try:
            source.replace(target)
            return
        except PermissionError:
            time.sleep(_PAUSE_SECONDS)
    source.replace(target)


def protect(file: Path) -> None:
    """Make it read-only, unless it could then not be deleted either."""
    if not IS_WINDOWS:
        file.chmod(0o444)


def refer_to(file: Path, link: Path) -> None:
    """Windows allows symbolic links only to administrators, and a hard link would pass an edit on to the original."""
    if IS_WINDOWS:
        shutil.copyfile(file, link)
    else:
        link.symlink_to(file)
