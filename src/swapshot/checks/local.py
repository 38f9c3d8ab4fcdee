"""What stands between a backend on this machine and a replay."""

import re
from collections.abc import Iterator

from swapshot.checks.check import Check
from swapshot.drivers.software import unasked_software
from swapshot.drivers.variables import is_absent, own_entries
from swapshot.host.probe import vulkan_devices
from swapshot.plan.backends import Build
from swapshot.records.specs import Backend
from swapshot.renderdoc import install
from swapshot.replayers.registry import needs_vulkan, programs_of, replayer_named


def local_checks(build: Build) -> Iterator[Check]:
    backend, traits = build.backend, replayer_named(build.backend.replayer).TRAITS
    for program, path in programs_of(backend).items():
        if not path:
            yield Check("problem", backend.name, f"{program} was not found.", "Install it, or set `program`.")
        elif traits.lacks and (lack := traits.lacks(backend)):
            yield Check("warning", backend.name, lack.evidence, lack.remedy)
    if not needs_vulkan(backend):
        yield from _gl(backend, "" if traits.has_layer else backend.renderer)  # a layer gives its own name
    if needs_vulkan(backend) or backend.capture_api == "vulkan":
        yield from _vulkan(backend)
    for name, entries in () if build.absent_here else own_entries(backend.env).items():
        for entry in (entry for entry in entries if is_absent(name, entry)):
            yield Check("warning", backend.name, f"Nothing is at {entry!r}, in {name}.", "Correct it, or take it out.")


def _gl(backend: Backend, pattern: str) -> Iterator[Check]:
    renderers = sorted(set(backend.renderers.values()))
    remedy = "Check the backend's `env`, and that its driver is installed (apt install libgl1-mesa-dri libegl-mesa0)."
    if not renderers:
        yield Check("problem", backend.name, "No GL context can be made.", remedy)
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
    renderdoc = install.find(backend.renderdoc)
    is_captured = backend.capture_api == "vulkan" and not renderdoc.cannot_capture("vulkan")
    if is_captured and "llvmpipe" in devices[0] and not (backend.renderdoc.remote or renderdoc.vulkan_icd):
        finding = (
            "Its captures are replayed on the system's lavapipe. Debian 12's cannot, which leaves them unverified."
        )
        remedy = (
            "`swapshot doctor --capture` tries it. To use another, set renderdoc.vulkan_icd to its lvp_icd JSON file."
        )
        yield Check("warning", backend.name, finding, remedy)
