"""Results of release 0.1. They are translated as they are read, and a run saves them. Only a wrong replay is repeated.

There, one replay took both the picture and the capture, its digest held both, and nothing saw the driver. Pictures
were judged by SSIM alone.
"""

import dataclasses
import os
import sys
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path

from msgspec import convert, to_builtins
from msgspec.json import decode, encode
from msgspec.structs import replace

from swapshot.captures.remarks import RULE
from swapshot.captures.wording import missing
from swapshot.drivers.observation import observing
from swapshot.host.probe import probe
from swapshot.plan.backends import Build
from swapshot.plan.inquiries import diagnosis_record, plan_diagnosis
from swapshot.plan.pairs import Pair
from swapshot.plan.plan import Plan
from swapshot.plan.upgrade_probe import former_replay_digest
from swapshot.plan.upgrade_window import WITHDRAWN, with_window
from swapshot.records import layout
from swapshot.records.diagnosis import DiagnosisRecord, Question, RepeatRecord
from swapshot.records.driver import Driver
from swapshot.records.errors import Failure, StepError
from swapshot.records.files import digest_of, read_json_if_whole, write_json
from swapshot.records.outputs import (
    CaptureRecord,
    PullRecord,
    Record,
    ReplayRecord,
    ScoreRecord,
    Status,
    Target,
    ValidateRecord,
)
from swapshot.records.specs import Backend, Capturing, ScoreSpec, Steps
from swapshot.replayers.registry import platform_of

_DRAWN_UNDER_RENDERDOC = "swapshot 0.1 drew this picture under RenderDoc. `swapshot run --redo` draws it without."
_WRAPPED = (
    "swapshot 0.1 did not see which driver `program` loads, so a rebuild may go unnoticed. Use `swapshot run --redo`."
)
_EARLIER_FRAME = "swapshot 0.1 captured a frame before the target's."
_CHECKED_LOOSELY = "swapshot 0.1 did not make sure that it holds the target's frame. The next run checks that."
_SURELY_FAITHFUL = 0.999
_SHAPES: dict[str, type[Record]] = {
    "score": ScoreRecord,
    "pull_capture": PullRecord,
    "validate_capture": ValidateRecord,
    "repeat": RepeatRecord,
    "diagnose": DiagnosisRecord,
}


class _CombinedRecord(CaptureRecord, frozen=True, kw_only=True):
    crash_under_capture: Failure | None = None  # the picture then came from a second, plain replay


def former_steps(plan: Plan, pair: Pair, steps: Steps, frame: int | None = None) -> Steps:
    """The steps with the digests that 0.1 gave them when it captured. `frame` stands in for the row's."""
    build = plan.builds[pair.backend]
    capturing = [build.former_capture_digest, steps.capturing.capture.capture_frame if steps.capturing else frame]
    former = _former_replay(plan, pair, steps, capturing)
    if not steps.capturing:
        return former
    capture, pull, validate = steps.capturing
    pull = replace(pull, digest=digest_of("pull_capture", 1, former.replay.digest))
    validate = replace(validate, digest=digest_of("validate_capture", 1, pull.digest, build.validation_digest))
    return replace(former, capturing=Capturing(capture, pull, validate))


def _former_replay(plan: Plan, pair: Pair, steps: Steps, capturing: object) -> Steps:
    replay = steps.replay
    settings = plan.builds[pair.backend].replay_digest, replay.width, replay.height, replay.options
    replay = replace(replay, digest=digest_of("replay", 1, steps.map_swap.digest, *settings, capturing))
    return _with_former_score(plan, replace(steps, replay=replay))


def _former_plans(plan: Plan, pair: Pair, replay: ReplayRecord | None) -> Iterator[Plan]:
    """Today's, and then the one of 0.1's probe, unless that named a renderer which the replayer does not get."""
    yield plan
    build = plan.builds[pair.backend]
    if replay and replay.renderer in build.backend.renderers.values():
        former = dataclasses.replace(build, replay_digest=former_replay_digest(plan, pair.backend))
        yield dataclasses.replace(plan, builds=plan.builds | {pair.backend: former})


