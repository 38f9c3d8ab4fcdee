"""Judge a pair from its current records."""

from swapshot.plan.current import Current, read_current
from swapshot.plan.pairs import Pair, Steps
from swapshot.plan.plan import Plan
from swapshot.records import layout
from swapshot.records.errors import Blame, Failure, Finding
from swapshot.report.row import PairStatus, Row, Verdict


def judge(plan: Plan, pair: Pair, run_in_progress: bool) -> Verdict:
    row = Row(pair.case, pair.backend, expect=pair.expect, reason=pair.reason, tags="|".join(pair.tags))
    if not pair.steps:
        row.status, row.cause = "skipped", pair.reason
        return Verdict(row, pair, Current())

    current = read_current(plan, pair, pair.steps)
    _fill_replay(row, pair, current)
    _fill_picture(row, pair.steps, current)
    _fill_capture(row, pair, current)
    if current.diagnosis:
        row.diagnosis, row.first_bad_call = current.diagnosis.text, current.diagnosis.first_bad_call

    row.failed_step, failure = _first_failure(row, pair, current, run_in_progress)
    if failure:
        _fill_failure(row, failure)
    else:
        row.status, row.cause = _status(pair, current)
    return Verdict(row, pair, current, failure)


def _status(pair: Pair, current: Current) -> tuple[PairStatus, str]:
    """The status and cause of a pair in which nothing failed."""
    replay, score = current.replay, current.score
    if not replay or not score or (pair.capture != "never" and not current.validate_capture):
        return "pending", "A run is at work on it." if current.unfinished else "Not run for the present settings."
    if not score.image and replay.actual:
        return "new", "No golden yet: look at the picture, then use `swapshot accept`."
    if pair.expect == "fail":
        if score.image == "mismatch":
            return "xfail", pair.reason or score.cause
        return "xpass", "It passes, though the table expects it to fail: clear its `expect` cell."
    return ("fail", score.cause) if score.image == "mismatch" else ("pass", "")


def _first_failure(row: Row, pair: Pair, current: Current, run_in_progress: bool) -> tuple[str, Failure | None]:
    if current.replay and current.replay.crash_under_capture:
        return "replay", current.replay.crash_under_capture
    for step, status in current.unfinished.items():
        if status.failure:
            return step, status.failure
        if not run_in_progress:
            return step, _failure(f"The step {step} was interrupted.", "interrupted", "unknown", "Run again.")
    cause = f"The capture is {row.capture}: {row.capture_note}"
    if row.capture in ("invalid", "missing"):
        step = "validate_capture" if row.capture == "invalid" else "pull_capture"
        remedy = "The next run replays it. If it stays so, set the row's `capture_frame`, or its `capture` to never."
        return step, _failure(cause, f"capture-{row.capture}", "replayer", remedy)
    if row.capture in ("unsupported", "unverified") and pair.capture == "always":
        step = "validate_capture" if row.capture == "unverified" else "replay"
        remedy = "Remove that obstacle, or set `capture` to auto, which lets the picture alone decide."
        return step, _failure(cause, f"capture-{row.capture}", "config", remedy)
    return "", None


def _failure(cause: str, kind: str, blame: Blame, remedy: str) -> Failure:
    return Failure(cause=cause, finding=Finding(kind=kind, blame=blame, evidence=cause, remedy=remedy))


def _fill_failure(row: Row, failure: Failure) -> None:
    finding = failure.finding
    row.status, row.cause = "error", failure.cause
    row.blame, row.kind, row.remedy, row.evidence = finding.blame, finding.kind, finding.remedy, finding.evidence
    row.device, row.renderer = row.device or failure.device, row.renderer or failure.renderer


def _fill_replay(row: Row, pair: Pair, current: Current) -> None:
    if mapped := current.replay or current.map_swap:
        row.target_call, row.target_swap = mapped.target.call, mapped.target.swap
    if (current.replay or "replay" in current.unfinished) and (log := pair.folder / layout.REPLAY_LOG).exists():
        row.log = str(log)
    if replay := current.replay:
        row.capture_frame, row.actual = replay.capture_frame, replay.actual
        row.device, row.renderer, row.replay_seconds = replay.device, replay.renderer, round(replay.seconds, 3)
        row.warnings = " ".join(replay.warnings)


def _fill_picture(row: Row, steps: Steps, current: Current) -> None:
    row.metric, row.threshold = steps.score.criteria.metric, steps.score.criteria.threshold
    if score := current.score:
        row.image, row.golden, row.diff = score.image, score.golden, score.diff
        if scores := score.comparison:
            row.ssim, row.ssim_global, row.worst_tile = scores.ssim, scores.ssim_global, scores.worst_tile


def _fill_capture(row: Row, pair: Pair, current: Current) -> None:
    if pair.capture == "never":
        row.capture = "off"
    elif current.replay and current.replay.capture.state != "captured":
        row.capture, row.capture_note = current.replay.capture.state, current.replay.capture.note
    elif pulled := current.pull_capture:
        row.rdc, row.rdc_bytes, row.rdc_sha256 = pulled.rdc, pulled.byte_size, pulled.sha256
        if current.rdc_altered:
            row.capture, row.capture_note = "invalid", f"{pulled.rdc} was changed or deleted after it was captured."
        elif checked := current.validate_capture:
            row.capture, row.capture_note, row.capture_ssim = checked.verdict, checked.note, checked.capture_ssim
            row.events, row.draws, row.passes = checked.events, checked.draws, checked.passes
        elif (status := current.unfinished.get("validate_capture")) and status.failure:
            row.capture, row.capture_note = "unverified", status.failure.cause
    elif (status := current.unfinished.get("pull_capture")) and status.failure:
        row.capture, row.capture_note = "missing", status.failure.cause
