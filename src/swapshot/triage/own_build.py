"""The build under test. A log does not say which libraries belong to it, but the backend's settings do."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Literal, NamedTuple

from swapshot.host.symbols import function_and_line
from swapshot.triage.frames import Frame, function_name

_MOST_LOOKUPS = 12


class OwnBuild(NamedTuple):
    places: tuple[str, ...] = ()  # the real paths of its folders and files
    role: Literal["driver", "layer"] = "layer"

    def holds(self, library: str) -> bool:
        path = Path(os.path.realpath(library)) if "/" in library else None
        return bool(path and not {str(path), str(path.parent)}.isdisjoint(self.places))

    def with_symbols(self, stack: Sequence[Frame]) -> list[Frame]:
        """A replayer names only the functions that a library exports."""
        return [
            _looked_up(frame) if index < _MOST_LOOKUPS and not frame.source and self.holds(frame.module) else frame
            for index, frame in enumerate(stack)
        ]


def _looked_up(frame: Frame) -> Frame:
    function, source = function_and_line(Path(frame.module), frame.offset) if frame.offset else ("", "")
    return frame._replace(function=frame.function or function_name(function), source=source)
