"""The pull_capture step: deliver the capture that a replay made, with its manifest."""

import shlex
import shutil
from pathlib import Path

from swapshot.captures import phone
from swapshot.captures.manifest import write_manifest
from swapshot.records.errors import Failure, Finding, StepError
from swapshot.records.files import read_json, replacing, sha256_of
from swapshot.records.outputs import Capture, PullRecord, ReplayRecord
from swapshot.records.specs import CaptureSpec

DAMAGE_SWAPS_REMEDY = (
    "The trace has swaps with damage, which some eglretrace builds never present, so RenderDoc counts fewer frames: "
    "record it again with plain eglSwapBuffers, or set `capture` to never."
)


def pull(spec: CaptureSpec) -> PullRecord:
    replay = read_json(spec.replay_record, ReplayRecord)
    capture, rdc = replay.capture, Path(spec.rdc)
    if capture.state in ("unsupported", "off"):
        return PullRecord()
    if capture.state == "missing":
        raise _missing(replay, capture.note, _remedy(replay))

    if alteration(rdc, capture):
        with replacing(rdc) as scratch:
            _bring(spec, replay, scratch)
            if problem := alteration(scratch, capture):
                cause = f"The capture {capture.path} {problem}."
                raise _missing(replay, cause, "Run again: the frame will be captured anew.")
    write_manifest(rdc, spec.backend.name, replay)
    if spec.backend.phones:
        phone.discard(spec.backend.phones, replay)
    return PullRecord(rdc=spec.rdc, byte_size=capture.byte_size, sha256=capture.sha256)


def alteration(path: Path, capture: Capture) -> str:
    """How a file differs from the capture as it was made, as a clause; empty if it does not."""
    if not path.is_file():
        return "is gone"
    if (size := path.stat().st_size) != capture.byte_size:
        return f"has {size:,} bytes, but was made with {capture.byte_size:,}"
    if sha256_of(path) != capture.sha256:
        return "has changed since it was made (its SHA-256 differs)"
    return ""


def _bring(spec: CaptureSpec, replay: ReplayRecord, destination: Path) -> None:
    """Move the file from where it was made, if it is still there."""
    if spec.backend.phones:
        phone.fetch(spec.backend.phones, replay, destination)
    elif Path(replay.capture.path).is_file():
        shutil.move(replay.capture.path, destination)


def _remedy(replay: ReplayRecord) -> str:
    if replay.crash_under_capture:
        return "Try another RenderDoc release, or set `capture` to never for this pair."
    if replay.target.damage_swaps:
        return DAMAGE_SWAPS_REMEDY
    return (
        "RenderDoc captures only frames that the first window presents, through the backend's `capture_api`: "
        "choose such a frame, or set `capture` to never."
    )


def _missing(replay: ReplayRecord, cause: str, remedy: str) -> StepError:
    finding = Finding(kind="capture-missing", blame="replayer", evidence=cause, remedy=remedy)
    commands = tuple(shlex.join(command) for command in replay.commands)
    return StepError(
        Failure(cause=cause, finding=finding, device=replay.device, renderer=replay.renderer, commands=commands)
    )
