"""The replayers that a backend can name."""

import importlib
from typing import cast

from swapshot.replayers.protocol import Replayer


def replayer_named(name: str) -> Replayer:
    return cast(Replayer, importlib.import_module(f"swapshot.replayers.{name}"))
