"""Which files decide what a witnessed program drew."""

import mmap
import os
import re
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path

from swapshot.drivers.files import DriverFiles, key_in, origin_key
from swapshot.drivers.home import users_folder
from swapshot.drivers.variables import DRIRC_FOLDER, MANIFEST_LISTS, entries_of, folders_by_variable
from swapshot.host.machine import mount_namespace
from swapshot.host.user_cache import own_cache
from swapshot.host.witness import Sighting
from swapshot.records.hashes import stamp_of

_MESA = re.compile(r"_dri\.so|libgallium|_mesa\.so|libvulkan_|libOSMesa|libE?GL\.so")
_DRIRC = re.compile(rb"/[^\0]*/drirc(\.d)?")
_SYSTEM = ("/lib", "/usr/lib", "/usr/bin/")


def libraries_of(sightings: list[Sighting], env: Mapping[str, str], home: Path) -> dict[Path, str]:
    """What they loaded or looked for, with the stamps of that moment. `env` is the one that they were given."""
    ours = (f"{os.path.realpath(home)}/", f"{own_cache()}/libswapshot-")
    stamps = {}
    for sighting in sightings:
        is_contained = sighting.mounts != mount_namespace()  # so we may not see the same file
        for seen, stamp in (sighting.searched | sighting.loaded).items():
            path = os.path.realpath(seen) if seen.startswith(f"{home}/") else seen  # a link leads to the user's
            if not (path.startswith(ours) or was_scratch(path, env) or (is_contained and stamp_of(path) != stamp)):
                stamps[Path(path)] = stamp
    return stamps


def was_scratch(path: str, env: Mapping[str, str]) -> bool:
    """Whether it was a program's own temporary file, and is gone. One in the workspace or in a build is not."""
    if not path.startswith((f"{tempfile.gettempdir()}/", "/tmp/", "/dev/", "/proc/", "/run/")) or stamp_of(path):
        return False
    lasting = [Path.cwd(), *(folder for folders in folders_by_variable(env).values() for folder in folders)]
    return not any(path.startswith(f"{folder}/") for folder in lasting)


def settings_of(sighting: Sighting, home: Path) -> set[Path]:
    """Mesa's drirc files, there or not, and the manifests that lead to a driver. `home` is the user's."""
    found = {Path(entry) for name in MANIFEST_LISTS for entry in entries_of(name, sighting.variables)}
    if built_in := {path for library in filter(_MESA.search, sighting.loaded) for path in _drirc_paths_in(library)}:
        chosen = sighting.variables.get(DRIRC_FOLDER)
        found |= {home / ".drirc", *([Path(chosen)] if chosen else built_in)}
    if sighting.vulkan:
        folders = (users_folder(name) / "vulkan" for name in ("XDG_CONFIG_HOME", "XDG_DATA_HOME"))
        found |= {folder / kind for folder in folders for kind in ("icd.d", "implicit_layer.d")}
    return {sighting.folder / path for path in found}


def keys_of(paths: list[Path], sightings: list[Sighting], files: DriverFiles) -> dict[str, str]:
    """The keys under which to record these files, each with the path that it stands for."""
    keys = {files.key_of(path): str(path) for path in paths}
    # A variable that is not set now may be later.
    keys[key_in(DRIRC_FOLDER, Path())] = "."
    for sighting in sightings:
        preloads = {str(sighting.folder / entry) for entry in entries_of("LD_PRELOAD", sighting.variables)}
        for path in (path for path in paths if str(path) in sighting.loaded and not str(path).startswith(_SYSTEM)):
            keys.setdefault(key_in("LD_LIBRARY_PATH", Path(path.name)), str(path))
            if str(path) not in preloads and not files.key_of(path).startswith("LD_LIBRARY_PATH:"):
                keys[origin_key(path)] = str(path)
    return keys


def _drirc_paths_in(library: str) -> Iterator[Path]:
    """They depend on the prefix that Mesa was built for, which only the library itself knows."""
    with suppress(OSError, ValueError), Path(library).open("rb") as file:
        content, at = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ), 0
        while (at := content.find(b"/drirc", at + 1)) > 0:
            text = content[content.rfind(b"\0", 0, at) + 1 : content.find(b"\0", at)]
            if _DRIRC.fullmatch(text):
                yield Path(os.fsdecode(text))
