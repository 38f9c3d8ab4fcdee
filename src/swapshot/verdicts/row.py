"""One row of summary.csv."""

from dataclasses import dataclass, fields
from typing import Literal, get_args

from swapshot.plan.current import Current
from swapshot.plan.pairs import Pair
from swapshot.records.errors import Failure

PairStatus = Literal["error", "fail", "xpass", "new", "pending", "xfail", "pass", "skipped"]
STATUSES: tuple[PairStatus, ...] = get_args(PairStatus)  # the worst first
GOOD: tuple[PairStatus, ...] = ("pass", "xfail", "skipped")


@dataclass(slots=True)
class Row:
    case: str
    backend: str
    status: PairStatus = "pending"
    failed_step: str = ""
    cause: str = ""
    blame: str = ""
    kind: str = ""
    remedy: str = ""
    evidence: str = ""
    image: str = ""
    ssim: float | None = None
    ssim_global: float | None = None
    worst_tile: float | None = None
    threshold: float | None = None
    metric: str = ""
    target_call: int | None = None
    target_swap: int | None = None
    capture_frame: int | None = None
    capture: str = ""
    capture_note: str = ""
    capture_ssim: float | None = None
    events: int | None = None
    draws: int | None = None
    passes: int | None = None
    rdc_bytes: int | None = None
    rdc_sha256: str = ""
    device: str = ""
    renderer: str = ""
    replay_seconds: float | None = None
    golden: str = ""
    actual: str = ""
    diff: str = ""
    rdc: str = ""
    log: str = ""
    first_bad_call: int | None = None
    diagnosis: str = ""
    expect: str = ""
    reason: str = ""
    tags: str = ""
    warnings: str = ""
    driver: str = ""
    tolerance: str = ""
    differing_pixels: int | None = None
    wrong_pixels: int | None = None
    mean_difference: float | None = None
    gl_errors: str = ""
    attempts: int | None = None
    repro: str = ""
    actual_sha256: str = ""


COLUMNS = tuple(column.name for column in fields(Row))


@dataclass(frozen=True)
class Verdict:
    """A row, with what it was made from."""

    row: Row
    pair: Pair
    current: Current
    failure: Failure | None = None  # of an `error`
