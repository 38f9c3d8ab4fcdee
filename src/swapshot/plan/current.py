"""Which of a pair's records can be believed. The summary shows these, and a run makes all others anew."""

from pathlib import Path
from typing import TypeGuard, TypeVar

from msgspec.structs import replace

from swapshot.captures.remarks import RULE
from swapshot.plan.backends import Build
from swapshot.plan.downloads import is_fetched, with_urls
from swapshot.plan.inquiries import diagnosis_record, inquiry_record, plan_bench, plan_diagnosis, plan_minimize
from swapshot.plan.pairs import Pair
from swapshot.plan.plan import Plan
from swapshot.plan.upgrade import by_todays_rule, upgraded_records
from swapshot.records import layout
from swapshot.records.diagnosis import DiagnosisRecord, DiagnosisSpec, Reference
from swapshot.records.errors import Kind
from swapshot.records.files import read_json_if_whole
from swapshot.records.inquiries import InquiryRecord, InquirySpec, ReproRecord, TimingRecord
from swapshot.records.outputs import (
    CaptureRecord,
    MapRecord,
    PairRecords,
    PullRecord,
    Record,
    ReplayRecord,
    ScoreRecord,
    Status,
    UnpackRecord,
    ValidateRecord,
)
from swapshot.records.specs import Fetches, Spec, Steps

R = TypeVar("R", bound=Record)


class Current(PairRecords):
    """A pair's records for its present settings."""

    diagnosis: DiagnosisRecord | None = None
    repro: ReproRecord | None = None
    timing: TimingRecord | None = None
    unfinished: dict[str, Status] = {}  # by step, in order: those that failed or are running
    wants_capture: bool = False  # under `on-failure`, until the picture is known not to be wrong
    rdc_altered: bool = False  # since it was pulled
    changed: str = ""  # what has changed since the replay, if that is why it is not current
    upgraded: dict[str, Record] = {}  # by path: read in place of what an earlier release wrote there


def read_current(plan: Plan, pair: Pair, steps: Steps) -> Current:
    current = _read_pair(plan, pair, steps, Current())
    may_be_old = not (pair.env or pair.expect == "flaky" or (current.replay and current.replay.driver))
    if may_be_old and (upgraded := upgraded_records(plan, pair, steps)):
        return _read_pair(plan, pair, steps, Current(upgraded=upgraded))
    return current


def _read_pair(plan: Plan, pair: Pair, steps: Steps, current: Current) -> Current:
    def load(path: str, shape: type[R]) -> R | None:
        return record if isinstance(record := current.upgraded.get(path), shape) else read_json_if_whole(path, shape)

    def read(spec: Spec, shape: type[R]) -> R | None:
        if (record := load(spec.record, shape)) and record.is_for(spec) and _is_whole(plan, pair, record):
            if not isinstance(record, ReplayRecord):
                return record
            if _is_of_this_build(plan, pair, record.builds, current):
                return replace(record, builds={})  # a hundred entries that nothing reads again
        status = load(layout.status_of(spec.record), Status)
        # A failure may be excused, by `expect` or a baseline, so it must be of this build too.
        failure = status and status.failure
        if _is_unfinished(status, spec) and (not failure or _is_of_this_build(plan, pair, failure.builds, current)):
            current.unfinished[spec.step] = status
        return None

    current.unpack = read(steps.unpack, UnpackRecord)
    current.map_swap = read(steps.map_swap, MapRecord)
    current.replay = read(steps.replay, ReplayRecord)
    current.score = score = read(steps.score, ScoreRecord) if current.replay else None
    if steps.capturing and (pair.capture != "on-failure" or not score or score.image == "mismatch"):
        capture, pull, validate = steps.capturing
        current.wants_capture = True
        current.capture = read(capture, CaptureRecord)
        current.pull_capture = pulled = read(pull, PullRecord) if current.capture else None
        current.rdc_altered = bool(pulled and pulled.rdc and plan.hashes.of(pulled.rdc) != pulled.sha256)
        if pulled and current.replay:
            current.validate_capture = by_todays_rule(read(validate, ValidateRecord), current.replay.target)
    current.unfinished = _unfinished_fetch(steps, current) | current.unfinished
    if score and (made := load(diagnosis_record(pair), DiagnosisRecord)):
        spec = plan_diagnosis(plan, pair, steps, made.question)
        current.diagnosis = made if diagnosis_holds(plan, spec, made) else None
    _read_inquiries(plan, pair, steps, current)
    _name_downloads(current, steps.fetches)
    return current


def _is_of_this_build(plan: Plan, pair: Pair, builds: dict[str, str], current: Current) -> bool:
    """If not, `current` learns what has changed."""
    changed = _changed_build(plan.build_for(pair), builds)
    current.changed = current.changed or changed
    return not changed


def _name_downloads(current: Current, fetches: Fetches) -> None:
    if current.score and current.score.cause:
        current.score = replace(current.score, cause=with_urls(current.score.cause, fetches))
    for step, status in current.unfinished.items():
        if failure := status.failure:
            finding = replace(failure.finding, evidence=with_urls(failure.finding.evidence, fetches))
            failure = replace(failure, cause=with_urls(failure.cause, fetches), finding=finding)
            current.unfinished[step] = replace(status, failure=failure)


