"""The record that each step writes. Paths in them are relative to the workspace."""

import time
from typing import Any, Literal

from msgspec import Struct, field

from swapshot.records.aim import Try
from swapshot.records.driver import Driver
from swapshot.records.errors import Failure
from swapshot.records.specs import Region, Spec

FORMAT_VERSION = 1

TraceFormat = str  # one of `traces.kinds.FORMATS`
Api = Literal["gl", "gles", "vulkan"]
WindowSystem = Literal["egl", "glx", "wgl", "cgl", ""]
Size = tuple[int, int]  # width and height


class Record(Struct, frozen=True, kw_only=True):
    format_version: int = FORMAT_VERSION
    digest: str = ""  # the spec's; `run_step` fills it in

    def is_for(self, spec: Spec) -> bool:
        return self.digest == spec.digest and self.format_version == FORMAT_VERSION


class Status(Record, frozen=True, kw_only=True):
    """How a step's last attempt went. It outlives a failure, which deletes the step's record."""

    state: Literal["running", "ok", "failed"]
    failure: Failure | None = None
    time: float = field(default_factory=time.time)  # a file's own date does not survive a CI cache


class FetchRecord(Record, frozen=True, kw_only=True):
    sha256: str


class UnpackRecord(Record, frozen=True, kw_only=True):
    members: tuple[str, ...]


class Window(Struct, frozen=True, kw_only=True):
    """The recorded window that holds the target, as far as the trace shows it."""

    size: Size | None = None  # in its first frame
    samples: int = 0  # at least; 0 unless it is multisampled
    single_buffered: bool = False


class TraceFacts(Struct, frozen=True, kw_only=True):
    format: TraceFormat
    sha256: str  # of the unpacked trace
    size: int
    api: Api
    window_system: WindowSystem
    header: dict[str, Any] = {}  # what the file says of itself
    window: Window | None = None  # apitrace's. Release 0.1 left it out, and `request_for` makes up for that.


class Target(Struct, frozen=True, kw_only=True):
    call: int | None  # where the picture is taken; None if there is no swap and no target
    swap: int | None  # zero-based index of the swap that is that call, or the first after it
    swap_call: int | None
    mapping: Literal["exact-swap-call", "first-swap-after-call", "explicit", "last-swap", "no-swap"]
    stop_call: int | None = None  # the first draw or swap after `swap_call`: a safe place to end the replay
    fbo_bound: bool = False  # at the swap, so that a snapshot there shows the FBO and not the window
    damage_swaps: int = 0  # swaps with damage up to this one, which some eglretrace builds never present

    @property
    def earliest_frame(self) -> int:
        """Other windows can only raise the number that RenderDoc gives the swap's frame."""
        return (self.swap or 0) - self.damage_swaps


class MapRecord(Record, frozen=True, kw_only=True):
    trace: TraceFacts
    target: Target


class Capture(Struct, frozen=True, kw_only=True):
    """What came of asking RenderDoc for a frame."""

    state: Literal["captured", "missing", "unsupported", "off"]
    note: str = ""  # why not
    # From RenderDoc's NewCapture message. `path` is on the machine that replayed.
    capture_id: int = 0
    path: str = ""
    frame: int | None = None
    api: str = ""
    byte_size: int = 0
    sha256: str = ""  # taken where the file was made
    renderdoc_version: str = ""


class ReplayRecord(Record, frozen=True, kw_only=True):
    trace: TraceFacts
    target: Target
    actual: str = ""  # empty if there is no picture to take
    actual_sha256: str = ""
    window_part: Region | None = (
        None  # where the recorded window, or the bound texture, lies in a picture that is larger
    )
    device: str = ""  # a serial; empty for this machine
    renderer: str = ""
    seconds: float = 0
    commands: tuple[tuple[str, ...], ...] = ()
    result: Any = None  # the replayer's own result file
    chosen_options: dict[str, str] = {}  # what preflight added
    warnings: tuple[str, ...] = ()
    caveats: tuple[str, ...] = ()  # told only if the picture is wrong
    # Builds that only the replay could see, such as a phone's OS. It is out of date once one is known to differ.
    builds: dict[str, str] = {}
    driver: Driver | None = None  # None from release 0.1
    gl_errors: tuple[str, ...] = ()  # the first few shader and GL errors, a layer's own included
    attempts: int = 1


class CaptureRecord(ReplayRecord, frozen=True, kw_only=True):
    """A replay under RenderDoc. Its pictures serve to check the capture, and are never scored."""

    capture: Capture
    capture_frame: int | None = None  # the one that was kept; without a capture, the one that was expected
    swap_picture: str = ""
    search: str = ""  # what the search for the target's frame found, unless that was at once the expected one
    doubt: str = ""  # why this may not be the target's frame, even if its thumbnail fits
    is_fallback: bool = False  # no frame could be matched, so this one was taken by its number
    tries: tuple[Try, ...] = ()


class PullRecord(Record, frozen=True, kw_only=True):
    rdc: str = ""  # empty if nothing was captured
    byte_size: int = 0
    sha256: str = ""


class ValidateRecord(Record, frozen=True, kw_only=True):
    verdict: Literal["valid", "invalid", "unverified", "unsupported"]
    note: str = ""
    frame: int | None = None
    api: str = ""
    events: int | None = None
    draws: int | None = None
    passes: int | None = None
    messages: tuple[str, ...] = ()  # those of high severity
    thumbnail: str = ""
    thumbnail_ssim: float | None = None
    capture_ssim: float | None = None
    validated_on: str = ""
    is_other_frame: bool = False  # than the target's, as the user asked, and nothing else speaks against it
    rule: int = 1  # release 0.1's rule, 1, let a wrong thumbnail or a wrong replay pass

    def fails(self, must_be_valid: bool) -> bool:
        return self.verdict == "invalid" or (must_be_valid and self.verdict != "valid" and not self.is_other_frame)


class Breach(Struct, frozen=True, kw_only=True):
    """A picture's failure at one of the gates of `tolerance` or `max_pixels`."""

    gate: Literal["brightness", "colour", "spot", "line", "exact", "max_pixels"]
    amount: float  # a share of the golden's light for `brightness`, levels for `colour`, else pixels
    limit: float
    region: Region | None = None  # in uncropped coordinates; None for the whole picture
    change: tuple[float, ...] = ()  # of red, green and blue, with its sign
    levels: int = 0  # the counted pixels differ by more than this


class Comparison(Struct, frozen=True, kw_only=True):
    matches: bool
    ssim: float | None  # None under 7 pixels on a side
    ssim_global: float
    worst_tile: float
    worst_region: Region | None  # in uncropped coordinates; None if nothing differs
    differing_pixels: int
    wrong_pixels: int = 0  # those that differ by more than drivers' rounding
    mean_difference: float = 0  # from the golden, in levels of 255, over all judged pixels and channels
    breaches: tuple[Breach, ...] = ()


class ScoreRecord(Record, frozen=True, kw_only=True):
    image: Literal["match", "mismatch", ""]  # empty with no golden and no checksum
    cause: str = ""  # of a mismatch
    golden: str = ""  # the best one
    comparison: Comparison | None = None
    checksum: str = ""  # the picture's own, if one was asked for
    diff: str = ""


class PairRecords(Struct):
    """The record of each step of a pair, as far as there is one."""

    unpack: UnpackRecord | None = None
    map_swap: MapRecord | None = None
    replay: ReplayRecord | None = None
    score: ScoreRecord | None = None
    capture: CaptureRecord | None = None
    pull_capture: PullRecord | None = None
    validate_capture: ValidateRecord | None = None
