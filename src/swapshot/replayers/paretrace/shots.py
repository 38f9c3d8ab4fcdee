"""How paretrace is asked for pictures, and where it leaves them.

It selects a swap by its frame number and any other call by its call number, but names every file by a call number.
A picture is therefore found only if paretrace and swapshot agree on which call ends that frame.
"""

import re
import shutil
from bisect import bisect_left
from contextlib import closing
from functools import cache
from pathlib import Path
from typing import NamedTuple

from swapshot.records.errors import Kind, step_error
from swapshot.replayers import png
from swapshot.replayers.protocol import Request
from swapshot.traces.patrace import PatraceReader

PREFIX = "snap_"

_FILE = re.compile(rf"{PREFIX}(?P<call>\d{{10}})_(?:c(?P<colour>\d+)|depth)\.png")
_AFTER_ALL_COLOURS = 2**16


class Snapshot(NamedTuple):
    call: int
    frame: int | None  # None after the last swap
    is_swap: bool

    @property
    def selector(self) -> str:
        # A bare number also fires at the frame of that number, which only leaves a file that nobody asks for.
        return f"{self.frame}/frame" if self.is_swap else str(self.call)

    @property
    def file_number(self) -> int:
        """A frame is read just before its swap."""
        return self.call - 1 if self.is_swap else self.call


def snapshots_of(request: Request) -> list[Snapshot]:
    if all(shot.swap is not None for shot in request.shots):
        return [Snapshot(shot.call, shot.swap, is_swap=True) for shot in request.shots]
    _require_context(request.trace, request.shots[0].call)
    swaps = _swaps_through(request.trace, request.facts.sha256, request.shots[-1].call)
    frames = {shot.call: bisect_left(swaps, shot.call) for shot in request.shots}
    return [
        Snapshot(call, frame, swaps[frame] == call) if frame < len(swaps) else Snapshot(call, None, is_swap=False)
        for call, frame in frames.items()
    ]


def pictures_in(folder: Path, snapshots: list[Snapshot]) -> dict[int, Path]:
    """By call, the first colour attachment or, if there is none, the depth."""
    names = [name for path in folder.iterdir() if (name := _FILE.fullmatch(path.name))]
    names.sort(key=lambda name: int(name["colour"] or _AFTER_ALL_COLOURS), reverse=True)
    first = {int(name["call"]): folder / name[0] for name in names}
    pictures: dict[int, Path] = {}
    for snapshot in snapshots:
        path = first.get(snapshot.file_number)
        if path and png.is_whole(path):
            if pictures.get(snapshot.call - 1) == path:  # the caller may move each of the two
                path = shutil.copyfile(path, path.with_stem(f"{path.stem}-swap"))
            pictures[snapshot.call] = path
    return pictures


def _require_context(trace: Path, call: int) -> None:
    """Without one, a snapshot crashes paretrace."""
    with closing(PatraceReader(trace, trace.name).calls(last=call)) as calls:
        if not any(one.name == "eglMakeCurrent" for one in calls):
            cause = f"No picture at call {call}: it comes before the trace's first eglMakeCurrent."
            raise step_error(
                cause, kind=Kind.NO_PICTURE, blame="config", remedy="Choose a draw or a swap as the target."
            )


@cache
def _swaps_through(trace: Path, _sha256: str, call: int) -> list[int]:
    """The call of each swap, up to the one that ends the frame of `call`."""
    swaps = []
    with closing(PatraceReader(trace, trace.name).landmarks()) as landmarks:
        for landmark in landmarks:
            if landmark.is_swap:
                swaps.append(landmark.number)
                if landmark.number >= call:
                    break
    return swaps
