"""The columns of the cases table."""

import os
from typing import Annotated, Literal

from pydantic import AfterValidator, Field

from swapshot.corpus.cells import (
    FilePath,
    Fraction,
    Hyphenated,
    Index,
    Listed,
    Lowered,
    Options,
    PathOrUrl,
    Positive,
    Rectangle,
    Seconds,
    Variables,
)
from swapshot.corpus.mistakes import Model
from swapshot.records import layout
from swapshot.records.specs import Criteria, Metric, Tolerance

CaptureMode = Literal["auto", "always", "on-failure", "never"]
Expectation = Literal["pass", "fail", "error", "flaky", "skip"]


def _checksum(text: str) -> str:
    if len(text) != 32 or text.lower().strip("0123456789abcdef"):
        raise ValueError(f"{text!r} is not an MD5 checksum: write its 32 hexadecimal digits")
    return text.lower()


def _sha256(text: str) -> str:
    digits = text.lower().removeprefix("sha256:")
    if len(digits) != 64 or digits.strip("0123456789abcdef"):
        raise ValueError(f"{text!r} is not a SHA-256: write the 64 hexadecimal digits that `sha256sum` prints")
    return digits


def _golden(path: str) -> str:
    """A picture that is its own golden would always pass."""
    if f"{os.path.realpath(path)}{os.sep}".lower().startswith(f"{os.path.realpath(layout.PAIRS)}{os.sep}".lower()):
        raise ValueError(f"{path!r} is overwritten by each replay: use `swapshot accept`, which keeps a copy")
    return path


class CaseDefaults(Model):
    """Values for the cells that a row of the cases table leaves empty."""

    trace: PathOrUrl = ""
    """The path or http(s) URL of the trace: a `.trace`, `.pat`, `.gfxr` or `.rdc` file, which may be compressed or in a
    tar or zip archive. It is required, unless `defaults` sets it."""
    trace_sha256: Annotated[str, AfterValidator(_sha256)] = ""
    """The SHA-256 that the file in `trace` must have. For a URL, it lets swapshot plan a run without downloading the
    file."""
    trace_file: FilePath = ""
    """The trace's path inside the archive. It is needed only if the archive holds several traces."""
    target_call: Index | None = None
    """The number of the call at which the picture is taken, or of the event in an `.rdc` file. By default, the picture
    is taken at `target_swap`."""
    target_swap: Index | None = None
    """The swap that ends the frame to test, counted from 0. The default is the first swap from `target_call` on, or the
    trace's last swap if that is empty too."""
    capture_frame: Index | None = None
    """The frame to capture, by RenderDoc's numbering. By default, swapshot captures the frame that shows the target's
    picture."""
    golden: Annotated[tuple[Annotated[PathOrUrl, AfterValidator(_golden)], ...], Listed] = ()
    """The paths or URLs of PNG files that show the right picture. The picture must match one of them. A pair with no
    golden and no `checksum` has the status `new`."""
    checksum: Annotated[str, AfterValidator(_checksum)] = ""
    """The MD5 that the picture's pixels must have, as in Mesa's `traces.yml`."""
    backends: Annotated[tuple[str, ...], Listed] = ()
    """The backends that this row applies to. By default, it applies to every backend that no other row of this case
    lists."""
    metric: Annotated[Metric, Lowered] = Criteria().metric
    """The score that `threshold` applies to: `ssim` is scikit-image's SSIM, and `ssim_global` is MobileGL's formula."""
    threshold: Fraction = Criteria().threshold
    """The lowest SSIM score that passes, from 0 to 1."""
    tile_threshold: Fraction = Criteria().tile_threshold
    """The lowest mean SSIM that any 16x16 window of the picture may have. Set it to 0 to turn this check off."""
    tolerance: Annotated[Tolerance | None, Hyphenated] = None
    """How closely the picture must match its golden. `exact` requires equal pixels. `strict` is for a golden from the
    same driver or a related one, and `normal` for a golden from another GPU. `ssim-only` checks only `threshold` and
    `tile_threshold`. The default is `normal`, or `ssim-only` if the row uses `ssim_global` or sets either threshold
    below its default."""
    fuzz: Annotated[Index, Field(le=255)] | None = None
    """Pixels that differ from the golden by more than this, in levels from 0 to 255, count towards `max_pixels`. If
    only `fuzz` is set, no pixel may differ by more."""
    max_pixels: Index | None = None
    """The number of pixels that may differ from the golden by more than `fuzz`, or at all if `fuzz` is empty. This
    check is added to those of `tolerance`."""
    crop: Rectangle | None = None
    """The part of the picture to compare, written `WxH+X+Y` and measured from the top left."""
    ignore: Annotated[tuple[Rectangle, ...], Listed] = ()
    """Regions to leave out of the comparison, each written `WxH+X+Y` and measured from the top left of the uncropped
    picture."""
    capture: Annotated[CaptureMode | None, Hyphenated] = None
    """When to make a RenderDoc capture of this case: `auto`, `always`, `on-failure` or `never`. The default is the
    backend's `capture`."""
    expect: Annotated[Expectation, Lowered] = "pass"
    """The expected result. `fail` marks a picture that is known to be wrong, and `error` a replay that is known to
    fail. `flaky` passes if one of up to three replays matches. `skip` leaves the row out of every run."""
    expect_kind: Annotated[tuple[Annotated[str, Hyphenated], ...], Listed] = ()
    """The kinds of error that `expect: error` excuses, such as `driver-crash`. Copy them from the summary's `kind`
    column. `expect: error` requires this cell."""
    reason: str = ""
    """Your note on why the row is expected to fail, is flaky or is skipped. The summary and the report show it."""
    timeout: Seconds = 900
    """The longest that one replay may take, in seconds. It also limits reading the trace and validating the capture."""
    width: Positive | None = None
    """The width of the replay surface, in pixels. Only the replayers `mobilegl` and `paretrace` can set it."""
    height: Positive | None = None
    """The height of the replay surface, in pixels. Only the replayers `mobilegl` and `paretrace` can set it."""
    tags: Annotated[tuple[str, ...], Listed] = ()
    """Labels of your choice, by which `--tag` selects cases."""
    options: Options = {}
    """Options for the replayer, each written `key=value`. For apitrace, `ignore-calls=1767` becomes
    `--ignore-calls=1767`."""
    env: Variables = {}
    """Environment variables for this row's replays, each written `NAME=value`. They are added to the backend's `env`,
    and override variables of the same name."""


class Case(CaseDefaults):
    """One row of the cases table."""

    name: str
    """The name of the case. Several rows may have the same name if their `backends` differ."""

    @property
    def criteria(self) -> Criteria:
        return Criteria(
            metric=self.metric,
            threshold=self.threshold,
            tile_threshold=self.tile_threshold,
            crop=self.crop,
            ignore=self.ignore,
            tolerance=self.tolerance or self._implied_tolerance,
            fuzz=self.fuzz,
            max_pixels=self.max_pixels,
        )

    @property
    def _implied_tolerance(self) -> Tolerance:
        """A row that loosens SSIM expects differences, which the further gates would fail."""
        usual = Criteria()
        is_lowered = self.threshold < usual.threshold or self.tile_threshold < usual.tile_threshold
        return "ssim-only" if is_lowered or self.metric == "ssim_global" else "normal"


COLUMNS = ("name", *CaseDefaults.model_fields)
