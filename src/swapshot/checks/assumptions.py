"""What a capture rests on, and which of it held in a trial. The list ends where the trial did."""

from collections.abc import Iterator

from swapshot.checks.check import Check
from swapshot.records.errors import Failure
from swapshot.records.outputs import CaptureRecord, PairRecords
from swapshot.records.specs import Backend
from swapshot.replayers.registry import replayer_named

_REPORT_IT = "If the manual's page on captures does not explain it, attach the file named below to a bug report."


def verdict_on(subject: str, assumption: str, why_not: str, remedy: str = _REPORT_IT) -> Check:
    if why_not:
        return Check("problem", subject, f"Failed: {assumption}. {why_not}", remedy)
    return Check("ok", subject, f"Passed: {assumption}.")


def assumptions(
    subject: str, case: str, backend: Backend, found: PairRecords, failure: Failure | None
) -> Iterator[Check]:
    def of_step(assumption: str, record: object) -> Check:
        if record or not failure:
            return verdict_on(subject, assumption, "")
        return verdict_on(subject, assumption, failure.cause, failure.finding.remedy or _REPORT_IT)

    yield of_step(f"{case} replays without RenderDoc", found.score)
    if not found.score:
        return
    if found.score.image == "mismatch":
        yield Check("warning", subject, found.score.cause, "The capture is tested all the same.")
    if not (made := found.capture):
        yield of_step("it replays under RenderDoc, and RenderDoc responds", None)
        return
    for assumption, why_not in _of_the_search(backend, made):
        yield verdict_on(subject, assumption, why_not)
    if made.capture.state != "captured":
        return
    yield of_step("the capture is copied here intact", found.pull_capture)
    if checked := found.validate_capture:
        where = f" on {checked.validated_on}" if checked.validated_on else ""
        why_not = "" if checked.verdict == "valid" else f"It is {checked.verdict}: {checked.note}"
        yield verdict_on(subject, f"the capture holds the target's frame, and replays to it{where}", why_not)
    elif found.pull_capture:
        yield of_step("RenderDoc can examine the capture", None)


def _of_the_search(backend: Backend, made: CaptureRecord) -> Iterator[tuple[str, str]]:
    """Each assumption, and why it did not hold."""
    tries, note = made.tries, made.capture.note
    yield "it replays under RenderDoc, and RenderDoc responds", "" if tries else note
    if not tries:
        return
    windows = max(one.heard.windows for one in tries)
    yield f"RenderDoc sees frames presented to a window (it saw {windows})", "" if windows else note
    if not windows or backend.offset_is_named:
        return
    last = tries[-1]
    if replayer_named(backend.replayer).TRAITS.stops_short and (made.doubt or last.matches):
        yield "the replayer continues past the target swap when asked to", made.doubt
    if last.matches:
        offset = (made.capture_frame or 0) - (made.target.swap or 0)
        window = "newest" if last.aim.newest_window and windows > 1 else "first"
        yield f"a frame shows the target's picture (offset {offset:+}, {window} window, try {len(tries)})", ""
    else:
        yield "a frame shows the target's picture", " ".join(map(str, tries))
