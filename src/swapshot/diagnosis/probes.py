"""Snapshots of the same writes on two backends, and where each pair differs."""

from pathlib import Path

from swapshot.diagnosis.noise import Mask, beyond_noise, everywhere, tolerance_between, within
from swapshot.diagnosis.side import Side
from swapshot.diagnosis.subject import Subject
from swapshot.diagnosis.timeline import Write
from swapshot.replayers.protocol import Shot

_MOST_SHOTS = 128
_ROUND_BYTES = 650 * 10**6  # what both backends may write in one round, if no picture compresses
_KEPT_BYTES = 100 * 10**6  # of earlier rounds


class Probes:
    def __init__(self, subject: Subject, reference: Side, reference_picture: Path) -> None:
        self._subject = subject
        self.sides = subject.own, reference
        self._target = target = subject.timeline[-1]
        theirs = subject.load(reference_picture)
        self.tolerance = tolerance_between(subject.actual, theirs, subject.criteria)
        # None: the write was probed, but its result cannot be seen.
        self.masks: dict[Write, Mask | None] = {
            target: beyond_noise(subject.actual, theirs, subject.criteria, self.tolerance)
        }
        self.skipped_by: dict[Write, Side] = {}  # the one backend that has no snapshot of it
        self.guessed: set[Write] = set()  # skipped, and taken to differ until the write before it is seen
        self._snapshots = {(subject.own, target): Path(subject.replay.actual), (reference, target): reference_picture}
        self.rounds = self.count = 0
        self.at_once = 1
        if all(side.replayer.TRAITS.many_shots for side in self.sides):
            self.at_once = max(2, min(_MOST_SHOTS, _ROUND_BYTES // (2 * subject.actual.nbytes)))
        self.disturbed = False  # the fault went away when many snapshots were taken

    def take(self, writes: list[Write]) -> None:
        """One replay on each backend."""
        self.rounds, self.count = self.rounds + 1, self.count + len(writes)
        own, theirs = taken = [self._replay(side, writes) for side in self.sides]
        if self.at_once > 1 and not self._shows_the_fault(own[self._target.call], theirs[self._target.call]):
            self.at_once, self.disturbed = 1, True
            return
        for side, pictures in zip(self.sides, taken, strict=True):
            self._snapshots |= {(side, write): pictures[write.shot] for write in writes if write.shot in pictures}
        for write in writes:
            if (write.shot in own) != (write.shot in theirs):
                self.skipped_by[write] = self.sides[write.shot in own]
        for write in sorted({*writes, *self.guessed} - {self._target}, key=lambda write: write.call):
            self.masks[write] = self._compare(write)

    def picture(self, side: Side, write: Write) -> Path | None:
        """The surface after a write. A backend that skipped it still shows what was there before."""
        shown: Write | None = write
        while shown and self.skipped_by.get(shown) is side:
            shown = shown.previous
        return self._snapshots.get((side, shown)) if shown and shown.visible else None

    def tidy(self, needed: list[Write]) -> None:
        """Delete the oldest snapshots that take more than their share of the disk."""
        keep = {self.picture(side, write) for side in self.sides for write in (self._target, *needed)}
        used = 0
        for key, path in reversed(list(self._snapshots.items())):
            used += path.stat().st_size
            if used > _KEPT_BYTES and path not in keep:
                self._snapshots.pop(key).unlink()

    def _replay(self, side: Side, writes: list[Write]) -> dict[int, Path]:
        shots = [Shot(write.shot) for write in writes if write is not self._target]
        if self.at_once > 1:
            return side.pictures([*shots, self._subject.target])  # the one call that is known to give a picture
        return {shot.call: picture for shot in shots if (picture := side.picture_if_any(shot))}

    def _shows_the_fault(self, own: Path, theirs: Path) -> bool:
        """A snapshot makes the driver finish its work, which can hide a missing barrier."""
        subject, fault = self._subject, self.masks[self._target]
        assert fault is not None
        now = beyond_noise(subject.load(own), subject.load(theirs), subject.criteria, self.tolerance)
        return bool(within(now, fault).any())

    def _compare(self, write: Write) -> Mask | None:
        self.guessed.discard(write)
        own, theirs = (self.picture(side, write) for side in self.sides)
        if own and theirs:
            return beyond_noise(self._subject.load(own), self._subject.load(theirs), tolerance=self.tolerance)
        if write not in self.skipped_by:
            return None
        if write.visible and write.previous:
            self.guessed.add(write)
        return everywhere()
