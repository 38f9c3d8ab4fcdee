"""What to try dropping, the boldest first: frames, then draws, then single calls."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, suppress
from itertools import chain
from pathlib import Path
from typing import TypeVar

from swapshot.minimizing.best import Best
from swapshot.minimizing.cuts import Cut, Piece, Unit, read_cut
from swapshot.minimizing.faults import WrongPicture
from swapshot.records.errors import StepError
from swapshot.records.outputs import Target
from swapshot.traces.cutting import keep_frame
from swapshot.traces.index import reader_of

T = TypeVar("T")

_GLTRIM_OPTIONS = ((), ("-k",), ("-s", "0"))  # each keeps more
_SINGLY = 4  # so few are not worth halving


def drop_most(items: Sequence[T], try_dropping: Callable[[Sequence[T]], bool]) -> None:
    """Large parts first, since time may run out. Of equal ones the later goes first, as it may need the earlier."""
    parts = [(items, False)] if items else []
    while parts:
        smaller = []
        is_sibling_gone = False
        for part, is_second_half in parts:
            # If its other half has just gone, dropping this one would be what has failed already.
            is_sibling_gone = not (is_second_half and is_sibling_gone) and try_dropping(part)
            if is_sibling_gone or len(part) == 1:
                continue
            if 2 < len(part) <= _SINGLY:
                smaller += [(part[index : index + 1], False) for index in reversed(range(len(part)))]
            else:
                smaller += [(part[len(part) // 2 :], False), (part[: len(part) // 2], True)]
        parts = smaller


class Reduction:
    def __init__(self, best: Best, target: Target, is_gles: bool, first_bad_call: int | None) -> None:
        self._best, self._whole, self._is_gles = best, best.cut, is_gles
        self._target, self._first_bad_call = target, first_bad_call
        self._may_renumber = not any(player and player.names_calls for player in (best.own, best.reference))

    def resume(self, earlier: Path) -> None:
        """Go on from the reproducer of an earlier search, if it still fails."""
        if self._may_renumber and (cut := self._read(earlier, lambda last, _swap: last)):
            self._holding_either(lambda: self._best.try_without((), cut))

    def stages(self) -> Iterator[str]:
        """Each name comes before its stage."""
        best = self._best
        yield "trimming frames"
        if not (self._may_renumber and best.cut is self._whole and self._gltrim()):
            self._drop(best.cut.inner_frames())
        yield "dropping draws"
        self._try([piece for piece in best.cut.pieces if piece.is_query and not piece.is_kept])
        self._keep_the_suspect()
        self._holding_either(self._drop_draws)
        yield "dropping calls"
        self._drop_leftovers()
        self._drop(best.cut.units())
        self._drop([(vertex,) for unit in best.cut.units() for vertex in unit[1:-1]])

    def _gltrim(self) -> bool:
        best, swap, swap_call = self._best, self._target.swap, self._target.swap_call
        if not swap or swap_call is None:
            return False
        # It keeps the frame whole, so a call's distance from the swap stays.
        distance = swap_call - self._whole.pieces[-1].origin
        for options in _GLTRIM_OPTIONS:
            path = best.new_path()
            is_made = keep_frame(self._whole.source, swap, options, path, best.seconds_left())
            cut = self._read(path, lambda _last, swap: swap - distance) if is_made else None
            is_kept = cut and cut.pieces[-1].name == self._whole.pieces[-1].name and best.try_without((), cut)
            path.unlink(missing_ok=True)
            if is_kept:
                return True
        return False

    def _read(self, trace: Path, target_of: Callable[[int, int], int]) -> Cut | None:
        """`target_of` is given the numbers of the last call and of the last swap."""
        with suppress(StepError):
            with closing(reader_of(trace, timeout=self._best.seconds_left()).calls()) as calls:
                names = {call.number: call.name for call in calls}
            last_swap = max((number for number, name in names.items() if Piece(name, number).is_swap), default=-1)
            if (target := target_of(max(names, default=-1), last_swap)) in names:
                return read_cut(trace, target, self._is_gles, self._best.seconds_left())
        return None

    def _keep_the_suspect(self) -> None:
        """The first bad draw of the diagnosis, or the draw that crashed. Often no other is needed."""
        cut, number = self._best.cut, self._first_bad_call
        if number is not None and cut.source != self._whole.source:  # it was renumbered
            number += cut.pieces[-1].origin - self._whole.pieces[-1].origin
        if number is not None and any(piece.origin == number for piece in cut.pieces):
            self._try([piece for unit in self._draws() if unit[-1].origin != number for piece in unit])

    def _drop_draws(self) -> bool:
        self._drop(self._draws())
        return self._best.cut.draws <= 1

    def _drop_leftovers(self) -> None:
        """What served only the draws that are gone."""
        units = self._best.cut.units()
        last_draw = max((index for index, unit in enumerate(units) if unit[-1].is_draw), default=len(units))
        self._try(list(chain.from_iterable(units[last_draw + 1 :])))

    def _holding_either(self, attempt: Callable[[], bool]) -> None:
        """If that does not succeed, try it with the other backend's pixels held. That stays so only if it helped."""
        fault = self._best.fault
        if attempt() or not isinstance(fault, WrongPicture):
            return
        before, fault.held = self._best.cut, 1 - fault.held
        try:
            attempt()
        finally:
            fault.held = 1 - fault.held if self._best.cut is before else fault.held

    def _draws(self) -> list[Unit]:
        return [unit for unit in self._best.cut.units() if unit[-1].is_draw]

    def _drop(self, units: list[Unit]) -> None:
        drop_most(units, lambda part: self._try(list(chain.from_iterable(part))))

    def _try(self, pieces: list[Piece]) -> bool:
        return bool(pieces) and self._best.try_without(set(pieces))