def _with_former_score(plan: Plan, steps: Steps) -> Steps:
    spec = steps.score
    goldens = [(golden, plan.hashes.of(golden)) for golden in spec.goldens]
    criteria = {key: getattr(spec.criteria, key) for key in ("metric", "threshold", "tile_threshold", "crop", "ignore")}
    digest = digest_of("score", 1, steps.replay.digest, goldens, spec.checksum, criteria)
    return replace(steps, score=replace(spec, digest=digest))


def upgraded_records(plan: Plan, pair: Pair, steps: Steps) -> dict[str, Record]:
    """By path, in the order to save them: while the replay's is not saved, all can be made again."""
    replay = read_json_if_whole(steps.replay.record, ReplayRecord)
    found = replay or read_json_if_whole(layout.status_of(steps.replay.record), Status)
    if not found or (replay and replay.driver):
        return {}
    combined = read_json_if_whole(steps.replay.record, _CombinedRecord)
    for then in _former_plans(plan, pair, replay):
        uncaptured = _former_replay(then, pair, steps, False)
        if found.is_for(uncaptured.replay):
            combined, former = None, uncaptured
            break
        frames = {None, combined.capture_frame if combined else None}
        candidates = [former_steps(then, pair, steps, frame) for frame in frames]
        if fitting := [one for one in candidates if found.is_for(one.replay)]:
            former = fitting[0]
            break
    else:
        return {}
    if replay := _picture_part(combined) if combined else replay:
        replay = with_window(replace(replay, digest=steps.replay.digest, driver=Driver()), steps.replay)
        if replay.digest == WITHDRAWN:
            return {steps.replay.record: replay}
    upgraded = _with_new_digests(plan, pair, former, steps)
    _score_again(steps.score, upgraded, diagnosis_record(pair))
    build = plan.builds[pair.backend]
    if steps.capturing and build.capture_digest != build.former_capture_digest:  # 0.1 did not use this RenderDoc
        of_its_capture = {path for spec in steps.capturing for path in (spec.record, layout.status_of(spec.record))}
        upgraded = {path: record for path, record in upgraded.items() if path not in of_its_capture}
    elif combined and steps.capturing:
        upgraded |= _capture_part(combined, steps.capturing)
    if replay:
        warnings = replay.warnings + ((_WRAPPED,) if steps.replay.backend.program and not replay.device else ())
        upgraded[steps.replay.record] = replace(replay, warnings=warnings)
    return upgraded


def save_upgraded(build: Build, upgraded: dict[str, Record]) -> None:
    """From now on, a result stands only while the files that the probe loads today are unchanged."""
    for path, record in upgraded.items():
        if isinstance(record, ReplayRecord):
            if record.digest == WITHDRAWN:
                print(*record.warnings, file=sys.stderr)
            seen = {} if build.backend.phones else _probed_files(encode(build.backend))
            record = replace(record, builds=record.builds | seen)
        written = Path(path).stat() if Path(path).exists() else None
        write_json(Path(path), record)
        if written:  # Snakemake would redo what comes after a newer record
            os.utime(path, ns=(written.st_atime_ns, written.st_mtime_ns))


@cache
def _probed_files(encoded: bytes) -> dict[str, str]:
    backend = replace(decode(encoded, type=Backend), homes="")
    try:
        with observing(backend) as seen:
            probe(seen.env | backend.env | seen.witness, platform_of(backend))
    except StepError:  # its driver is only on a cluster's nodes
        return {}
    return seen.contents


