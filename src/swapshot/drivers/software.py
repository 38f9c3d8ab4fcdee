"""Software renderers, on which a replay passes while the GPU's driver has not been tested at all."""

import os
import re

from swapshot.records.specs import Backend

_SOFTWARE = re.compile(r"llvmpipe|softpipe|lavapipe|lvp_icd|swrast|swiftshader|software rasterizer", re.IGNORECASE)
_CHOOSERS = ("GALLIUM_DRIVER", "MESA_LOADER_DRIVER_OVERRIDE", "VK_ICD_FILENAMES", "VK_DRIVER_FILES")


def is_software(renderer: str) -> bool:
    return bool(_SOFTWARE.search(renderer))


def unasked_software(backend: Backend, renderer: str) -> str:
    """A warning, or ""."""
    env = backend.env if backend.phones else os.environ | backend.env
    wishes = " ".join([backend.name, backend.renderer, *(env.get(name, "") for name in _CHOOSERS)])
    is_asked = _SOFTWARE.search(wishes) or env.get("LIBGL_ALWAYS_SOFTWARE", "").lower() in ("1", "true", "yes", "y")
    if is_asked or not (found := _SOFTWARE.search(renderer)):
        return ""
    return (
        f"The software renderer {found[0]} drew this, and {backend.name} does not ask for one. "
        "Set the backend's `renderer` to the one that you mean to test."
    )
