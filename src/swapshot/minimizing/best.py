"""The smallest cut that is proved so far, and the probe that may replace it."""

import math
import time
from collections.abc import Callable, Container
from functools import partial
from itertools import count
from pathlib import Path

from swapshot.minimizing.cuts import Cut, Piece
from swapshot.minimizing.faults import Fault, Proof
from swapshot.minimizing.player import Played, Player


class OutOfTimeError(Exception):
    pass


class Best:
    cut: Cut
    proof: Proof

    def __init__(self, fault: Fault, own: Player, reference: Player | None, scratch: Path) -> None:
        self.fault, self.own, self.reference = fault, own, reference
        self.deadline = math.inf
        self.on_probe: Callable[[bool], None] = lambda _is_better: None
        self._paths = (scratch / f"{number}.trace" for number in count())

    @property
    def replays(self) -> int:
        return self.own.replays + (self.reference.replays if self.reference else 0)

    def new_path(self) -> Path:
        return next(self._paths)

    def seconds_left(self) -> float:
        if (left := self.deadline - time.monotonic()) <= 0:
            raise OutOfTimeError
        return min(left, 10**6)

    def start(self, whole: Cut) -> bool:
        """With all calls up to the target. What these replays complain of, later ones may too."""
        cut = whole.without((), self.new_path(), self.seconds_left())
        if not cut or not (proof := self.prove(cut)):
            return False
        self.cut, self.proof = cut, proof
        for player, played in zip((self.own, self.reference), proof, strict=True):
            if player and played:
                player.start_from(played)
        return True

    def try_without(self, dropped: Container[Piece], base: Cut | None = None) -> bool:
        """Drop these calls from the best cut, or from another, and keep the result if it still fails."""
        path = self.new_path()
        cut = (base or self.cut).without(dropped, path, self.seconds_left())
        proof = cut and len(cut.pieces) < len(self.cut.pieces) and self.prove(cut)
        if cut and proof:
            path, self.cut, self.proof = self.cut.path, cut, proof
        path.unlink(missing_ok=True)
        for player, played in zip((self.own, self.reference), self.proof, strict=True):
            if player:
                player.tidy(played)
        self.on_probe(bool(proof))
        return bool(proof)

    def prove(self, cut: Cut) -> Proof | None:
        own, reference = partial(self._play, self.own, cut), self.reference
        return self.fault.proof(own, partial(self._play, reference, cut) if reference else None)

    def _play(self, player: Player, cut: Cut) -> Played | None:
        played = player.play(cut, self.seconds_left())
        if played.attempt.ending == "timed-out":
            self.seconds_left()  # a replay that the deadline ended is no hang
        return None if player.complains_anew(played) else played
