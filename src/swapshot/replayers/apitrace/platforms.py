"""Where eglretrace draws. A build with waffle obeys WAFFLE_PLATFORM, others use X11, and none reads EGL_PLATFORM."""

import mmap
import os
import shutil
from contextlib import suppress
from pathlib import Path

from swapshot.host.display import Platform
from swapshot.records.errors import Finding
from swapshot.records.specs import Backend

_PLATFORMS: dict[str, Platform] = {
    "glx": "x11",
    "x11_egl": "x11",
    "surfaceless_egl": "surfaceless",
    "sl": "surfaceless",
    "gbm": "gbm",
    "wayland": "wayland",
}
_BUILD_WITH_WAFFLE = "Set `program` to an eglretrace that was built with -DENABLE_WAFFLE=ON, as Debian's is."


def platform(backend: Backend) -> Platform:
    wanted = _PLATFORMS.get(_waffle_platform(backend), "x11")
    return wanted if wanted == "x11" or _has_waffle(backend) else "x11"


def is_on_glx(backend: Backend, program: str) -> bool:
    """With waffle, eglretrace takes even a GLES trace through GLX, unless it is given another platform."""
    return Path(program).name == "glretrace" or (_waffle_platform(backend) == "glx" and _has_waffle(backend))


def unheeded_variable(backend: Backend) -> Finding | None:
    name, of_egl = _waffle_platform(backend), (os.environ | backend.env).get("EGL_PLATFORM", "")
    if name not in _PLATFORMS and _has_waffle(backend):
        evidence = f"eglretrace refuses to start with WAFFLE_PLATFORM={name}."
        remedy = f"Set it to one of {', '.join(_PLATFORMS)}."
    elif _PLATFORMS.get(name, "x11") != platform(backend):
        evidence = f"{_program(backend)} has no waffle, so it ignores WAFFLE_PLATFORM={name} and replays under X11."
        remedy = _BUILD_WITH_WAFFLE
    elif of_egl not in ("", "x11", "xcb") and platform(backend) == "x11":
        evidence = f"apitrace ignores EGL_PLATFORM={of_egl}, and replays under X11."
        remedy = (
            "Set WAFFLE_PLATFORM to surfaceless_egl, gbm or wayland." if _has_waffle(backend) else _BUILD_WITH_WAFFLE
        )
    else:
        return None
    return Finding(kind="no-display", blame="config", evidence=evidence, remedy=remedy)


def _waffle_platform(backend: Backend) -> str:
    return (os.environ | backend.env).get("WAFFLE_PLATFORM", "glx")


def _program(backend: Backend) -> str:
    name = backend.program or "eglretrace"
    return shutil.which(name, path=backend.env.get("PATH")) or name


def _has_waffle(backend: Backend) -> bool:
    """A wrapper is taken to have it. If it has not, the replay finds no display, or shows its own renderer."""
    with (
        suppress(OSError, ValueError),
        Path(_program(backend)).open("rb") as file,
        mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content,
    ):
        return content.find(b"XOpenDisplay\0") < 0 or content.find(b"WAFFLE_PLATFORM") >= 0
    return True
