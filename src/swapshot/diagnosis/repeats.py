"""The `repeat` step: replay a pair again just as its run did, capture included."""

import shutil
from pathlib import Path

from msgspec.structs import replace

from swapshot.captures.pull import pull
from swapshot.captures.validate import validate
from swapshot.diagnosis.side import is_circumstance
from swapshot.records import layout
from swapshot.records.diagnosis import RepeatRecord, RepeatSpec, Repetition
from swapshot.records.errors import StepError
from swapshot.records.files import read_json, read_json_if_whole, write_json
from swapshot.records.outputs import ReplayRecord, ValidateRecord
from swapshot.records.specs import CaptureSpec
from swapshot.replayers.replay import replay


def repeat(spec: RepeatSpec) -> RepeatRecord:
    for folder in spec.folder.glob("*/"):
        shutil.rmtree(folder)
    first = read_json(spec.replay.record, ReplayRecord)
    capture = spec.validate if first.capture.state == "captured" else None
    checked = read_json_if_whole(capture.record, ValidateRecord) if capture else None
    again = [_once(spec, capture, spec.folder / str(number)) for number in range(1, spec.times + 1)]
    failures = [repetition.failure for repetition in again if repetition.failure]
    if failures and len(failures) == len(again):  # broken since the run, rather than now and then
        raise StepError(failures[0])
    return RepeatRecord(repetitions=(Repetition(picture=first.actual, capture=checked), *again))


def _once(spec: RepeatSpec, capture: CaptureSpec | None, folder: Path) -> Repetition:
    folder.mkdir()
    record = folder / "replay.json"
    try:
        replayed = replay(replace(spec.replay, record=str(record), capture=bool(capture)))
    except StepError as error:
        if is_circumstance(error):
            raise
        return Repetition(failure=error.failure)
    write_json(record, replayed)
    if not capture:
        return Repetition(picture=replayed.actual)
    moved = replace(
        capture, record=str(folder / "capture.json"), replay_record=str(record), rdc=str(folder / layout.RDC)
    )
    return Repetition(picture=replayed.actual, capture=_examined(moved))


def _examined(spec: CaptureSpec) -> ValidateRecord:
    """Only its counts and its thumbnail are kept: a capture can take gigabytes."""
    try:
        pull(spec)
        return validate(spec)
    except StepError as error:
        if error.failure.finding.kind != "capture-missing":
            raise
        return ValidateRecord(verdict="invalid", note=error.failure.cause)
    finally:
        Path(spec.rdc).unlink(missing_ok=True)
        layout.manifest_of(Path(spec.rdc)).unlink(missing_ok=True)
