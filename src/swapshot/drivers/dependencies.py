"""Which files decide what a witnessed program drew."""

import mmap
import os
import re
import tempfile
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from swapshot.drivers.variables import MANIFEST_LISTS, entries_of
from swapshot.host.machine import mount_namespace
from swapshot.host.witness import Sighting
from swapshot.records.hashes import stamp_of

_MESA = re.compile(r"_dri\.so|libgallium|_mesa\.so|libvulkan_|libOSMesa|libE?GL\.so")
_DRIRC = re.compile(rb"/[^\0]*/drirc(\.d)?")


def libraries_of(sighting: Sighting, lasting: list[Path]) -> dict[Path, str]:
    """What it loaded or looked for, with the stamps of that moment. Only files that we can see too are of use.

    A temporary file that is gone was the program's own, unless it lay in one of the `lasting` folders.
    """
    stamps = {Path(path): stamp for path, stamp in (sighting.searched | sighting.loaded).items()}
    if sighting.mounts != mount_namespace():
        return {path: stamp for path, stamp in stamps.items() if stamp_of(path) == stamp}
    passing = (f"{tempfile.gettempdir()}/", "/tmp/", "/dev/", "/proc/", "/run/")

    def is_scratch(path: Path) -> bool:
        return str(path).startswith(passing) and not any(map(path.is_relative_to, lasting)) and not stamp_of(path)

    return {path: stamp for path, stamp in stamps.items() if not is_scratch(path)}


def settings_of(sighting: Sighting, home: Path) -> set[Path]:
    """Mesa's drirc files, there or not, and the manifests that led to a driver."""
    found = {Path(entry) for name in MANIFEST_LISTS for entry in entries_of(name, sighting.variables)}
    if built_in := {path for library in filter(_MESA.search, sighting.loaded) for path in _drirc_paths_in(library)}:
        chosen = sighting.variables.get("DRIRC_CONFIGDIR")
        found |= {home / ".drirc", *([Path(chosen)] if chosen else built_in)}
    return {path.absolute() for path in found}


def _drirc_paths_in(library: str) -> Iterator[Path]:
    """They depend on the prefix that Mesa was built for, which only the library itself knows."""
    with suppress(OSError, ValueError), Path(library).open("rb") as file:
        content, at = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ), 0
        while (at := content.find(b"/drirc", at + 1)) > 0:
            text = content[content.rfind(b"\0", 0, at) + 1 : content.find(b"\0", at)]
            if _DRIRC.fullmatch(text):
                yield Path(os.fsdecode(text))
