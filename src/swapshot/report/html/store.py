"""The files that the page loads on demand, named after their content so that each is written once.

A page that was opened from a file may neither fetch another file nor read the pixels of a picture file. It may run
scripts, so all but the thumbnails are scripts that hand one value to `deliver` in page/store.js. They are copies,
never links: a golden that is rewritten in place cannot change a report.
"""

import base64
import hashlib
import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import msgspec

from swapshot.host.processes import usable_cores
from swapshot.records.errors import StepError
from swapshot.records.files import digest_of
from swapshot.records.hashes import FileHashes
from swapshot.report.folder import Folder
from swapshot.report.html.pictures import as_judged, thumbnail_of

_KEY_LENGTH = 24
_TEXT_HEAD = 16 * 2**10
_TEXT_TAIL = 112 * 2**10  # a log's end says why it ended


class Store:
    """Each method gives the key under which the page finds the value, or "" if the file cannot be used."""

    def __init__(self, path: Path, hashes: FileHashes, max_pixels: int) -> None:
        self._folder = Folder(path)
        self._hashes = hashes
        self._max_pixels = max_pixels
        self._pictures: dict[str, str] = {}

    def value(self, value: object) -> str:
        encoded = msgspec.json.encode(value)
        return self._script(hashlib.sha256(encoded).hexdigest()[:_KEY_LENGTH], lambda: encoded)

    def text(self, path: str) -> str:
        try:
            facts = os.stat(path)  # noqa: PTH116 (twice as fast)
            key = digest_of(path, facts.st_size, facts.st_mtime_ns, facts.st_ctime_ns)
        except OSError:
            return ""
        return self._script(key, lambda: msgspec.json.encode(_both_ends(Path(path), facts.st_size)))

    def picture(self, path: str, sha256: str = "") -> str:
        if path not in self._pictures:
            sha256 = sha256 or self._hashes.of(path)
            self._pictures[path] = sha256 and self._script(sha256[:_KEY_LENGTH], lambda: self._base64(path, sha256))
        return self._pictures[path]

    def thumbnails(self, pictures: dict[str, str]) -> dict[str, str]:
        """File names for these paths, both by SHA-256. This is where decoding is needed, so it uses every core."""
        names = {}
        for sha256 in pictures:
            for name in (f"{sha256[:_KEY_LENGTH]}.png", f"{sha256[:_KEY_LENGTH]}.jpg"):
                if self._folder.keep(name):
                    names[sha256] = name

        def make(sha256: str) -> None:
            path = Path(pictures[sha256])
            try:
                suffix, content = thumbnail_of(path, _unchanged(path, sha256), self._max_pixels)
            except (OSError, StepError):
                return
            names[sha256] = sha256[:_KEY_LENGTH] + suffix
            self._folder.write(names[sha256], content)

        with ThreadPoolExecutor(usable_cores()) as threads:
            list(threads.map(make, pictures.keys() - names.keys()))
        return names

    def sweep(self) -> None:
        self._folder.sweep()

    def _base64(self, path: str, sha256: str) -> bytes:
        return b'"%s"' % base64.b64encode(as_judged(Path(path), _unchanged(Path(path), sha256), self._max_pixels))

    def _script(self, key: str, encode: Callable[[], bytes]) -> str:
        if not self._folder.keep(f"{key}.js"):
            try:
                encoded = encode()
            except (OSError, StepError):  # the pair's own verdict says what is wrong with its files
                return ""
            self._folder.write(f"{key}.js", b'deliver("%s", %s);\n' % (key.encode(), encoded))
        return key


def _unchanged(path: Path, sha256: str) -> bytes:
    """A run may replace a picture at any time, and the wrong one under this name would stay for good."""
    content = path.read_bytes()
    if hashlib.sha256(content).hexdigest() != sha256:
        raise OSError(f"{path} has changed")
    return content


def _both_ends(path: Path, size: int) -> str:
    with path.open("rb") as file:
        content = file.read(_TEXT_HEAD)
        if (left_out := size - _TEXT_HEAD - _TEXT_TAIL) > 0:
            content += f"\n\n[{left_out:,} bytes are left out here. All are in {path}.]\n\n".encode()
            file.seek(left_out, os.SEEK_CUR)
        return (content + file.read(_TEXT_TAIL)).decode(errors="replace")
