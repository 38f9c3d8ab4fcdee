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
    """Where RenderDoc is, if not in a usual place."""

    folder: FilePath = ""
    """An unpacked archive of RenderDoc, with `bin/qrenderdoc` and `lib/librenderdoc.so`."""
    module: FilePath = ""
    """The folder that holds RenderDoc's Python module, `renderdoc.so`. It is used in place of `qrenderdoc`."""
    python: FilePath = ""
    """An interpreter that can import it."""
    library: FilePath = ""
    """`librenderdoc.so`."""
    vulkan_icd: FilePath = ""
    """The JSON file of the driver that replays Vulkan captures."""
    remote: str = ""
    """`host:port` of a `renderdoccmd remoteserver` that replays captures in place of this machine's GPU."""


class LimitKeys(Model):
    """Input past these is refused."""

    unpacked_bytes: Positive = Limits().unpacked_bytes
    """What one archive may unpack to."""
    archive_members: Positive = Limits().archive_members
    """Entries in one archive."""
    image_pixels: Positive = Limits().image_pixels
    """Width times height of a picture."""
    log_bytes: Positive = Limits().log_bytes
    """What one replay may print."""
    download_bytes: Positive = Limits().download_bytes
    """The size of one download."""

    def for_steps(self) -> Limits:
        return Limits(**self.model_dump())


class BackendSettings(PhoneSettings):
    """A replayer, and the driver or phones under it."""

    replayer: Annotated[ReplayerName, Lowered] = REPLAYERS[0]
    """What replays the traces."""
    program: str = ""
    """The replayer's executable, if not the usual one on `PATH`."""
    optional: bool = False
    """Skip its pairs, with a note, on a machine that lacks its replayer. Leave it off where the run gates a merge."""
    mode: str = ""
    """For `mobilegl`: `DirectGLES` or `DirectVulkan`. Without it, the backend's name."""
    env: dict[str, str] = {}
    """Environment variables of the replay. In the loaders' own, such as `LD_PRELOAD`, `~` and `$NAME` expand."""
    args: tuple[str, ...] = ()
    """Extra arguments of the replayer."""
    renderer: Pattern = ""
    """A regular expression, matched from the start. Any other renderer is an error."""
    watch: Annotated[tuple[FilePath, ...], Listed] = ()
    """Files, folders or globs, such as a driver build, whose content decides whether replays are current."""
    forbid_log: Patterns = ()
    """Regular expressions. If a line of the replay's log matches one, the pair is an error whatever its picture."""
    require_log: Patterns = ()
    """Regular expressions. Each must match a line of the replay's log, or the pair is an error."""
    capture: Annotated[CaptureMode, Hyphenated] = "auto"
    """`auto` captures where it can, `on-failure` only a wrong picture. With `always`, no valid capture is an error."""
    capture_api: Annotated[CaptureApi | None, Lowered] = None
    """What RenderDoc captures. Without it, `vulkan` for Zink and DirectVulkan, else `gl`."""
    frame_offset: Integer | None = None
    """The frame to capture, counted from the target swap. Without it, the frame is found by its pixels."""
    soft_memory_limit: Index | None = None
    """RenderDoc's `softMemoryLimit` in MiB. Without it, 256 for Vulkan on a phone, else none."""
    renderdoc: RenderDocKeys = Field(default_factory=RenderDocKeys)
    """Overrides the top-level `renderdoc` keys."""
    resources: dict[str, str] = {}
    """Snakemake resources of this backend's replays, such as `slurm_partition` or `mem_mb`."""


class Settings(Model):
    """swapshot's config/config.yaml."""

    cases: FilePath = "config/cases.csv"
    """The cases table, CSV or TSV."""
    defaults: CaseDefaults = Field(default_factory=CaseDefaults)
    """Values for the cells that a row leaves empty."""
    backends: dict[str, BackendSettings] = {}
    """The backends, by name."""
    reference: str = ""
    """The backend that `diagnose` trusts."""
    renderdoc: RenderDocKeys = Field(default_factory=RenderDocKeys)
    """Where RenderDoc is, if not in a usual place."""
    mirror: Url = ""
    """A base URL. A Git LFS pointer is fetched from there by its base name, and checked against the pointer."""
    downloads: DownloadKeys = Field(default_factory=DownloadKeys)
    """The cache's size, the timeout and tokens."""
    limits: LimitKeys = Field(default_factory=LimitKeys)
    """Input past these is refused."""
    custom: dict[str, Any] = {}
    """Keys of your own, which your own rules read from `config["custom"]`."""

    def renderdoc_of(self, own: BackendSettings) -> RenderDocSettings:
        return RenderDocSettings(**self.renderdoc.model_dump() | own.renderdoc.model_dump(exclude_unset=True))
