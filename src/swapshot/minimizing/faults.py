"""Whether a cut trace still fails in the same way. A looser test would let the search slide to another fault."""

from collections.abc import Callable
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from swapshot.diagnosis.noise import SLIGHT, WrongPixels, clustered, difference
from swapshot.images.files import Pixels, load_rgb
from swapshot.minimizing.player import Played
from swapshot.records.errors import Failure
from swapshot.triage.signature import is_same_failure

_LEAST_PIXELS = 10

# Each is a replay of the cut, made only if it is asked for: most cuts are turned down after one.
# None means that it cannot serve as a proof, whatever it shows.
Replay = Callable[[], Played | None]


class Proof(NamedTuple):
    actual: Played
    reference: Played | None


class Fault(Protocol):
    def proof(self, actual: Replay, reference: Replay | None) -> Proof | None: ...


class SameFailure:
    """The replay fails as it did, and the reference gets through the same calls."""

    def __init__(self, failure: Failure) -> None:
        self._finding = failure.finding

    def proof(self, actual: Replay, reference: Replay | None) -> Proof | None:
        own = actual()
        if not own or not own.failure or not is_same_failure(own.failure.finding, self._finding):
            return None
        if own.failure.finding.offset != self._finding.offset:  # one function can crash in many ways
            return None
        theirs = reference() if reference else None
        return Proof(own, theirs) if not reference or (theirs and not theirs.failure) else None


class WrongPicture:
    """Some of the wrong pixels look as they did on one backend, and the two backends still differ there."""

    def __init__(self, actual: Pixels, reference: Pixels, wrong: WrongPixels, max_pixels: int) -> None:
        self._before, self._wrong, self._limit = (actual, reference), wrong, max_pixels
        self._count = int(self._wrong.mask.sum())
        # Where a draw is missing, those pixels show what lay behind it. To drop that too, the reference must be held.
        self.held = 0

    def proof(self, actual: Replay, reference: Replay | None) -> Proof | None:
        assert reference
        replays, other = (actual, reference), 1 - self.held
        held = replays[self.held]()
        if (picture := self._picture_of(held)) is None:
            return None
        unchanged = self._wrong.mask & (difference(picture, self._before[self.held]) <= SLIGHT)
        if not self._are_enough(unchanged):
            return None
        second = replays[other]()
        if (other_picture := self._picture_of(second)) is None:
            return None
        if not self._are_enough(unchanged & (difference(picture, other_picture) > self._wrong.tolerance)):
            return None
        assert held
        assert second
        return Proof(second, held) if self.held else Proof(held, second)

    def _are_enough(self, pixels: NDArray[np.bool_]) -> bool:
        counted = clustered(pixels) if self._wrong.is_clustered else pixels
        return int(counted.sum()) >= min(_LEAST_PIXELS, (self._count + 1) // 2)

    def _picture_of(self, played: Played | None) -> "Pixels | None":
        if not played or played.failure or not played.picture:
            return None
        picture = load_rgb(played.picture, self._limit)
        return picture if picture.shape == self._before[0].shape else None
