"""The keys of config/config.yaml."""

from typing import TYPE_CHECKING, Annotated, Any, Literal

from pydantic import Field

from swapshot.corpus.case import CaptureMode, CaseDefaults
from swapshot.corpus.cells import (
    FilePath,
    Hyphenated,
    Index,
    Integer,
    Listed,
    Lowered,
    Pattern,
    Patterns,
    Positive,
    Url,
)
from swapshot.corpus.download_settings import DownloadKeys
from swapshot.corpus.mistakes import Model
from swapshot.corpus.phone_settings import PhoneSettings
from swapshot.records.specs import CaptureApi, Limits, RenderDocSettings
from swapshot.replayers.registry import REPLAYERS

if TYPE_CHECKING:
    ReplayerName = str
else:
    ReplayerName = Literal[REPLAYERS]


class RenderDocKeys(Model):
    """Where to find RenderDoc. A distribution's package needs none of these keys."""

    folder: FilePath = ""
    """The folder of an unpacked RenderDoc release, which on Linux has `bin/qrenderdoc` and `lib/librenderdoc.so`. By
    default, the system's RenderDoc is used."""
    module: FilePath = ""
    """The folder of RenderDoc's Python module, `renderdoc.so`, which validates captures faster than `qrenderdoc`.
    Unless `folder` is set, swapshot looks for it in `RENDERDOC_PYTHON_PATH`, `~/.local/renderdoc` and Debian's package,
    in that order."""
    python: FilePath = ""
    """A Python interpreter that can import RenderDoc's module. By default, swapshot looks for the version that the
    module was built for."""
    library: FilePath = ""
    """The path of `librenderdoc.so`, which makes the captures on this machine. The default is the one that belongs to
    `folder`, the module or `qrenderdoc`, or else the system's."""
    vulkan_icd: FilePath = ""
    """The ICD JSON file of the Vulkan driver on which to validate Vulkan captures. The default is the backend's own
    driver. For captures made on lavapipe, it is conda-forge's lavapipe if `make` has installed that."""
    remote: str = ""
    """The `host:port` of a `renderdoccmd remoteserver` on which to validate captures, in place of this machine. It must
    have the same RenderDoc version, and validates one capture at a time."""


class LimitKeys(Model):
    """The largest input that swapshot accepts."""

    unpacked_bytes: Positive = Limits().unpacked_bytes
    """The largest size to which one archive may unpack, in bytes."""
    archive_members: Positive = Limits().archive_members
    """The largest number of entries in one archive."""
    image_pixels: Positive = Limits().image_pixels
    """The largest number of pixels in one picture or golden."""
    log_bytes: Positive = Limits().log_bytes
    """The largest size of one replay's log, in bytes."""
    download_bytes: Positive = Limits().download_bytes
    """The largest size of one download, in bytes."""

    def for_steps(self) -> Limits:
        return Limits(**self.model_dump())


class BackendSettings(PhoneSettings):
    """A replayer, and the driver or phones that it runs on."""

    replayer: Annotated[ReplayerName, Lowered] = REPLAYERS[0]
    """The tool that replays the traces: `apitrace` or `mobilegl` for `.trace` files, `paretrace` for `.pat`,
    `gfxreconstruct` for `.gfxr`, or `renderdoc` for `.rdc`."""
    program: str = ""
    """The name or path of the replayer's executable, or of a wrapper script. By default, the replayer's usual program
    is found on `PATH`."""
    optional: bool = False
    """Skip this backend's pairs if its replayer is not installed. Do not set it for a backend that gates a merge,
    because skipped pairs let the run pass."""
    mode: str = ""
    """MobileGL's own backend, `DirectGLES` or `DirectVulkan`, for the replayer `mobilegl`. The default is this
    backend's name."""
    env: dict[str, str] = {}
    """Environment variables for the replayer, such as those that select the driver. `~` and `$NAME` are expanded in
    search paths such as `LD_LIBRARY_PATH` and `LD_PRELOAD`."""
    args: tuple[str, ...] = ()
    """A list of extra command-line arguments for the replayer."""
    renderer: Pattern = ""
    """A regular expression that must match the start of `GL_RENDERER`, or of the Vulkan device's name. A replay on any
    other renderer is an error."""
    watch: Annotated[tuple[FilePath, ...], Listed] = ()
    """Further files, folders or globs that belong to the build under test, such as shader sources. The backend's pairs
    are replayed when their content changes."""
    forbid_log: Patterns = ()
    """A list of regular expressions. If one matches a line of the replay's log, the pair is an error even if its
    picture is right."""
    require_log: Patterns = ()
    """A list of regular expressions. Unless each matches a line of the replay's log, the pair is an error even if its
    picture is right."""
    capture: Annotated[CaptureMode, Hyphenated] = "auto"
    """When to make a RenderDoc capture. `auto` captures every pair that can be captured, `on-failure` only those with a
    wrong picture, and `never` none. `always` also makes it an error if a pair gets no valid capture."""
    capture_api: Annotated[CaptureApi | None, Lowered] = None
    """The API that RenderDoc captures: `gl` or `vulkan`. The default is `vulkan` for Zink, DirectVulkan and Vulkan
    traces, and otherwise `gl`."""
    frame_offset: Integer | None = None
    """Capture the frame whose RenderDoc number is the target swap's number plus this offset. By default, swapshot
    captures the frame that shows the target's picture."""
    soft_memory_limit: Index | None = None
    """RenderDoc's capture option `softMemoryLimit`, in MiB. The default is 256 for Vulkan on a phone, and otherwise no
    limit."""
    renderdoc: RenderDocKeys = Field(default_factory=RenderDocKeys)
    """Where to find RenderDoc for this backend. Each key overrides the one under the top-level `renderdoc`."""
    resources: dict[str, str] = {}
    """Snakemake resources for this backend's jobs on a cluster, such as `slurm_partition` or `mem_mb`."""


class Settings(Model):
    """swapshot's config/config.yaml."""

    cases: FilePath = "config/cases.csv"
    """The path of the cases table, a CSV or TSV file."""
    defaults: CaseDefaults = Field(default_factory=CaseDefaults)
    """Values for the cells that a row of the cases table leaves empty. Any column except `name` can be a key."""
    backends: dict[str, BackendSettings] = {}
    """The backends, each under a name of your choice. At least one is required."""
    reference: str = ""
    """The backend whose pictures you trust. `add` takes goldens from it, and `diagnose`, `minimize` and `bench` compare
    other backends with it."""
    renderdoc: RenderDocKeys = Field(default_factory=RenderDocKeys)
    """Where to find RenderDoc. A distribution's package is found without this key."""
    mirror: Url = ""
    """The base URL from which to download traces and goldens that are Git LFS pointers. The file's name is appended to
    it, and the download must have the pointer's hash."""
    downloads: DownloadKeys = Field(default_factory=DownloadKeys)
    """The cache size, timeout and tokens for downloading traces and goldens."""
    limits: LimitKeys = Field(default_factory=LimitKeys)
    """The largest archives, pictures, logs and downloads that swapshot accepts."""
    custom: dict[str, Any] = {}
    """Settings of your own, which your own Snakemake rules can read from `config["custom"]`."""

    def renderdoc_of(self, own: BackendSettings) -> RenderDocSettings:
        return RenderDocSettings(**self.renderdoc.model_dump() | own.renderdoc.model_dump(exclude_unset=True))
