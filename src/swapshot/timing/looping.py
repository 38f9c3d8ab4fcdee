"""One backend's replays of a trace whose last frame is looped."""

import shutil
from itertools import count
from pathlib import Path

from msgspec.structs import replace

from swapshot.records.errors import StepError, step_error
from swapshot.replayers.policy import run
from swapshot.replayers.protocol import Attempt, Loop, Request

_CHECKED_LOOPS = 3


def not_timed(cause: str) -> StepError:
    return step_error(cause, kind="not-timed", blame="config", remedy="")


class LoopedFrame:
    def __init__(self, request: Request, frames: int) -> None:
        """The trace has so many `frames`, and `request` takes the picture at the target."""
        self.name, self._request, self._frames = request.backend.name, request, frames
        self.renderer = ""
        self.builds: dict[str, str] = {}
        self._numbers = count()

    def looped_picture(self) -> Path:
        """Looping restores no state, so a frame may draw something else the next time. This fills the caches too."""
        attempt = self._run(replace(self._request, loop=Loop(_CHECKED_LOOPS)))
        self.renderer = attempt.renderer
        return attempt.output.pictures[self._request.shots[0].call]

    def timed(self, loops: int, clocks_frames: bool = False) -> Attempt:
        attempt = self._run(replace(self._request, shots=(), loop=Loop(loops, clocks_frames)))
        shutil.rmtree(self._folder)
        return attempt

    def _run(self, request: Request) -> Attempt:
        assert request.loop
        self._folder = request.folder / str(next(self._numbers))
        try:
            attempt = run(replace(request, folder=self._folder, log=self._folder / "replay.log"))
        except StepError as error:
            raise not_timed(f"The loop failed on {self.name}: {error}") from error
        if attempt.output.frames != self._frames + request.loop.times:
            raise not_timed(f"{self.name}'s replayer did not loop the frame.")
        if any(self.builds.get(key, content) != content for key, content in attempt.builds.items()):
            raise not_timed(f"The build of {self.name} changed during the run.")
        self.builds |= attempt.builds
        return attempt
