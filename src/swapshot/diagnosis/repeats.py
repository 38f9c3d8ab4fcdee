"""The `repeat` step: take a pair through its replay and its capture again."""

from pathlib import Path

from msgspec.structs import replace

from swapshot.diagnosis.side import is_circumstance
from swapshot.records import layout
from swapshot.records.diagnosis import RepeatRecord, RepeatSpec, Repetition
from swapshot.records.errors import StepError
from swapshot.records.files import read_json
from swapshot.records.outputs import CaptureRecord, PairRecords, ReplayRecord, ValidateRecord
from swapshot.records.specs import Capturing
from swapshot.records.step import read_record
from swapshot.steps.chain import moved, run_steps


def repeat(spec: RepeatSpec) -> RepeatRecord:
    capturing = spec.capturing
    made = capturing and read_record(capturing.capture, CaptureRecord)
    if not made or made.capture.state != "captured":
        capturing = None
    checked = read_record(capturing.validate_capture, ValidateRecord) if capturing else None
    again = [_once(spec, capturing, spec.folder / str(number)) for number in range(1, spec.times + 1)]
    failures = [repetition.failure for repetition in again if repetition.failure]
    if failures and len(failures) == len(again):  # broken since the run, rather than now and then
        raise StepError(failures[0])
    first = Repetition(picture=read_json(spec.replay.record, ReplayRecord).actual, capture=checked)
    return RepeatRecord(repetitions=(first, *again))


def _once(spec: RepeatSpec, capturing: Capturing | None, folder: Path) -> Repetition:
    found = PairRecords()
    try:
        run_steps(found, moved(spec.replay, folder))
        if capturing:
            capture, pull, validate = capturing
            run_steps(
                found,
                *(moved(step, folder) for step in (replace(capture, score_record="", attempts=1), pull, validate)),
            )
    except StepError as error:
        if is_circumstance(error) or found.pull_capture:
            raise
        if not found.replay:
            return Repetition(failure=error.failure)
        found.validate_capture = ValidateRecord(verdict="invalid", note=error.failure.cause)
    finally:  # only its counts and its thumbnail are kept: a capture can take gigabytes
        (folder / layout.RDC).unlink(missing_ok=True)
        layout.manifest_of(folder / layout.RDC).unlink(missing_ok=True)
    assert found.replay
    return Repetition(picture=found.replay.actual, capture=found.validate_capture)
