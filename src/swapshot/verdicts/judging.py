"""Judge a pair from its current records."""

from pathlib import Path

from swapshot.captures.capture import frame_to_capture
from swapshot.captures.pull import no_valid_capture
from swapshot.captures.wording import NOT_WRONG
from swapshot.plan.current import Current, read_current
from swapshot.plan.pairs import Pair
from swapshot.plan.plan import Plan
from swapshot.records import layout
from swapshot.records.errors import Failure, Kind, step_error
from swapshot.records.specs import Steps
from swapshot.verdicts.log_rules import breach_in
from swapshot.verdicts.row import PairStatus, Row, Verdict

_ERRORS_IN_CAUSE = 3
_TO_THE_REPLAY = ("unpack", "map_swap", "replay")


def judge(plan: Plan, pair: Pair, run_in_progress: bool) -> Verdict:
    row = Row(pair.case, pair.backend, expect=pair.expect, reason=pair.reason, tags="|".join(pair.tags))
    if not pair.steps:
        row.status, row.cause = "skipped", pair.reason
        row.kind = Kind.OTHER_FORMAT.value if pair.is_other_format else ""
        return Verdict(row, pair, Current())

    current = read_current(plan, pair, pair.steps)
    _fill_replay(row, pair.steps, current)
    _fill_picture(row, pair.steps, current)
    _fill_capture(row, pair.steps, current)
    if current.diagnosis:
        row.diagnosis, row.first_bad_call = current.diagnosis.text, current.diagnosis.first_bad_call
    row.repro = current.repro.trace if current.repro else ""

    failures = [_breach(plan, pair, current), _first_failure(row, pair, current, run_in_progress)]
    known = None
    for step, failure in failures:
        if failure and _is_known(pair, step, failure):
            known = known or (step, failure)
        elif failure:
            _fill_failure(row, pair, step, failure)
            return Verdict(row, pair, current, failure)
    row.status, row.cause = _status(pair, current)
    if known and (row.status == "xpass" or not current.replay):  # it excuses no wrong picture
        _fill_failure(row, pair, *known)
        row.status = "xfail"
    return Verdict(row, pair, current)


def _breach(plan: Plan, pair: Pair, current: Current) -> tuple[str, Failure | None]:
    own, log = plan.corpus.settings.backends[pair.backend], pair.folder / layout.REPLAY_LOG
    return "replay", breach_in(log, own.forbid_log, own.require_log) if current.replay else None


def _is_known(pair: Pair, step: str, failure: Failure) -> bool:
    is_named = pair.expect == "error" and failure.finding.kind in pair.expect_kind
    return is_named and step in _TO_THE_REPLAY and not failure.is_lost


def _status(pair: Pair, current: Current) -> tuple[PairStatus, str]:
    """The status and cause of a pair in which nothing failed."""
    replay, score = current.replay, current.score
    if not replay or not score or (current.wants_capture and not current.validate_capture):
        since = f"since {current.changed} changed" if current.changed else "with the current settings"
        return "pending", "A run is in progress." if current.unfinished else f"Not run {since}. Run `swapshot run`."
    errors = f" The replay reported: {' | '.join(replay.gl_errors[:_ERRORS_IN_CAUSE])}" if replay.gl_errors else ""
    if not score.image and replay.actual:
        return "new", f"No golden yet. Look at the picture, and accept it if it is right.{errors}"
    if score.image == "mismatch":
        return (
            ("xfail", pair.reason or score.cause + errors) if pair.expect == "fail" else ("fail", score.cause + errors)
        )
    if pair.expect in ("fail", "error"):
        return "xpass", "It passes, though the table expects it to fail: clear its `expect` cell."
    return "pass", ""


def _first_failure(row: Row, pair: Pair, current: Current, run_in_progress: bool) -> tuple[str, Failure | None]:
    is_unsupported = row.capture == "unsupported" and pair.capture == "always"
    for step, status in current.unfinished.items():
        if is_unsupported and step == "pull_capture":  # it failed for that reason
            break
        if status.failure:
            return step, status.failure
        if not run_in_progress:
            cause = f"The step {step} was interrupted."
            return step, step_error(cause, kind=Kind.INTERRUPTED, blame="unknown", remedy="Run again.").failure
    checked = current.validate_capture
    if is_unsupported or row.capture == "invalid" or (checked and checked.fails(pair.capture == "always")):
        step = "capture" if is_unsupported else "validate_capture"
        return step, no_valid_capture(row.capture, row.capture_note).failure
    return "", None


