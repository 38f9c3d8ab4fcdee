"""The capture step: replay under RenderDoc until the target's frame is caught."""

from pathlib import Path

from msgspec.structs import replace

from swapshot.captures.wording import NOT_WRONG
from swapshot.records.errors import StepError
from swapshot.records.files import read_json
from swapshot.records.outputs import Capture, CaptureRecord, MapRecord, ReplayRecord, ScoreRecord, Target
from swapshot.records.specs import CaptureSpec
from swapshot.replayers.attempts import attempted


def capture(spec: CaptureSpec) -> CaptureRecord:
    mapped = read_json(spec.map_record, MapRecord)
    if spec.replay_record:  # it has the window that the driver granted
        mapped = replace(mapped, trace=read_json(spec.replay_record, ReplayRecord).trace)
    frame, no_frame = frame_to_capture(spec, mapped.target)
    if is_unwanted(spec):
        made = CaptureRecord(trace=mapped.trace, target=mapped.target, capture=Capture(state="off", note=NOT_WRONG))
    elif frame is None:
        none = Capture(state="unsupported", note=no_frame)
        made = CaptureRecord(trace=mapped.trace, target=mapped.target, capture=none)
    else:
        made = _caught(spec, mapped, frame)
    with Path(spec.log).open("a", encoding="utf-8", newline="") as log:
        notes = (*made.tries, made.capture.note, made.search, made.doubt)
        log.writelines(f"swapshot: {note}\n" for note in notes if note)
    return made


def is_unwanted(spec: CaptureSpec) -> bool:
    """Under `capture: on-failure`, if the picture is not wrong."""
    return bool(spec.score_record) and read_json(spec.score_record, ScoreRecord).image != "mismatch"


def frame_to_capture(spec: CaptureSpec, target: Target) -> tuple[int | None, str]:
    """The frame that the user named or else the backend's usual one, or why there is none."""
    if spec.capture_frame is not None:
        return spec.capture_frame, ""
    if target.swap is None:
        return None, "No swap follows the target, so RenderDoc has no frame to capture."
    frame = target.swap + spec.backend.frame_offset
    if frame < 0 and spec.backend.offset_is_named:
        return None, f"Swap {target.swap} with the backend's frame_offset {spec.backend.frame_offset} is no frame."
    return max(frame, 0), ""


def _caught(spec: CaptureSpec, mapped: MapRecord, frame: int) -> CaptureRecord:
    from swapshot.captures.tries import Tries

    try:
        return attempted(spec, lambda: Tries(spec, mapped, frame).record())
    except StepError:
        for left in (spec.folder / spec.step).rglob("*.rdc"):  # it may be cut, and can take gigabytes
            left.unlink()
        raise