def _read_inquiries(plan: Plan, pair: Pair, steps: Steps, current: Current) -> None:
    is_failing = current.score.image == "mismatch" if current.score else "replay" in current.unfinished
    if is_failing and (repro := read_json_if_whole(inquiry_record(pair, "minimize"), ReproRecord)):
        holds = inquiry_holds(plan, plan_minimize(plan, pair, steps, repro.asked_reference), repro)
        current.repro = repro if holds else None
    if current.replay and (timing := read_json_if_whole(inquiry_record(pair, "bench"), TimingRecord)):
        holds = inquiry_holds(plan, plan_bench(plan, pair, steps, timing.asked_reference), timing)
        current.timing = timing if holds else None


def inquiry_holds(plan: Plan, spec: InquirySpec, record: InquiryRecord) -> bool:
    own = plan.builds[spec.replay.backend.name].with_env(spec.env)
    if _changed_build(own, record.builds) or _changed_reference(plan, spec.reference, record.reference_builds):
        return False
    return record.is_for(spec) and (not isinstance(record, ReproRecord) or Path(record.trace).exists())


def _changed_reference(plan: Plan, reference: Reference | None, builds: dict[str, str]) -> str:
    return _changed_build(plan.builds[reference.backend.name].with_env(reference.env), builds) if reference else ""


def _unfinished_fetch(steps: Steps, current: Current) -> dict[str, Status]:
    """It counts only while a step that reads the file is still to be done."""
    is_replayed = (
        current.unpack and current.map_swap and current.replay and (current.capture or not current.wants_capture)
    )
    for spec in (() if is_replayed else steps.fetches.trace) + (() if current.score else steps.fetches.goldens):
        status = read_json_if_whole(layout.status_of(spec.record), Status)
        if _is_unfinished(status, spec):
            return {spec.step: status}
    return {}


def _is_unfinished(status: Status | None, spec: Spec) -> TypeGuard[Status]:
    return bool(status and status.is_for(spec) and status.state != "ok")


def diagnosis_holds(plan: Plan, spec: DiagnosisSpec, record: DiagnosisRecord) -> bool:
    """A new replay needs no check here: it deletes the diagnosis of the picture that it replaces."""
    if _changed_reference(plan, spec.reference, record.reference_builds):
        return False
    return record.is_for(spec) and all(Path(exhibit.path).exists() for exhibit in (*record.pictures, *record.files))


def _is_whole(plan: Plan, pair: Pair, record: Record) -> bool:
    """Whether the step's files are still there."""
    if isinstance(record, CaptureRecord):
        return record.capture.state != "off"  # it was left out for a picture that was right then
    if isinstance(record, ReplayRecord):
        own = plan.corpus.settings.backends[pair.backend]
        if (own.forbid_log or own.require_log) and not (pair.folder / layout.REPLAY_LOG).is_file():
            return False
        return not record.actual or plan.hashes.of(record.actual) == record.actual_sha256
    if isinstance(record, ScoreRecord):
        return not record.diff or Path(record.diff).exists()
    if isinstance(record, PullRecord):
        return not record.rdc or layout.manifest_of(Path(record.rdc)).exists()
    return True


def _changed_build(build: Build, builds: dict[str, str]) -> str:
    """What a digest cannot know: whether all that the replay itself saw of its build is still so."""
    return build.files.changed(builds) or (build.pool.changed(builds) if build.pool else "")


def outdated_records(plan: Plan, pair: Pair, steps: Steps, current: Current) -> set[str]:
    """The records of a pair that must be made anew before they are used, whether or not they exist."""
    outdated = [spec for spec in steps.all() if not getattr(current, spec.step)]
    outdated += [spec for spec in steps.fetches.all() if not is_fetched(spec, plan.hashes)]
    if steps.capturing and _capture_is_lost(plan, pair, current):
        outdated += steps.capturing
    elif steps.capturing and current.validate_capture and current.validate_capture.verdict == "unverified":
        # No digest tells whether a server or a phone that could not be reached is back.
        backend, checked = steps.replay.backend, current.validate_capture
        may_be_back = checked.events is None and (backend.renderdoc.remote or backend.phones)
        outdated += [steps.capturing.validate_capture] if may_be_back or checked.rule != RULE else []
    return {spec.record for spec in outdated}


def _capture_is_lost(plan: Plan, pair: Pair, current: Current) -> bool:
    """Or invalid: what only another capture can mend."""
    made, pull = current.capture, current.unfinished.get("pull_capture")
    if not made or made.capture.state != "captured":
        return False
    if current.validate_capture:
        return current.rdc_altered or current.validate_capture.verdict == "invalid"
    if current.rdc_altered or (pull and pull.failure and pull.failure.finding.kind == Kind.CAPTURE_MISSING):
        return True
    if not current.pull_capture and not (pair.folder / layout.RDC).exists():
        pool = plan.builds[pair.backend].pool
        if pool.lost(made) if pool else not Path(made.capture.path).exists():
            return True
    return not all(Path(picture).exists() for picture in (made.actual, made.swap_picture) if picture)
