"""`flaky`: replays or captures of one pair that differ from each other."""

from swapshot.diagnosis.noise import beyond_noise, judged
from swapshot.diagnosis.subject import Subject
from swapshot.images.compare import compare
from swapshot.records.diagnosis import DiagnosisRecord, Exhibit, Repetition
from swapshot.records.outputs import ValidateRecord

_COUNTS = ("verdict", "frame", "events", "draws", "passes")


def flaky(subject: Subject, repetitions: tuple[Repetition, ...]) -> DiagnosisRecord | None:
    first, *again = repetitions
    for what, find in (("replays", _replay_change), ("captures", _capture_change)):
        changes = {number: found for number, other in enumerate(again, 1) if (found := find(subject, first, other))}
        if changes:
            number, change = next(iter(changes.items()))
            share = f"{len(changes)} of {len(again)} repeated {what}"
            return DiagnosisRecord(
                text=f"flaky: {share} differ from the first. Repeat {number} {change}",
                facts={f"Repeat {number}": f"It {change}" for number, change in changes.items()},
                pictures=_exhibits(subject, first, again[number - 1], of_captures=what == "captures"),
            )
    return None


def steadiness(subject: Subject, repetitions: tuple[Repetition, ...]) -> str:
    """What the repetitions of a pair that is not flaky show."""
    first, *again = repetitions
    if not again:
        return "The replay was not repeated."
    pictures = "complete"
    if first.picture:
        kept = judged(subject.actual, subject.criteria)
        most = max(int(((subject.load(r.picture) != subject.actual).any(axis=2) & kept).sum()) for r in again)
        pictures = f"differ only by noise, in up to {most:,} pixels" if most else "give the same picture"
    captures = " Their captures have the same counts and thumbnails." if first.capture and first.capture.events else ""
    return f"{len(repetitions)} replays {pictures}.{captures}"


def _replay_change(subject: Subject, first: Repetition, other: Repetition) -> str:
    if other.failure:
        return f"fails: {other.failure.cause}"
    if not first.picture:
        return ""
    picture = subject.load(other.picture)
    if picture.shape != subject.actual.shape:
        return "has another size."
    found = compare(picture, subject.actual, subject.criteria)
    if not found.differing_pixels:
        return ""
    change = f"differs in {found.differing_pixels:,} pixels, most at {found.worst_region}"
    if (matches := subject.golden_match(other.picture).matches) != subject.golden_match(first.picture).matches:
        return f"{change}, and would {'pass' if matches else 'fail'}."
    return f"{change}." if not found.matches or beyond_noise(picture, subject.actual, subject.criteria).any() else ""


def _capture_change(subject: Subject, first: Repetition, other: Repetition) -> str:
    if not first.capture or not other.capture:
        return ""
    pairs = {name: (getattr(other.capture, name), getattr(first.capture, name)) for name in _COUNTS}
    if other.capture.verdict != first.capture.verdict:
        return f"is {other.capture.verdict}, not {first.capture.verdict}. {other.capture.note}".strip()
    if counts := [f"{name} {now}, not {was}" for name, (now, was) in pairs.items() if now != was]:
        return f"has {'; '.join(counts)}."
    return "has another thumbnail." if _thumbnails_differ(subject, first.capture, other.capture) else ""


def _thumbnails_differ(subject: Subject, first: ValidateRecord, other: ValidateRecord) -> bool:
    if not first.thumbnail or not other.thumbnail:
        return bool(first.thumbnail or other.thumbnail)
    one, another = subject.load(first.thumbnail), subject.load(other.thumbnail)
    # The case's regions fit only a thumbnail of the picture's size.
    criteria = subject.criteria if subject.replay.actual and one.shape == subject.actual.shape else None
    return bool(beyond_noise(one, another, criteria).any())


def _exhibits(subject: Subject, first: Repetition, other: Repetition, of_captures: bool) -> tuple[Exhibit, ...]:
    paths = [r.capture.thumbnail if of_captures and r.capture else r.picture for r in (first, other)]
    if not all(paths):
        return ()
    one, another = map(subject.load, paths)
    return (
        subject.exhibit("The first", "first.png", one),
        subject.exhibit("The repeat", "repeat.png", another),
        *subject.exhibit_difference("Their difference", "difference.png", one, another),
    )
