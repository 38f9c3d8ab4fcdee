"""A trace that ends with its target, and what the search knows of each call."""

import re
import sys
from collections.abc import Container, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from swapshot.diagnosis.timeline import is_draw, timeline_of
from swapshot.traces.apitrace import SWAPS
from swapshot.traces.cutting import keep_calls
from swapshot.traces.index import reader_of
from swapshot.traces.reader import Call

_QUERY = re.compile(
    r"gl(Get(?!\w*(Location|Index|Indices))|Is[A-Z]|Check|Flush$|Finish$|Debug|ObjectLabel|P(ush|op)DebugGroup)"
    r"|(egl|glX|wgl)(Query|GetProcAddress|GetError|GetCurrent|GetConfigAttrib|GetFBConfigAttrib|SwapInterval)"
).match
_WINDOW_SYSTEM = re.compile("egl|glX|wgl|CGL").match
_FEW_WINDOW_CALLS = 20


@dataclass(slots=True, eq=False)
class Piece:
    """One call, which stays the same object from cut to cut."""

    name: str
    origin: int  # its number in the trace that it was read from
    is_kept: bool = False  # whatever the search finds

    @property
    def is_swap(self) -> bool:
        return self.name in SWAPS

    @property
    def is_draw(self) -> bool:
        return bool(is_draw(self.name))

    @property
    def is_query(self) -> bool:
        return bool(_QUERY(self.name))


Unit = tuple[Piece, ...]  # calls that go or stay together


@dataclass(frozen=True)
class Cut:
    path: Path
    pieces: list[Piece]  # in the order of their replay
    numbers: Sequence[int]  # of each in `path`, which may hold more
    source: Path  # the trace that the pieces were read from

    @property
    def draws(self) -> int:
        return sum(piece.is_draw for piece in self.pieces)

    @property
    def swaps(self) -> int:
        return sum(piece.is_swap for piece in self.pieces)

    def without(self, dropped: Container[Piece], path: Path, timeout: float) -> "Cut | None":
        kept = [
            (piece, number) for piece, number in zip(self.pieces, self.numbers, strict=True) if piece not in dropped
        ]
        if not keep_calls(self.path, (number for _, number in kept), path, timeout):
            return None
        return Cut(path, [piece for piece, _ in kept], range(len(kept)), self.source)

    def units(self) -> list[Unit]:
        """All that may be dropped. What stands between glBegin and glEnd goes with them."""
        units: list[list[Piece]] = []
        is_open = False
        for piece in (piece for piece in self.pieces if not piece.is_kept):
            if is_open:
                units[-1].append(piece)
            else:
                units.append([piece])
            is_open = piece.name == "glBegin" or (is_open and piece.name != "glEnd")
        return list(map(tuple, units))

    def inner_frames(self) -> list[Unit]:
        """Those between the first and the target's."""
        frames: list[list[Piece]] = [[]]
        for piece in self.pieces[:-1]:
            frames[-1] += [] if piece.is_kept else [piece]
            frames += [[]] if piece.is_swap else []
        return [tuple(frame) for frame in frames[1:-1] if frame]


def read_cut(trace: Path, target: int | None, is_gles: bool, timeout: float) -> Cut:
    """Up to the target, or with none to the end. Only `without` gives a file that ends there."""
    pieces: list[Piece] = []
    clears_colour: set[int] = set()

    def noted(calls: Iterator[Call]) -> Iterator[Call]:
        for call in calls:
            pieces.append(Piece(sys.intern(call.name), call.number))
            if call.name.startswith("glClear") and "GL_COLOR" in call.text:
                clears_colour.add(call.number)
            yield call

    with closing(reader_of(trace, timeout=timeout).calls(0, target)) as calls:
        writes = timeline_of(noted(calls), -1 if target is None else target, is_gles)
    # Without its last clear, most of the picture would be undefined.
    clear = writes[-1] if writes else None
    while clear and clear.call not in clears_colour:
        clear = clear.previous
    for piece in _set_up(pieces):
        piece.is_kept = True
    for piece in pieces:
        piece.is_kept |= piece is pieces[-1] or bool(clear and piece.origin == clear.call)
    return Cut(trace, pieces, [piece.origin for piece in pieces], trace)


def _set_up(pieces: list[Piece]) -> list[Piece]:
    """Calls that are not worth a probe. On some drivers the window gets its size only with the first swap."""
    window = [piece for piece in pieces if _WINDOW_SYSTEM(piece.name) and not piece.is_swap and not piece.is_query]
    first_swap = [piece for piece in pieces if piece.is_swap][:1]
    return first_swap + (window if len(window) <= _FEW_WINDOW_CALLS else [])
