"""The capture step: replay under RenderDoc, which captures the target's frame."""

from pathlib import Path

from msgspec.structs import asdict, replace

from swapshot.records.errors import Finding, Kind, StepError
from swapshot.records.files import read_json
from swapshot.records.outputs import Capture, CaptureRecord, MapRecord, ScoreRecord, Target
from swapshot.records.specs import Backend, CaptureSpec
from swapshot.replayers.policy import failure_of, run
from swapshot.replayers.protocol import Attempt
from swapshot.replayers.registry import replayer_named
from swapshot.replayers.replay import keep_picture, record_of, request_for

NOT_WRONG = "Only a wrong picture is captured, under `capture: on-failure`."
DAMAGE_SWAPS_REMEDY = (
    "The trace has swaps with damage, which some eglretrace builds never present, so RenderDoc counts fewer frames: "
    "record it again with plain eglSwapBuffers, or set `capture` to never."
)
_MISSING_REMEDY = (
    "RenderDoc captures only frames that the first window presents, through the backend's `capture_api`: "
    "choose such a frame, or set `capture` to never."
)


def capture(spec: CaptureSpec) -> CaptureRecord:
    mapped = read_json(spec.map_record, MapRecord)
    target = mapped.target
    frame, no_frame = frame_to_capture(spec, target)
    if spec.score_record and read_json(spec.score_record, ScoreRecord).image != "mismatch":
        return _without_capture(spec, mapped, None, Attempt(capture=Capture(state="off", note=NOT_WRONG)))
    if frame is None:
        return _without_capture(spec, mapped, None, Attempt(capture=Capture(state="unsupported", note=no_frame)))
    unfair = _why_the_thumbnail_may_differ(spec.backend, target, frame)
    request = request_for(spec, mapped, {target.call, None if unfair else target.swap_call})
    stop_call = target.stop_call if frame <= (target.swap or 0) else None
    try:
        attempt = run(replace(request, capture_frame=frame, stop_call=stop_call))
    except StepError:
        for left in request.folder.glob("*.rdc"):  # it may be cut, and can take gigabytes
            left.unlink()
        raise
    if attempt.capture.state == "unsupported":
        return _without_capture(spec, mapped, frame, attempt)
    if attempt.capture.state == "missing":
        raise StepError(failure_of(attempt, attempt.capture.note, missing(attempt.capture, target)))
    picture = keep_picture(attempt, target.call, Path(spec.picture))
    at_swap = picture if target.swap_call == target.call else ""
    if not at_swap and target.swap_call in attempt.output.pictures:
        at_swap = keep_picture(attempt, target.swap_call, request.folder / "swap.png")
    return CaptureRecord(
        **asdict(record_of(attempt, mapped, picture)),
        capture=attempt.capture,
        capture_frame=frame,
        swap_picture=at_swap,
        unfair_thumbnail=unfair,
    )


def frame_to_capture(spec: CaptureSpec, target: Target) -> tuple[int | None, str]:
    """The frame, or why there is none."""
    if spec.capture_frame is not None:
        return spec.capture_frame, ""
    if target.swap is None:
        return None, "No swap follows the target, so RenderDoc has no frame to capture."
    frame = target.swap + spec.backend.frame_offset
    if frame < 0:
        return None, f"Swap {target.swap} with the backend's frame_offset {spec.backend.frame_offset} is no frame."
    return frame, ""


def missing(awaited: Capture, target: Target) -> Finding:
    remedy = DAMAGE_SWAPS_REMEDY if target.damage_swaps else _MISSING_REMEDY
    return Finding(kind=Kind.CAPTURE_MISSING, blame="replayer", evidence=awaited.note, remedy=remedy)


def _without_capture(spec: CaptureSpec, mapped: MapRecord, frame: int | None, attempt: Attempt) -> CaptureRecord:
    with Path(spec.log).open("a") as log:
        print(f"swapshot: {attempt.capture.note}", file=log)
    return CaptureRecord(**asdict(record_of(attempt, mapped, "")), capture=attempt.capture, capture_frame=frame)


def _why_the_thumbnail_may_differ(backend: Backend, target: Target, frame: int) -> str:
    if frame != target.swap:
        return f"frame {frame} was captured on purpose, which is not the target's"
    if target.fbo_bound:
        return "a framebuffer object was bound at the swap"
    return replayer_named(backend.replayer).TRAITS.frame_doubt
