"""Which of a pair's records can be believed. The summary shows these, and a run discards all others."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeVar

from swapshot.plan.diagnoses import plan_diagnosis, record_of
from swapshot.plan.pairs import Pair, Steps
from swapshot.plan.plan import Plan
from swapshot.records import layout
from swapshot.records.diagnosis import DiagnosisRecord, DiagnosisSpec
from swapshot.records.files import read_json_if_whole
from swapshot.records.outputs import (
    FORMAT_VERSION,
    MapRecord,
    PullRecord,
    Record,
    ReplayRecord,
    ScoreRecord,
    Status,
    UnpackRecord,
    ValidateRecord,
)
from swapshot.records.specs import CaptureSpec, Spec

R = TypeVar("R", bound=Record)


@dataclass
class Current:
    """A pair's records for its present settings."""

    map_swap: MapRecord | None = None
    replay: ReplayRecord | None = None
    score: ScoreRecord | None = None
    pull_capture: PullRecord | None = None
    validate_capture: ValidateRecord | None = None
    diagnosis: DiagnosisRecord | None = None
    unfinished: dict[str, Status] = field(default_factory=dict)  # by step, in order: those that failed or are running
    rdc_altered: bool = False  # since it was pulled
    believed: set[str] = field(default_factory=set)  # the paths of the records above


def read_current(plan: Plan, pair: Pair, steps: Steps) -> Current:
    current = Current()

    def read(step: str, shape: type[R]) -> R | None:
        spec = getattr(steps, step)
        if spec and (record := read_record(spec, shape)) and _still_holds(plan, pair, record):
            current.believed.add(spec.record)
            return record
        if spec and (status := _read(layout.status_of(Path(spec.record)), spec, Status)) and status.state != "ok":
            current.unfinished[step] = status
        return None

    read("unpack", UnpackRecord)
    current.map_swap = read("map_swap", MapRecord)
    current.replay = read("replay", ReplayRecord)
    if current.replay:
        current.score = read("score", ScoreRecord)
        current.pull_capture = read("pull_capture", PullRecord)
    if pulled := current.pull_capture:
        current.rdc_altered = bool(pulled.rdc) and plan.hashes.of(pulled.rdc) != pulled.sha256
        current.validate_capture = read("validate_capture", ValidateRecord)
    if current.score and (made := read_json_if_whole(record_of(pair), DiagnosisRecord)):
        current.diagnosis = read_diagnosis(plan, plan_diagnosis(plan, pair, steps, made.question))
    return current


def read_diagnosis(plan: Plan, spec: DiagnosisSpec) -> DiagnosisRecord | None:
    """A new replay needs no check here: it deletes the diagnosis of the picture that it replaces."""
    record = read_record(spec, DiagnosisRecord)
    if not record or (spec.reference and _builds_changed(plan, spec.reference.backend.name, record.reference_builds)):
        return None
    return record if all(Path(exhibit.path).exists() for exhibit in (*record.pictures, *record.files)) else None


def read_record(spec: Spec, shape: type[R]) -> R | None:
    """The record of a step, if it was written for this very spec."""
    return _read(Path(spec.record), spec, shape)


def _read(path: Path, spec: Spec, shape: type[R]) -> R | None:
    record = read_json_if_whole(path, shape)
    return record if record and (record.digest, record.format_version) == (spec.digest, FORMAT_VERSION) else None


def _still_holds(plan: Plan, pair: Pair, record: Record) -> bool:
    """What a digest cannot know: that the step's files are still there, and a phone's builds the same."""
    if isinstance(record, ReplayRecord):
        if _builds_changed(plan, pair.backend, record.builds):
            return False
        return not record.actual or plan.hashes.of(record.actual) == record.actual_sha256
    if isinstance(record, ScoreRecord):
        return not record.diff or Path(record.diff).exists()
    if isinstance(record, PullRecord):
        return not record.rdc or layout.manifest_of(Path(record.rdc)).exists()
    return True


def _builds_changed(plan: Plan, backend: str, builds: dict[str, str]) -> bool:
    pool = plan.builds[backend].pool
    return bool(pool and any(pool.builds.get(key, build) != build for key, build in builds.items()))


def capture_needs_replay(plan: Plan, pair: Pair, current: Current) -> bool:
    """Whether the capture is lost or invalid, which only another replay can mend."""
    replay, pull = current.replay, current.unfinished.get("pull_capture")
    if not replay:
        return False
    if replay.capture.state == "missing" or (pull and pull.failure and pull.failure.finding.kind == "capture-missing"):
        return True
    if replay.capture.state == "captured" and not current.pull_capture and not (pair.folder / layout.RDC).exists():
        pool = plan.builds[pair.backend].pool
        return pool.lost(replay) if pool else not Path(replay.capture.path).exists()
    return current.rdc_altered or bool(current.validate_capture and current.validate_capture.verdict == "invalid")


def _may_be_verified_now(spec: CaptureSpec, current: Current) -> bool:
    """No digest tells whether a server or a phone that could not be reached is back."""
    unverified = current.validate_capture and current.validate_capture.verdict == "unverified"
    return bool(unverified and (spec.backend.renderdoc.remote or spec.backend.phones))


def outdated_records(plan: Plan, pairs: list[Pair], redo: bool) -> set[str]:
    """The records of these pairs that a run must make anew, whether or not they exist."""
    outdated: set[str] = set()
    for pair in pairs:
        if pair.steps:
            current = read_current(plan, pair, pair.steps)
            again = redo or capture_needs_replay(plan, pair, current)
            outdated.update(
                spec.record
                for spec in pair.steps.all()
                if spec.record not in current.believed or (again and spec.folder == pair.folder)
            )
            if (spec := pair.steps.validate_capture) and _may_be_verified_now(spec, current):
                outdated.add(spec.record)
    return outdated
