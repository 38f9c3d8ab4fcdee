"""Why there is no capture of the target's frame, or how one was found."""

from swapshot.records.aim import Aim, Heard
from swapshot.records.errors import Finding, Kind
from swapshot.records.outputs import Capture, Target

NOT_WRONG = "Only a wrong picture is captured, under `capture: on-failure`."
_DAMAGE_SWAPS = (
    "The trace has swaps with damage, which some eglretrace builds never present. "
    "To capture it, record it again with plain eglSwapBuffers."
)
_NO_WINDOW = (
    "RenderDoc captures only frames that are presented to a window, and this replay presented none. "
    "This happens on a surfaceless backend, on a pbuffer, and in a trace whose frames end with a frame terminator."
)
_MISSING_REMEDY = (
    "If you named the frame, choose one that the replay presents, or leave out `capture_frame` and `frame_offset`. "
    "Otherwise run again; `swapshot doctor --capture` tests the set-up."
)


def missing(awaited: Capture) -> Finding:
    return Finding(kind=Kind.CAPTURE_MISSING, blame="replayer", evidence=awaited.note, remedy=_MISSING_REMEDY)


def uncapturable(target: Target, heard: Heard, tried: list[Aim]) -> str:
    """After complete replays that gave nothing to keep."""
    if target.damage_swaps:
        return _DAMAGE_SWAPS
    if not (heard.presented and heard.windows):
        return _NO_WINDOW
    windows = f" The replay has {heard.windows} windows, and RenderDoc follows one." if heard.windows > 1 else ""
    return f"RenderDoc gave no capture of swap {target.swap}, though it was asked for {_listed(tried)}.{windows}"


def cannot_start(problem: str, evidence: str) -> str:
    said = f" It reported: {evidence}" if evidence and evidence not in problem else ""
    return f"Under RenderDoc, the replay ends before its first frame with this driver or layer. {problem}{said}"


def where_found(frame: int, swap: int, replays: int) -> str:
    if frame == swap:
        return ""
    took = f" Finding it took {replays} replays." if replays > 1 else ""
    return f"Swap {swap} is RenderDoc's frame {frame}, an offset of {frame - swap:+}.{took}"


def no_match(frame: int, tried: list[Aim]) -> str:
    return f"No capture of {_listed(tried)} showed the target's picture, so frame {frame} was taken by its number."


def refused(problem: str) -> str:
    return problem and f"The replay that had to continue past the target swap failed: {problem.removesuffix('.')}."


def taken_by_number(frame: int, refusal: str) -> str:
    return f"{refused(refusal)} So frame {frame} was taken by its number."


def not_run_on(frame: int) -> str:
    return f"The replayer did not show that it went past the target swap, so frame {frame} may be an earlier one."


def looks_alike(frame: int) -> str:
    return f"Frame {frame} shows the target's picture, but it may be a neighbour that looks the same."


def search_failed(problem: str) -> str:
    return f"Another replay, made to find the target's frame, failed: {problem.removesuffix('.')}."


def _listed(tried: list[Aim]) -> str:
    return str(Aim(min(aim.first for aim in tried), max(aim.last for aim in tried)))
