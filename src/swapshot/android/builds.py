"""What a result from a phone depends on. A replay is out of date once one of these is known to differ."""

from swapshot.android.adb import Phone
from swapshot.android.facts import System
from swapshot.android.layer import RenderDoc


def builds_of(phone: Phone, system: System, apk_sha256: str, renderdoc: RenderDoc | None) -> dict[str, str]:
    """A key without a serial holds for the whole pool. What the phone does not tell is left out."""
    builds = {f"os:{phone.serial}": system.fingerprint, "gpu": system.gpu, "apk": apk_sha256}
    if renderdoc:
        builds[f"renderdoc:{phone.serial}"] = (renderdoc.version or "loose") if renderdoc.can_capture else "absent"
    return {key: build for key, build in builds.items() if build}


def systems_in(builds: dict[str, str]) -> dict[str, str]:
    """The OS build of each phone, by its serial."""
    return {key.removeprefix("os:"): build for key, build in builds.items() if key.startswith("os:")}
