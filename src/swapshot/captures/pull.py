"""The pull_capture step: deliver the capture where it belongs, with its manifest."""

import shutil
from pathlib import Path

from swapshot.captures.manifest import describe_capture
from swapshot.records.errors import Kind, StepError, step_error
from swapshot.records.files import read_json, replacing, sha256_of, write_json
from swapshot.records.layout import manifest_of
from swapshot.records.outputs import Capture, CaptureRecord, PullRecord
from swapshot.records.specs import PullSpec


def pull(spec: PullSpec) -> PullRecord:
    made = read_json(spec.capture_record, CaptureRecord)
    capture, rdc = made.capture, Path(spec.rdc)
    if capture.state != "captured":
        if spec.required:
            raise no_valid_capture(capture.state, capture.note)
        return PullRecord()
    if alteration(rdc, capture):
        with replacing(rdc) as scratch:
            _bring(spec, made, scratch)
            if problem := alteration(scratch, capture):
                cause, remedy = f"The capture {capture.path} {problem}.", "Run again to make a new capture."
                raise step_error(cause, kind=Kind.CAPTURE_MISSING, blame="replayer", remedy=remedy)
    write_json(manifest_of(rdc), describe_capture(rdc, spec.backend.name, made))
    if spec.backend.phones:
        from swapshot.captures import phone

        phone.discard(spec.backend.phones, made)
    return PullRecord(rdc=spec.rdc, byte_size=capture.byte_size, sha256=capture.sha256)


def no_valid_capture(verdict: str, note: str) -> StepError:
    """The error of a capture that is invalid or, under `capture: always`, anything but valid."""
    cause, kind = f"The capture is {verdict}: {note}", f"capture-{verdict}"
    if verdict == "invalid":
        remedy = "Capture it again. If it stays invalid, choose another frame with {}, or turn capturing off."
        return step_error(cause, kind=kind, blame="replayer", remedy=remedy, column="capture_frame")
    remedy = "Fix that cause, or set `capture` to auto, so that the picture alone decides the verdict."
    return step_error(cause, kind=kind, blame="config", remedy=remedy)


def alteration(path: Path, capture: Capture) -> str:
    """How a file differs from the capture as it was made, as a clause; empty if it does not."""
    if not path.is_file():
        return "is gone"
    if (size := path.stat().st_size) != capture.byte_size:
        return f"has {size:,} bytes, but was made with {capture.byte_size:,}"
    if sha256_of(path) != capture.sha256:
        return "has changed since it was made (its SHA-256 differs)"
    return ""


def _bring(spec: PullSpec, made: CaptureRecord, destination: Path) -> None:
    """Move the file from where it was made, if it is still there."""
    if spec.backend.phones:
        from swapshot.captures import phone

        phone.fetch(spec.backend.phones, made, destination)
    elif Path(made.capture.path).is_file():
        shutil.move(made.capture.path, destination)
