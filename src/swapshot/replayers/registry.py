"""The replayers that a backend can name. Each is a folder beside this file, with an `adapter` module."""

import importlib
from functools import cache
from typing import cast

from swapshot.replayers.protocol import Replayer

REPLAYERS = (
    "apitrace",  # the default
    "paretrace",
    "mobilegl",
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