def _with_new_digests(plan: Plan, pair: Pair, former: Steps, steps: Steps) -> dict[str, Record]:
    specs = list(zip(former.all(), steps.all(), strict=True))
    for question in _questions(pair):
        old, new = (plan_diagnosis(plan, pair, one, question) for one in (former, steps))
        specs += [(old.repeat, new.repeat), (old, new)]
    upgraded: dict[str, Record] = {}
    for old_spec, spec in specs:
        for path, shape in ((spec.record, _SHAPES.get(spec.step)), (layout.status_of(spec.record), Status)):
            record = read_json_if_whole(path, shape) if shape else None
            if record and old_spec.digest != spec.digest and record.is_for(old_spec):
                upgraded[path] = replace(record, digest=spec.digest)
    return upgraded


def _score_again(spec: ScoreSpec, upgraded: dict[str, Record], diagnosis: str) -> None:
    """A picture that differs from its golden must face the gates that 0.1 lacked."""
    old = upgraded.get(spec.record)
    if not isinstance(old, ScoreRecord) or not old.comparison or not old.comparison.differing_pixels:
        return
    from swapshot.images.score import score

    del upgraded[spec.record]
    with suppress(StepError):  # then the step itself says why
        new = replace(score(spec, draw_diff=False), digest=spec.digest)
        if new.golden == old.golden:  # or the diff would be of another one
            upgraded[spec.record] = replace(new, cause=old.cause) if new.image == old.image else new
        if new.image != old.image:
            upgraded.pop(diagnosis, None)


def _questions(pair: Pair) -> list[Question]:
    diagnosis = read_json_if_whole(diagnosis_record(pair), DiagnosisRecord)
    repeats = read_json_if_whole(pair.folder / "repeats/repeat.json", RepeatRecord)
    questions = [diagnosis and diagnosis.question, repeats and Question(repeat=len(repeats.repetitions) - 1)]
    return [question for question in questions if question]


def _picture_part(combined: _CombinedRecord) -> ReplayRecord:
    if combined.device:
        under_renderdoc = combined.capture.state in ("captured", "missing") and not combined.crash_under_capture
    else:
        under_renderdoc = any(word.startswith("SWAPSHOT_RENDERDOC=") for word in combined.commands[-1])
    return replace(
        convert(to_builtins(combined), ReplayRecord),
        warnings=combined.warnings + ((_DRAWN_UNDER_RENDERDOC,) if under_renderdoc else ()),
        builds={key: build for key, build in combined.builds.items() if not key.startswith("renderdoc:")},
    )


def _capture_part(combined: _CombinedRecord, capturing: Capturing) -> dict[str, Record]:
    spec, made = capturing.capture, convert(to_builtins(combined), CaptureRecord)
    if made.capture.state == "missing":
        failure = combined.crash_under_capture or Failure(cause=made.capture.note, finding=missing(made.capture))
        return {layout.status_of(spec.record): Status(digest=spec.digest, state="failed", failure=failure)}
    # A Vulkan capture had a replay of its own even then, whose picture lies beside where it was made.
    own = Path(made.capture.path or ".").parent / f"under-capture-{made.target.swap_call}.png"
    swap_picture = own.as_posix() if made.swap_picture and own.is_file() else made.swap_picture
    is_early = made.capture.state == "captured" and (made.capture_frame or 0) < made.target.earliest_frame
    doubt = _EARLIER_FRAME if is_early and not capturing.validate_capture.frame_is_named else ""
    return {spec.record: replace(made, digest=spec.digest, swap_picture=swap_picture, doubt=doubt)}


def by_todays_rule(checked: ValidateRecord | None, target: Target) -> ValidateRecord | None:
    """0.1 called a capture valid whatever it replayed to, and at times whatever its thumbnail showed."""
    if not checked or checked.rule == RULE or checked.verdict != "valid":
        return checked
    is_faithful = not checked.note and checked.draws and (checked.capture_ssim or 0) >= _SURELY_FAITHFUL
    if is_faithful and checked.frame == target.swap:
        return checked
    return replace(checked, verdict="unverified", note=_CHECKED_LOOSELY)
