"""What the result files of paretrace and MobileGL say by themselves."""

import msgspec
from msgspec import Struct

from swapshot.records.errors import Blame, Finding, Kind

_UNKNOWN: tuple[str, Blame, str] = (
    Kind.UNKNOWN,
    "unknown",
    "Run `swapshot explain` on the replay's log, which says more than this file.",
)
_MOBILEGL_CODES: dict[int, tuple[str, Blame, str]] = {
    1: ("bad-argument", "config", "Correct the backend's `mode`, the trace's path or the target call."),
    2: ("output-unwritable", "config", "Make sure that the output folder can be written and has room."),
    3: (Kind.LIBRARY_MISSING, "config", "Install a build that holds libMobileGL.so, or give the library's path."),
    4: (Kind.LIBRARY_MISSING, "replayer", "Install a build that has the trace replayer linked in."),
    6: ("picture-mismatch", "unknown", "Look at the diff image; `swapshot diagnose` finds the first wrong call."),
}
_BAD_GOLDEN: tuple[str, Blame, str] = ("golden-unusable", "config", "Check the golden's path and size, and the crop.")


class _Result(Struct):
    # paretrace
    result: list[dict[str, object]] = []
    error: list[str] = []
    error_description: list[str] = []
    # MobileGL
    status: int | None = msgspec.field(default=None, name="statusCode")
    passed: bool | None = None
    message: str = ""
    differing_pixels: int = msgspec.field(default=0, name="mismatchPixels")


def read_result(content: bytes) -> Finding | None:
    """None if this is not a whole result file. The evidence is the tool's message, for the rules to look at."""
    try:
        result = msgspec.json.decode(content.decode("utf-8-sig", errors="replace"), type=_Result | None)
    except (msgspec.DecodeError, RecursionError):
        return None
    if result is None:
        return healthy("null, which paretrace writes after a complete replay with no frame")
    if errors := result.error_description or result.error:
        return _finding(_UNKNOWN, "\n".join(errors))
    if result.status is not None:
        return _mobilegl(result, result.status)
    if result.result and "frames" in result.result[0]:
        return healthy(f'"frames": {result.result[0]["frames"]}')
    return None


def healthy(evidence: str) -> Finding:
    return Finding(kind=Kind.HEALTHY, blame="unknown", evidence=evidence)


def _mobilegl(result: _Result, status: int) -> Finding:
    evidence = result.message or f'"statusCode": {status}'
    if status == 0 and result.passed is not False:
        return healthy(evidence)
    if status == 6 and result.differing_pixels < 0:
        return _finding(_BAD_GOLDEN, evidence)
    return _finding(_MOBILEGL_CODES.get(status, _UNKNOWN), evidence)


def _finding(verdict: tuple[str, Blame, str], evidence: str) -> Finding:
    kind, blame, remedy = verdict
    return Finding(kind=kind, blame=blame, evidence=evidence, remedy=remedy)
