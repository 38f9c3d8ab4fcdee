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
    """Values for the cells that a row leaves empty."""

    trace: PathOrUrl = ""
    """A `.trace`, `.pat`, `.gfxr` or `.rdc` file, bare or gzipped, or a tar or zip archive. A path or http(s) URL."""
    trace_sha256: Annotated[str, AfterValidator(_sha256)] = ""
    """The hash that this file must have. With it, a cached download needs no network."""
    trace_file: FilePath = ""
    """The member of the archive. Without it, the archive's only trace."""
    target_call: Index | None = None
    """The call at which the picture is taken. In an `.rdc`, the event."""
    target_swap: Index | None = None
    """Zero-based swap, in place of or beside `target_call`. With neither, the last swap."""
    capture_frame: Index | None = None
    """RenderDoc's frame to capture. Without it, the target's frame is found by its pixels."""
    golden: Annotated[tuple[Annotated[PathOrUrl, AfterValidator(_golden)], ...], Listed] = ()
    """Reference PNGs, as paths or URLs. The best match counts. With none and no checksum, the status is `new`."""
    checksum: Annotated[str, AfterValidator(_checksum)] = ""
    """MD5 that the picture's pixels must have, as in Mesa's `traces.yml`."""
    backends: Annotated[tuple[str, ...], Listed] = ()
    """Where the case runs. Without it, on all backends that no other row of this name lists."""
    metric: Annotated[Metric, Lowered] = Criteria().metric
    """`ssim` is scikit-image's, over RGB; `ssim_global` is MobileGL's formula."""
    threshold: Fraction = Criteria().threshold
    """The lowest passing value of that metric."""
    tile_threshold: Fraction = Criteria().tile_threshold
    """The lowest passing mean of the SSIM map in any 16x16 window. 0 turns it off."""
    tolerance: Annotated[Tolerance | None, Hyphenated] = None
    """`exact` needs equal pixels, `strict` suits a golden from this driver or a relative, `normal` leaves room for
    another GPU's, and `ssim-only` applies just the two thresholds. Without it, `normal`, or `ssim-only` if the row uses
    `ssim_global` or lowers a threshold."""
    fuzz: Annotated[Index, Field(le=255)] | None = None
    """The levels by which a pixel may differ without counting for `max_pixels`, which is then 0 unless it is set."""
    max_pixels: Index | None = None
    """A further gate: at most so many pixels differ by more than `fuzz`, or at all if that is not set."""
    crop: Rectangle | None = None
    """The part that is judged, as `WxH+X+Y` from the top left."""
    ignore: Annotated[tuple[Rectangle, ...], Listed] = ()
    """Regions that are not judged, in uncropped coordinates."""
    capture: Annotated[CaptureMode | None, Hyphenated] = None
    """Overrides the backend's `capture`."""
    expect: Annotated[Expectation, Lowered] = "pass"
    """`fail` marks a picture that is known to be wrong, and `error` a replay that is known to fail. `flaky` passes if
    one of up to three replays matches. `skip` does not run it."""
    expect_kind: Annotated[tuple[Annotated[str, Hyphenated], ...], Listed] = ()
    """For `expect: error`: the `kind` of that error, as the summary shows it. Any other kind is still an error."""
    reason: str = ""
    """Why it is expected to fail, or is flaky or skipped."""
    timeout: Seconds = 900
    """Seconds that a replay may take."""
    width: Positive | None = None
    """Surface width, for replayers that can set it."""
    height: Positive | None = None
    """Surface height, likewise."""
    tags: Annotated[tuple[str, ...], Listed] = ()
    """Labels for `--tag`."""
    options: Options = {}
    """Replayer options, as `key=value`."""
    env: Variables = {}
    """Environment variables of the replay, as `NAME=value`. Each replaces the backend's variable of that name."""


class Case(CaseDefaults):
    """One row."""

    name: str
    """The case. It may stand on several rows with different `backends`."""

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
