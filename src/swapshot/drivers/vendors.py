"""glvnd's choice of a vendor. It prefers NVIDIA's driver, which knows nothing of Mesa's variables."""

import json
import os
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from swapshot.drivers.variables import entries_of

_GLX, _EGL_FILES, _EGL_FOLDERS = (
    "__GLX_VENDOR_LIBRARY_NAME",
    "__EGL_VENDOR_LIBRARY_FILENAMES",
    "__EGL_VENDOR_LIBRARY_DIRS",
)
# Distributions compile two or three of these into glvnd. The last is NixOS's.
_USUAL_FOLDERS = (
    "/etc/glvnd/egl_vendor.d",
    "/usr/share/glvnd/egl_vendor.d",
    "/run/opengl-driver/share/glvnd/egl_vendor.d",
)
_MESAS_CHOOSERS = ("GALLIUM_DRIVER", "MESA_LOADER_DRIVER_OVERRIDE")


def with_vendor(env: Mapping[str, str]) -> dict[str, str]:
    """A backend's `env`. If it names one of Mesa's drivers and no vendor, it gets what makes glvnd take Mesa."""
    names_mesa = any(env.get(name) for name in _MESAS_CHOOSERS)
    names_vendor = env.keys() & {_GLX, _EGL_FILES, _EGL_FOLDERS}
    return {**env, **(mesa_variables() if names_mesa and not names_vendor else {})}


def mesa_variables() -> dict[str, str]:
    """None where Mesa is the only vendor, or is absent."""
    folders = entries_of(_EGL_FOLDERS, os.environ) or _USUAL_FOLDERS
    installed = [file for folder in folders for file in sorted(Path(folder).glob("*.json"))]
    offered = list(map(Path, entries_of(_EGL_FILES, os.environ))) or installed
    mesa = next(filter(_is_mesas, offered + installed), None)
    if not mesa or (all(map(_is_mesas, offered)) and os.environ.get(_GLX, "mesa") == "mesa"):
        return {}
    return {_GLX: "mesa", _EGL_FILES: str(mesa)}


def _is_mesas(manifest: Path) -> bool:
    with suppress(OSError, ValueError, LookupError, TypeError):
        return "libEGL_mesa" in json.loads(manifest.read_bytes())["ICD"]["library_path"]
    return False
