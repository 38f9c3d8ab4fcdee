"""The replayers that a backend can name. Each is a folder beside this file, with an `adapter` module."""

import importlib
import shutil
from functools import cache
from typing import cast

from swapshot.host.display import Platform, uses_x
from swapshot.records.specs import Backend
from swapshot.replayers.protocol import Replayer

REPLAYERS = (
    "apitrace",  # the default
    "paretrace",
    "mobilegl",
    "gfxreconstruct",
    "renderdoc",
)


@cache
def replayer_named(name: str) -> Replayer:
    return cast(Replayer, importlib.import_module(f"swapshot.replayers.{name}.adapter"))


def all_replayers() -> dict[str, Replayer]:
    return {name: replayer_named(name) for name in REPLAYERS}


def runs_on_phones(replayer: Replayer) -> bool:
    return hasattr(replayer, "launch")


def replayers_by_mode() -> dict[str, str]:
    """A mode's name is enough to make a backend of, where there is no workspace."""
    return {mode: name for name, replayer in all_replayers().items() for mode in replayer.TRAITS.modes}


def needs_vulkan(backend: Backend) -> bool:
    """Whether its replayer draws with Vulkan, whatever GL driver there is."""
    traits = replayer_named(backend.replayer).TRAITS
    return traits.modes.get(backend.mode, traits.usual).capture_api == "vulkan"


def platform_of(backend: Backend) -> Platform:
    known = replayer_named(backend.replayer).TRAITS.platform
    return known(backend) if known else "any"


def needs_our_display(backend: Backend) -> bool:
    """Whether it replays under X on this machine, and names no display of its own."""
    return not backend.phones and "DISPLAY" not in backend.env and uses_x(platform_of(backend))


def programs_of(backend: Backend) -> dict[str, str | None]:
    """Where each program is that a backend may start on this machine."""
    names = [backend.program] if backend.program else replayer_named(backend.replayer).TRAITS.programs
    return {} if backend.phones else {name: shutil.which(name, path=backend.env.get("PATH")) for name in names}
