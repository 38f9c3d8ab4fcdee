"""A backend, set up to replay one case again and again."""

import shlex
from collections.abc import Iterable
from pathlib import Path

from msgspec.structs import replace

from swapshot.records.diagnosis import Reference
from swapshot.records.errors import Kind, StepError
from swapshot.replayers.policy import run
from swapshot.replayers.protocol import Request, Shot
from swapshot.replayers.registry import needs_our_display, replayer_named

_DISPLAY_IF_NONE = '$([ "$DISPLAY" ] || echo xvfb-run -a)'


def is_circumstance(error: StepError) -> bool:
    """Whether a replay failed for a reason that says nothing about the trace or the driver."""
    return error.failure.finding.blame in ("device", "config")


def as_reference(own: Request, setup: Reference) -> Request:
    folder = own.folder.with_name("reference")
    return replace(own, backend=setup.backend, options=setup.options, timeout=setup.timeout, folder=folder)


class Side:
    def __init__(self, request: Request) -> None:
        """Each replay is `request` with other shots, in a new folder below its own."""
        self.request = request
        self.name = request.backend.name
        self.replayer = replayer_named(request.backend.replayer)
        self.replays = 0
        self.builds: dict[str, str] = {}

    def pictures(self, shots: Iterable[Shot]) -> dict[int, Path]:
        """One replay, whose last shot must give a picture. Others may give none."""
        self.replays += 1
        in_order = tuple(sorted(set(shots), key=lambda shot: shot.call))
        attempt = run(replace(self.request, shots=in_order, folder=self.request.folder / str(self.replays)))
        self.builds |= attempt.builds
        return attempt.output.pictures

    def picture_if_any(self, shot: Shot) -> Path | None:
        """One replay, up to a call at which there may be nothing to read."""
        try:
            return self.pictures([shot]).get(shot.call)
        except StepError as error:
            if is_circumstance(error) and error.failure.finding.kind != Kind.NO_PICTURE:
                raise
            return None

    def command_line(self, shots: Iterable[Shot], folder: Path) -> str:
        """A shell line that takes these pictures into `folder`. On a phone it takes more than a line: none."""
        backend = self.request.backend
        if backend.phones:
            return ""
        command = self.replayer.command(replace(self.request, shots=tuple(shots), folder=folder))
        variables = [f"{key}={value}" for key, value in (backend.env | command.env).items()]
        replay = shlex.join(["env", *variables, *command.argv])
        display = f"{_DISPLAY_IF_NONE} " if needs_our_display(backend) else ""
        return f"mkdir -p {shlex.quote(str(folder))} && {display}{replay}"
