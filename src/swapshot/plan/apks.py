"""The file that a backend's `apk` names. It may be a pattern, because a build's name may hold its commit."""

import glob
import os
from typing import NamedTuple

from swapshot.corpus.phone_settings import PhoneSettings
from swapshot.escapes import printable
from swapshot.records import layout
from swapshot.records.hashes import FileHashes
from swapshot.records.phones import Phones


class Apk(NamedTuple):
    path: str  # as it was written, if there is a mistake
    sha256: str = ""
    mistake: str = ""


def phones_of(own: PhoneSettings, hashes: FileHashes) -> Phones | None:
    """The backend's phones, with the file and the hash of its APK if that is known."""
    apk = find_apk(own.apk, hashes) if own.apk else Apk("")
    return own.model_copy(update={"apk": apk.path}).phones(apk.sha256)


def apk_mistakes(backend: str, phones: Phones | None, hashes: FileHashes) -> list[str]:
    """Why what `phones_of` gave has an `apk` without a hash, if it has."""
    if not phones or not phones.apk or phones.apk_sha256:
        return []
    mistake = find_apk(phones.apk, hashes).mistake or "its file changed just now. Let the build finish first."
    return [f"{layout.CONFIG}: backends.{backend}.apk: {mistake}"]


def find_apk(pattern: str, hashes: FileHashes) -> Apk:
    """Never a guess among builds: the newest file need not be the one that was meant."""
    builds: dict[str, list[str]] = {}
    for path in _matches(os.path.expanduser(pattern)):  # noqa: PTH111 (it leaves an unknown user's ~ alone)
        if not (sha256 := hashes.of(path)):
            return Apk(pattern, mistake=f"{path!r} cannot be read. Build it, or correct the path.")
        builds.setdefault(sha256, []).append(path)
    if not builds:
        return Apk(pattern, mistake=f"no file matches {pattern!r}. Build it, or correct the pattern.")
    if len(builds) > 1:
        listing = printable(", ".join(" = ".join(paths) for paths in builds.values()))
        remedy = "Delete those that are not to be tested, or narrow the pattern."
        return Apk(pattern, mistake=f"{pattern!r} matches {len(builds)} different builds: {listing}. {remedy}")
    ((sha256, paths),) = builds.items()
    for path in paths:
        if path.encode(errors="replace").decode() == path:  # a job's JSON can hold no other
            return Apk(path, sha256)
    return Apk(pattern, mistake=f"the name {paths[0]!r} is not UTF-8. Rename the file.")


def _matches(pattern: str) -> list[str]:
    if os.path.lexists(pattern) or glob.escape(pattern) == pattern:
        return [pattern]
    return sorted({path for path in glob.glob(pattern, recursive=True) if os.path.isfile(path)})  # noqa: PTH113, PTH207
