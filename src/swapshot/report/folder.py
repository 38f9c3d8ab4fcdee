"""A folder that holds only what the latest summary put there."""

import os
from pathlib import Path

from swapshot.records.files import replacing


class Folder:
    def __init__(self, path: Path) -> None:
        self.path = path
        self._present = set(os.listdir(path) if path.is_dir() else ())  # noqa: PTH208 (many times faster)
        self._wanted: set[str] = set()

    def keep(self, name: str) -> bool:
        """Spare this file from the sweep, and say whether it is there."""
        self._wanted.add(name)
        return name in self._present

    def write(self, name: str, content: bytes) -> None:
        if not (self.keep(name) and (self.path / name).read_bytes() == content):
            with replacing(self.path / name) as scratch:
                scratch.write_bytes(content)
            self._present.add(name)

    def sweep(self) -> None:
        for name in self._present - self._wanted:
            if not (self.path / name).is_dir():
                (self.path / name).unlink(missing_ok=True)
