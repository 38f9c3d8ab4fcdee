"""`off-by-one`: the golden shows a neighbouring swap."""

from contextlib import closing, suppress
from pathlib import Path

from swapshot.diagnosis.subject import Subject
from swapshot.records.diagnosis import DiagnosisRecord
from swapshot.records.errors import StepError
from swapshot.replayers.protocol import Shot
from swapshot.traces.index import reader_of

# A golden from another GPU may match no swap. One that leaves this share of the dissimilarity is still clearly it.
_CLEARLY_BETTER = 0.25


def off_by_one(subject: Subject, reference_picture: Path | None = None) -> DiagnosisRecord | None:
    """A neighbour must beat the reference's picture of the target too, or it fits only as the scene stands still."""
    now = subject.golden_match(subject.replay.actual)
    to_beat = max(now, subject.golden_match(reference_picture)) if reference_picture else now
    pictures = {} if to_beat.matches else _pictures(subject, _neighbours(subject))
    if not pictures:
        return None
    matches = {shot: subject.golden_match(picture) for shot, picture in pictures.items()}
    shot = max(matches, key=lambda shot: matches[shot])
    best = matches[shot]
    if not best.matches and 1 - best.score >= _CLEARLY_BETTER * (1 - to_beat.score):
        return None
    how = "matches" if best.matches else "is much closer to"
    scores = f"{best.score:.5f} at call {shot.call}, and {now.score:.5f} at call {subject.target.call}"
    return DiagnosisRecord(
        text=f"off-by-one: the golden {how} swap {shot.swap}. Use target_call {shot.call}.",
        facts={"Score": scores} if subject.goldens else {},
        pictures=(subject.exhibit(f"Swap {shot.swap}", "neighbour.png", subject.load(pictures[shot])),),
    )


def _neighbours(subject: Subject) -> list[Shot]:
    """The swap before the target's frame, the one after it and, if the target is mid-frame, its own."""
    own, found = subject.replay.target.swap, []
    with closing(reader_of(subject.trace, timeout=subject.own.request.timeout).landmarks()) as landmarks:
        for index, swap in enumerate(landmark for landmark in landmarks if landmark.is_swap):
            found.append(Shot(swap.number, index))
            if own is not None and index > own:
                break
    near = found[-1:] if own is None else found[max(own - 1, 0) :]
    return [shot for shot in near if shot.call != subject.target.call]


def _pictures(subject: Subject, shots: list[Shot]) -> dict[Shot, Path]:
    side = subject.own
    if len(shots) > 1 and side.replayer.TRAITS.many_shots:
        with suppress(StepError):  # past the target, the trace is not known to replay
            taken = side.pictures(shots)
            return {shot: taken[shot.call] for shot in shots if shot.call in taken}
    return {shot: picture for shot in shots if (picture := side.picture_if_any(shot))}
