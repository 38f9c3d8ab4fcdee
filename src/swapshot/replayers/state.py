"""The GL state at a call, from the replayers that can dump it."""

import os
import subprocess
from typing import Any, Protocol, runtime_checkable

from msgspec import Struct

from swapshot.drivers.observation import observing
from swapshot.host.display import display
from swapshot.host.processes import child_with_daemons, wait
from swapshot.replayers.protocol import Command, Request
from swapshot.replayers.registry import needs_our_display


class State(Struct, frozen=True):
    shaders: dict[str, str]  # the source of each bound stage
    values: dict[str, Any]  # nested; without what merely describes the driver
    textures: dict[str, bytes] = {}  # the image of each level of the bound ones, by the replayer's label


@runtime_checkable
class StateDumper(Protocol):
    """What a replayer may offer on top of `Replayer`."""

    def state_command(self, request: Request, call: int) -> Command:
        """How to make it print the state after this call."""

    def read_state(self, printed: bytes) -> State | None: ...


def dump_state(replayer: StateDumper, request: Request, call: int) -> State | None:
    """One replay on this machine. None if it gives no state."""
    command = replayer.state_command(request, call)
    request.folder.mkdir(parents=True, exist_ok=True)
    printed = request.folder / "state"
    with display(needs_our_display(request.backend)), printed.open("wb") as out, observing(request.backend) as seen:
        env = os.environ | seen.env | request.backend.env | command.env | seen.witness
        with child_with_daemons(command.argv, env, stdout=out, stderr=subprocess.DEVNULL) as process:
            exit_code = wait(process, request.timeout)
    return replayer.read_state(printed.read_bytes()) if exit_code == 0 and not seen.error else None