def _fill_failure(row: Row, pair: Pair, step: str, failure: Failure) -> None:
    finding = failure.finding
    row.status, row.failed_step, row.cause = "error", step, failure.cause
    if pair.expect == "error" and not _is_known(pair, step, failure):
        excused = " or ".join(pair.expect_kind)
        row.cause += f" The table excuses only {excused} in the replay, and no fault of the device."
    if step == "replay" and (log := pair.folder / layout.REPLAY_LOG).exists():
        row.log, row.attempts = log.as_posix(), row.attempts or failure.attempts
    row.blame, row.kind, row.remedy, row.evidence = finding.blame, finding.kind, finding.remedy, finding.evidence
    row.device, row.renderer = row.device or failure.device, row.renderer or failure.renderer


def _fill_replay(row: Row, steps: Steps, current: Current) -> None:
    if mapped := current.replay or current.map_swap:
        row.target_call, row.target_swap = mapped.target.call, mapped.target.swap
    log = steps.replay.log
    if steps.capturing and current.replay and "capture" in current.unfinished:
        log = steps.capturing.capture.log if Path(steps.capturing.capture.log).exists() else log
    if (current.replay or "replay" in current.unfinished) and Path(log).exists():
        row.log = log
    if replay := current.replay:
        row.actual, row.actual_sha256 = replay.actual, replay.actual_sha256
        row.device, row.renderer = replay.device, replay.renderer
        row.driver, row.gl_errors = str(replay.driver or ""), " | ".join(replay.gl_errors)
        row.replay_seconds, row.attempts = round(replay.seconds, 3), replay.attempts
        row.warnings = " ".join(dict.fromkeys(replay.warnings + (current.capture or replay).warnings))


def _fill_picture(row: Row, steps: Steps, current: Current) -> None:
    criteria = steps.score.criteria
    row.metric, row.threshold, row.tolerance = criteria.metric, criteria.threshold, criteria.tolerance
    if score := current.score:
        row.image, row.golden, row.diff = score.image, score.golden, score.diff
        if scores := score.comparison:
            row.ssim, row.ssim_global, row.worst_tile = scores.ssim, scores.ssim_global, scores.worst_tile
            row.differing_pixels, row.wrong_pixels = scores.differing_pixels, scores.wrong_pixels
            row.mean_difference = scores.mean_difference


def _fill_capture(row: Row, steps: Steps, current: Current) -> None:
    if not steps.capturing or not current.wants_capture:
        row.capture, row.capture_note = "off", NOT_WRONG if steps.capturing else ""
        return
    if not current.replay:
        return
    expected = frame_to_capture(steps.capturing.capture, current.replay.target)[0]
    row.capture_frame = current.capture.capture_frame if current.capture else expected
    if current.capture and current.capture.capture.state != "captured":
        row.capture, row.capture_note = current.capture.capture.state, current.capture.capture.note
    elif pulled := current.pull_capture:
        row.rdc, row.rdc_bytes, row.rdc_sha256 = pulled.rdc, pulled.byte_size, pulled.sha256
        if current.rdc_altered:
            row.capture, row.capture_note = "invalid", f"{pulled.rdc} was changed or deleted after it was captured."
        elif checked := current.validate_capture:
            row.capture, row.capture_note, row.capture_ssim = checked.verdict, checked.note, checked.capture_ssim
            row.events, row.draws, row.passes = checked.events, checked.draws, checked.passes
        elif (status := current.unfinished.get("validate_capture")) and status.failure:
            row.capture, row.capture_note = "unverified", status.failure.cause
    elif (status := current.unfinished.get("capture") or current.unfinished.get("pull_capture")) and status.failure:
        row.capture, row.capture_note = "missing", status.failure.cause
