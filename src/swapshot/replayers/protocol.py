"""What a replayer's adapter must say about itself. Starting it is the job of `local` or `device`."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, Literal, Protocol

from msgspec import Struct
from msgspec.structs import replace

from swapshot.host.display import Platform
from swapshot.records.aim import Aim, Heard
from swapshot.records.driver import Driver
from swapshot.records.errors import Finding
from swapshot.records.outputs import Capture, TraceFacts, TraceFormat
from swapshot.records.specs import Backend, CaptureApi, Limits, Region

Ending = Literal["finished", "died", "timed-out"]


class Shot(Struct, frozen=True):
    """A picture to take."""

    call: int
    swap: int | None = None  # its index, if that call is a swap


class Loop(Struct, frozen=True):
    """The trace's last frame is played so many more times. A picture is then of the last time."""

    times: int
    clocks_frames: bool = False


class Chooser(Protocol):
    """Decides which frames a replay captures, and which one it keeps. It is asked while a phone is still ours."""

    def aim(self, device: str) -> Aim: ...

    def choose(self, thumbnails: Mapping[int, bytes], pictures: Mapping[int, Path]) -> int | None:
        """Thumbnails are by frame, and the replay's pictures by call."""


class Request(Struct, frozen=True, kw_only=True):
    """One replay."""

    backend: Backend
    trace: Path  # unpacked, on this machine
    facts: TraceFacts
    shots: tuple[Shot, ...]  # in call order; with none, the replay runs to the end
    folder: Path  # empty; receives the replayer's files
    log: Path  # appended to
    capture_frame: int | None = None  # None: no RenderDoc
    chooser: Chooser | None = None  # without one, just that frame is captured
    stop_call: int | None = None  # with a capture, where the frame is known to be over; None: the end of the trace
    loop: Loop | None = None
    width: int | None = None
    height: int | None = None
    options: dict[str, str] = {}
    timeout: float = 900
    limits: Limits = Limits()

    def aim(self, device: str = "") -> Aim:
        assert self.capture_frame is not None
        return self.chooser.aim(device) if self.chooser else Aim(self.capture_frame, self.capture_frame)

    def choose(self, thumbnails: Mapping[int, bytes], pictures: Mapping[int, Path]) -> int | None:
        return self.chooser.choose(thumbnails, pictures) if self.chooser else min(thumbnails, default=None)


class Command(Struct, frozen=True):
    argv: tuple[str, ...]
    env: dict[str, str] = {}  # on top of the backend's
    context: str = ""  # the probe's name for the kind of context that it makes, unless that is through EGL


class Output(Struct, frozen=True, kw_only=True):
    """What a replayer's own files say about its run."""

    problem: str = ""  # why the replay is not complete
    finding: Finding | None = None  # the reason for it, if the replayer's own files tell more than its log
    capture_obstacle: str = ""  # why no capture of this trace can be right, if only its replay shows that
    pictures: dict[int, Path] = {}  # by call; a shot with nothing to read has none
    surface_parts: dict[int, Region] = {}  # by call: where the surface lies in a picture that is larger
    result: Any = None
    frames: int = 0  # that were played; only with a loop
    frame_seconds: tuple[float, ...] = ()  # of each but the first, if they were clocked
    renderer: str = ""  # if the replayer tells it
    chosen_options: dict[str, str] = {}
    warnings: tuple[str, ...] = ()


class Attempt(Struct, frozen=True, kw_only=True):
    """One start of a replayer, here or on a phone."""

    output: Output = Output()
    ending: Ending = "finished"  # a replayer that reports a failure has finished
    finding: Finding | None = None  # the reason for the output's problem, if no log need be read for it
    renderer: str = ""
    seconds: float = 0
    cpu_seconds: float = 0  # on this machine
    commands: tuple[tuple[str, ...], ...] = ()  # none if it was not started, as nothing could be captured
    capture: Capture = Capture(state="off")
    under_renderdoc: bool = False
    heard: Heard = Heard()
    device: str = ""
    builds: dict[str, str] = {}
    driver: Driver = Driver()
    lowest_library: str = ""  # of those that drew: the driver under any layers
    other_renderers: tuple[str, ...] = ()  # of its earlier contexts
    gl_errors: tuple[str, ...] = ()

    def with_warnings(self, *warnings: str) -> "Attempt":
        """Empty ones are left out."""
        return replace(self, output=replace(self.output, warnings=(*self.output.warnings, *filter(None, warnings))))


class Mode(Struct, frozen=True):
    """The defaults of a backend that is in one of its replayer's modes."""

    capture_api: CaptureApi = "gl"
    frame_offset: int = 0


class Traits(Struct, frozen=True, kw_only=True):
    title: str  # for messages
    format: TraceFormat
    programs: tuple[str, ...]  # what it may start on this machine; without X, only the first
    libraries: tuple[str, ...] = ()  # what those open besides GL and EGL, and whose content decides the picture
    modes: dict[str, Mode] = {}  # if it has any, a backend must be in one
    usual: Mode = Mode()  # if it has none
    many_shots: bool = True  # several pictures cost one replay little more than one
    sets_size: bool = True  # of the surface
    trace_is_capture: bool = False  # so there is nothing to capture
    steps_through_events: bool = False  # `diagnose` compares RenderDoc's events, and not the trace's calls
    can_loop: bool = False
    # If a request's options name calls: what gives it for a cut trace, from each call's number in the whole one.
    renumbering: Callable[[Request], Callable[[Sequence[int]], Request] | None] | None = None
    has_layer: bool = False  # the driver gets a translation layer's calls, not the trace's
    # It ends before the target swap unless it is to take a later picture, and may present frames of its own.
    stops_short: bool = False
    users_shots: Callable[[Backend, dict[str, str]], list[int]] | None = None  # calls that `args` and `options` add
    spoils_gles_captures: bool = False  # by taking a picture before the captured frame is over
    capture_obstacle: Callable[[Request], str] | None = None  # why nothing can be captured, if that is known at once
    check_on_phone: Callable[[str, dict[str, str]], list[str]] | None = None  # more mistakes, by mode and `options`
    lacks: Callable[[Backend], Finding | None] | None = None  # for `doctor`: what its program may not load or obey
    platform: Callable[[Backend], Platform] | None = None  # on this machine, if that can be known
    foresee: Callable[[TraceFacts], Sequence[Finding]] | None = None  # what a replay with no options risks
    single_capture: dict[str, Any] = {}  # the cells that `swapshot capture` gives its case


class Replayer(Protocol):
    """A module with these names is an adapter."""

    TRAITS: Traits

    def check_options(self, options: dict[str, str]) -> list[str]:
        """The mistakes in a case's `options`."""

    def command(self, request: Request) -> Command:
        """How to start it on this machine, so that it writes into `request.folder`."""

    def read(self, request: Request, exit_code: int | None) -> Output:
        """Judge what it left in `request.folder` and `request.log`. An app on a phone has no exit code."""
