"""What stands between a backend on this machine and a replay."""

import re
from collections.abc import Iterator

from swapshot.checks.check import Check
from swapshot.drivers.software import unasked_software
from swapshot.drivers.variables import is_absent, own_entries
from swapshot.host.display import has_display, uses_x
from swapshot.host.probe import vulkan_devices
from swapshot.plan.backends import Build
from swapshot.records.specs import Backend
from swapshot.renderdoc import install
from swapshot.replayers.registry import needs_vulkan, platform_of, programs_of, replayer_named

_WITHOUT_X = "Set DISPLAY, install Xvfb, or set WAFFLE_PLATFORM to surfaceless_egl, gbm or wayland in its `env`."
_PLATFORM_HINTS = {
    "x11": " An Xvfb has no GPU: for one, use a desktop's DISPLAY, or set WAFFLE_PLATFORM to surfaceless_egl or gbm.",
    "surfaceless": " A GPU needs a render node in /dev/dri that you may open.",
    "gbm": " WAFFLE_GBM_DEVICE must name a render node in /dev/dri that you may open.",
    "wayland": " WAYLAND_DISPLAY and XDG_RUNTIME_DIR must lead to a running compositor.",
}


def local_checks(build: Build) -> Iterator[Check]:
    backend, traits = build.backend, replayer_named(build.backend.replayer).TRAITS
    programs = list(programs_of(backend).items())[: None if uses_x(platform_of(backend)) else 1]
    for program in (absent := [program for program, path in programs if not path]):
        yield Check("problem", backend.name, f"{program} was not found.", "Install it, or set `program`.")
    if not absent and traits.lacks and (lack := traits.lacks(backend)):
        yield Check("warning", backend.name, lack.evidence, lack.remedy)
    if not needs_vulkan(backend):
        yield from _gl(backend, "" if traits.has_layer else backend.renderer)  # a layer gives its own name
    if needs_vulkan(backend) or backend.capture_api == "vulkan":
        yield from _vulkan(backend)
    for name, entries in () if build.absent_here else own_entries(backend.env).items():
        for entry in (entry for entry in entries if is_absent(name, entry)):
            yield Check(
                "warning", backend.name, f"Nothing is at {entry!r}, in {name}.", "Correct that path, or remove it."
            )


def _gl(backend: Backend, pattern: str) -> Iterator[Check]:
    renderers, platform = sorted(set(backend.renderers.values())), platform_of(backend)
    remedy = "Check the backend's `env`, and that its driver is installed (apt install libgl1-mesa-dri libegl-mesa0)."
    remedy += _PLATFORM_HINTS.get(platform, "")
    if platform == "x11" and not has_display(backend.env):  # the probe then went another way than the replayer would
        yield Check("problem", backend.name, "It replays under X11, and has no display.", _WITHOUT_X)
        return
    if not renderers:
        yield Check("problem", backend.name, "No GL context can be created.", remedy)
    for renderer in renderers:
        if not re.match(pattern, renderer):
            yield Check("problem", backend.name, f"Renders with {renderer}, not with {backend.renderer!r}.", remedy)
        elif unasked_software(backend, renderer):
            finding = f"Renders with {renderer}, a software renderer that the backend does not ask for."
            yield Check("warning", backend.name, finding, "Set its `renderer` to the one that you mean to test.")
        else:
            yield Check("ok", backend.name, f"Renders with {renderer}")


def _vulkan(backend: Backend) -> Iterator[Check]:
    if not (devices := vulkan_devices(backend.env)):
        remedy = "Check the backend's `env`, and that a driver is installed (apt install mesa-vulkan-drivers)."
        yield Check("problem", backend.name, "No Vulkan device can be opened.", remedy)
        return
    yield Check("ok", backend.name, f"Vulkan offers {', '.join(devices)}")
    if "vulkan" in backend.renderers and not any(re.match(backend.renderer, device) for device in devices):
        yield Check(
            "problem", backend.name, f"No Vulkan device matches {backend.renderer!r}.", "Check the backend's `env`."
        )
    renderdoc = install.find(backend.renderdoc)
    is_captured = backend.capture_api == "vulkan" and not renderdoc.cannot_capture("vulkan")
    if is_captured and "llvmpipe" in devices[0] and not (backend.renderdoc.remote or renderdoc.vulkan_icd):
        finding = (
            "Its captures are replayed on the system's lavapipe. That fails on Debian 12, and leaves them unverified."
        )
        remedy = (
            "`swapshot doctor --capture` tries it. To use another, set renderdoc.vulkan_icd to its lvp_icd JSON file."
        )
        yield Check("warning", backend.name, finding, remedy)
