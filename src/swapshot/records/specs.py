"""All that a step is told. It never sees the configuration."""

from pathlib import Path
from typing import Literal, NamedTuple

from msgspec import Struct

from swapshot.records.phones import Phones

CaptureApi = Literal["gl", "vulkan"]
Metric = Literal["ssim", "ssim_global"]
Tolerance = Literal["exact", "strict", "normal", "ssim-only"]


class Limits(Struct, frozen=True, kw_only=True):
    unpacked_bytes: int = 64 * 2**30
    archive_members: int = 10_000
    image_pixels: int = 64 * 2**20
    log_bytes: int = 2**30
    download_bytes: int = 32 * 2**30


class TraceSource(Struct, frozen=True, kw_only=True):
    path: str  # a bare or gzipped trace, or an archive
    sha256: str  # of that file; empty if it cannot be read
    member: str = ""  # empty: the archive's only trace


class Region(Struct, frozen=True):
    """A rectangle from the top left. In a crop, a width or height of 0 is the picture's own."""

    width: int
    height: int
    x: int
    y: int

    def __str__(self) -> str:
        return f"{self.width}x{self.height}+{self.x}+{self.y}"


class Criteria(Struct, frozen=True, kw_only=True):
    """When two pictures match."""

    metric: Metric = "ssim"
    threshold: float = 0.99
    tile_threshold: float = 0.4
    crop: Region | None = None
    ignore: tuple[Region, ...] = ()
    tolerance: Tolerance = "ssim-only"
    # At most `max_pixels` may differ by more than `fuzz` levels. Either turns that gate on, and the other is then 0.
    fuzz: int | None = None
    max_pixels: int | None = None


class RenderDocSettings(Struct, frozen=True, kw_only=True):
    """The user's choices. What is empty is looked for in the usual places."""

    folder: str = ""  # an unpacked archive
    module: str = ""  # the folder of renderdoc.so
    python: str = ""  # an interpreter that can import it
    library: str = ""  # librenderdoc.so
    vulkan_icd: str = ""  # the driver that replays Vulkan captures
    remote: str = ""  # host:port of a remote server that replays captures in place of this machine


class Backend(Struct, frozen=True, kw_only=True):
    name: str
    replayer: str
    program: str = ""  # empty: the replayer's own
    mode: str = ""  # MobileGL's backend
    env: dict[str, str] = {}
    args: tuple[str, ...] = ()
    renderer: str = ""  # a pattern that the real renderer must match
    capture_api: CaptureApi = "gl"
    frame_offset: int = 0  # the captured frame, from the target swap
    offset_is_named: bool = False  # by the user; otherwise it is only what the search falls back to
    soft_memory_limit: int = 0  # MiB
    renderdoc: RenderDocSettings = RenderDocSettings()
    phones: Phones | None = None  # None: this machine
    watch: tuple[str, ...] = ()
    watched: str = ""  # the digest of those files and of the replayer, as planned
    homes: str = ""  # where this build keeps its caches; empty: it gets a new home for each replay
    # What the probe saw, by "egl-gles", "egl-gl" and "glx-gl", and on which machine.
    renderers: dict[str, str] = {}
    probed_on: str = ""


class Spec(Struct, frozen=True, kw_only=True):
    digest: str  # of what decides the result, and of the step before
    record: str  # where the result goes
    limits: Limits = Limits()
    inputs: dict[str, tuple[str, str]] = {}  # the stamp and hash of each user's file that the digest rests on
    supersedes: tuple[str, ...] = ()  # globs in `folder`: what rests on the step's earlier result, and goes with it

    @property
    def folder(self) -> Path:
        return Path(self.record).parent

    @property
    def step(self) -> str:
        return self.record.rpartition("/")[2].removesuffix(".json")


class Origin(Struct, frozen=True, kw_only=True):
    """Where a file can be downloaded."""

    url: str
    token_variable: str = ""
    token_file: str = ""
    # For the message about a wrong hash: what gave the right one, and how to change that.
    hash_from: str = ""
    if_meant: str = ""


class FetchSpec(Spec, frozen=True, kw_only=True):
    origins: tuple[Origin, ...]  # tried in turn
    sha256: str  # empty if it is not known yet
    cache: str
    link: str  # to the cached file; later steps know only this path
    timeout: float = 60


class UnpackSpec(Spec, frozen=True, kw_only=True):
    source: TraceSource
    expected_sha256: str = ""  # the table's, if it gives one


class MapSpec(Spec, frozen=True, kw_only=True):
    source: TraceSource
    target_call: int | None = None
    target_swap: int | None = None
    timeout: float = 900


class ScoreSpec(Spec, frozen=True, kw_only=True):
    replay_record: str
    diff: str
    goldens: tuple[str, ...] = ()
    checksum: str = ""  # MD5 of the pixels, as Mesa's traces.yml has it
    criteria: Criteria = Criteria()


class ReplaySpec(Spec, frozen=True, kw_only=True):
    case: str
    source: TraceSource
    map_record: str
    picture: str  # where the picture at the target goes
    log: str
    backend: Backend
    width: int | None = None
    height: int | None = None
    options: dict[str, str] = {}
    timeout: float = 900
    attempts: int = 1  # at most: a flaky case is replayed again after a crash, or for a picture that is `wanted`
    wanted: ScoreSpec | None = None


class CaptureSpec(ReplaySpec, frozen=True, kw_only=True):
    """The same replay, under RenderDoc."""

    capture_frame: int | None = None  # None: by the backend's rule
    score_record: str = ""  # if given, only a wrong picture is captured
    replay_record: str = ""  # of the replay without RenderDoc, if there is one
    offsets: str = ""  # the folder in which offsets that were found are remembered; empty: none is


class PullSpec(Spec, frozen=True, kw_only=True):
    capture_record: str
    rdc: str
    backend: Backend
    required: bool = False  # it fails if nothing was captured


class ValidateSpec(Spec, frozen=True, kw_only=True):
    capture_record: str
    rdc: str
    backend: Backend
    replay_record: str = ""  # of the scored picture, if there is one
    frame_is_named: bool = False  # by the user
    timeout: float = 900


class Capturing(NamedTuple):
    capture: CaptureSpec
    pull_capture: PullSpec
    validate_capture: ValidateSpec


class Fetches(Struct, frozen=True, kw_only=True):
    """Of those files of a pair that are downloaded."""

    trace: tuple[FetchSpec, ...] = ()
    goldens: tuple[FetchSpec, ...] = ()

    def all(self) -> tuple[FetchSpec, ...]:
        return self.trace + self.goldens


class Steps(Struct, frozen=True):
    """The chain of one pair."""

    unpack: UnpackSpec
    map_swap: MapSpec
    replay: ReplaySpec
    score: ScoreSpec
    capturing: Capturing | None  # None under `capture: never`
    fetches: Fetches = Fetches()  # no result rests on them, so they run only for a step that does

    def all(self) -> list[Spec]:
        return [self.unpack, self.map_swap, self.replay, self.score, *(self.capturing or ())]
