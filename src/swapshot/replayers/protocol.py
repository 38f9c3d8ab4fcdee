"""What a replayer must say about itself. Starting it is the job of `local` or `device`."""

from pathlib import Path
from typing import Any, Protocol

from msgspec import Struct

from swapshot.records.errors import Failure
from swapshot.records.outputs import Capture, TraceFacts, TraceFormat
from swapshot.records.specs import Backend, Limits


class Shot(Struct, frozen=True):
    """A picture to take."""

    call: int
    swap: int | None = None  # its index, if that call is a swap


class Request(Struct, frozen=True, kw_only=True):
    """One replay."""

    backend: Backend
    trace: Path  # unpacked, on this machine
    facts: TraceFacts
    shots: tuple[Shot, ...]  # in call order; with none, the replay runs to the end
    folder: Path  # empty; receives the replayer's files
    log: Path  # appended to
    capture_frame: int | None = None  # None: no RenderDoc
    stop_call: int | None = None  # with a capture, where the frame is known to be over; None: the end of the trace
    width: int | None = None
    height: int | None = None
    options: dict[str, str] = {}
    timeout: float = 900
    limits: Limits = Limits()


class Command(Struct, frozen=True):
    argv: tuple[str, ...]
    env: dict[str, str] = {}  # on top of the backend's


class Output(Struct, frozen=True, kw_only=True):
    """What a replayer's own files say about its run."""

    problem: str = ""  # why the replay is not complete
    pictures: dict[int, Path] = {}  # by call; a shot with nothing to read has none
    result: Any = None
    renderer: str = ""  # if the replayer tells it
    chosen_options: dict[str, str] = {}
    warnings: tuple[str, ...] = ()

    @property
    def cause(self) -> str:
        """Of a failed replay, which leaves no record to hold its warnings."""
        return " ".join((self.problem, *self.warnings))


class Outcome(Struct, frozen=True, kw_only=True):
    """A complete replay. An incomplete one raises StepError."""

    output: Output
    renderer: str
    seconds: float
    commands: tuple[tuple[str, ...], ...]
    capture: Capture = Capture(state="off")
    crash_under_capture: Failure | None = None
    device: str = ""
    builds: dict[str, str] = {}


class Replayer(Protocol):
    """A module with these names is a replayer."""

    FORMAT: TraceFormat
    PROGRAMS: tuple[str, ...]  # what it may start on this machine
    LIBRARIES: tuple[str, ...]  # what those open besides GL and EGL, and whose content decides the picture
    MANY_SHOTS: bool  # whether one replay can take several pictures

    def check_options(self, options: dict[str, str]) -> list[str]:
        """The mistakes in a case's `options`."""

    def command(self, request: Request) -> Command:
        """How to start it on this machine, so that it writes into `request.folder`."""

    def read(self, request: Request, exit_code: int | None) -> Output:
        """Judge what it left in `request.folder` and `request.log`. An app on a phone has no exit code."""
