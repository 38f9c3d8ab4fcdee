"""Results of release 0.1, where one replay took both the picture and the capture, and its digest held both.

Pairs that it did not capture need nothing. The others' records are translated as they are read, and a run saves them.
"""

from pathlib import Path

from msgspec import convert, to_builtins
from msgspec.structs import replace

from swapshot.captures.capture import missing
from swapshot.plan.diagnoses import plan_diagnosis, record_of
from swapshot.plan.pairs import Pair
from swapshot.plan.plan import Plan
from swapshot.records import layout
from swapshot.records.diagnosis import DiagnosisRecord, Question, RepeatRecord
from swapshot.records.errors import Failure
from swapshot.records.files import digest_of, read_json_if_whole
from swapshot.records.outputs import (
    CaptureRecord,
    PullRecord,
    Record,
    ReplayRecord,
    ScoreRecord,
    Status,
    ValidateRecord,
)
from swapshot.records.specs import Capturing, Steps

_DRAWN_UNDER_RENDERDOC = "swapshot 0.1 drew this picture under RenderDoc. `swapshot run --redo` draws it without."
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
    build, replay, score = plan.builds[pair.backend], steps.replay, steps.score
    capturing = [build.capture_digest, steps.capturing.capture.capture_frame if steps.capturing else frame]
    settings = build.replay_digest, replay.width, replay.height, replay.options
    replay = replace(replay, digest=digest_of("replay", 1, steps.map_swap.digest, *settings, capturing))
    goldens = [(golden, plan.hashes.of(golden)) for golden in score.goldens]
    score = replace(score, digest=digest_of("score", 1, replay.digest, goldens, score.checksum, score.criteria))
    former = replace(steps, replay=replay, score=score)
    if not steps.capturing:
        return former
    capture, pull, validate = steps.capturing
    pull = replace(pull, digest=digest_of("pull_capture", 1, replay.digest))
    validate = replace(validate, digest=digest_of("validate_capture", 1, pull.digest, build.validation_digest))
    return replace(former, capturing=Capturing(capture, pull, validate))


def upgraded_records(plan: Plan, pair: Pair, steps: Steps) -> dict[str, Record]:
    """By path, in the order to save them: while the replay's is not saved, all can be made again."""
    combined = read_json_if_whole(steps.replay.record, _CombinedRecord)
    found = combined or read_json_if_whole(layout.status_of(steps.replay.record), Status)
    if not found:
        return {}
    frames = {None, combined.capture_frame if combined else None}
    candidates = (former_steps(plan, pair, steps, frame) for frame in frames)
    if not (former := next((one for one in candidates if found.is_for(one.replay)), None)):
        return {}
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
    if combined:
        upgraded |= _capture_part(combined, steps.capturing) if steps.capturing else {}
        upgraded[steps.replay.record] = replace(_picture_part(combined), digest=steps.replay.digest)
    return upgraded


def _questions(pair: Pair) -> list[Question]:
    diagnosis = read_json_if_whole(record_of(pair), DiagnosisRecord)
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
        failure = combined.crash_under_capture or Failure(
            cause=made.capture.note, finding=missing(made.capture, made.target)
        )
        return {layout.status_of(spec.record): Status(digest=spec.digest, state="failed", failure=failure)}
    # A Vulkan capture had a replay of its own even then, whose picture lies beside where it was made.
    own = Path(made.capture.path or ".").parent / f"under-capture-{made.target.swap_call}.png"
    swap_picture = str(own) if made.swap_picture and own.is_file() else made.swap_picture
    return {spec.record: replace(made, digest=spec.digest, swap_picture=swap_picture)}
