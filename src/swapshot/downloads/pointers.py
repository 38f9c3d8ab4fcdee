"""Git LFS pointers, which stand in a checkout for files that are kept elsewhere."""

import re
from pathlib import Path

_LONGEST = 1024  # by LFS's specification
_POINTER = re.compile(rb"version https://git-lfs\S+\r?\n(?:.*\n)*?oid sha256:([0-9a-f]{64})\r?\nsize \d+\s*")


def sha256_behind(path: str) -> str:
    """The hash of the file that a pointer stands for. Empty if this is no pointer."""
    try:
        file = Path(path)
        found = file.is_file() and file.stat().st_size <= _LONGEST and _POINTER.fullmatch(file.read_bytes())
    except OSError:
        return ""
    return found[1].decode() if found else ""
