"""Replays of cut traces on one backend."""

import shutil
from itertools import count
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from swapshot.minimizing.cuts import Cut
from swapshot.records.errors import Failure, StepError
from swapshot.records.files import sha256_of
from swapshot.replayers.policy import ReplayError, run
from swapshot.replayers.protocol import Attempt, Request, Shot
from swapshot.replayers.registry import replayer_named
from swapshot.triage.lines import lines_with
from swapshot.triage.signature import without_variable_parts

_COMPLAINTS = (b"warning", b"error", b"fail")
_MOST_COMPLAINTS = 1000
_SLOWEST_FACTOR, _SLOWEST_SECONDS = 10, 20  # a cut that takes that much longer than the first one hangs


class Played(NamedTuple):
    request: Request
    attempt: Attempt
    failure: Failure | None
    complaints: frozenset[str]  # the warnings and errors in its log, without their numbers

    @property
    def picture(self) -> Path | None:
        return next(iter(self.attempt.output.pictures.values()), None)


class Player:
    def __init__(self, request: Request) -> None:
        """`request` is for the whole trace. Each replay gets a folder below its own."""
        self._request = request
        self._numbers = count(1)
        self.replays = 0
        self.builds: dict[str, str] = {}
        self._first: Played | None = None
        renumbering = replayer_named(request.backend.replayer).TRAITS.renumbering
        self._renumber = renumbering(request) if renumbering else None

    @property
    def names_calls(self) -> bool:
        """Whether its options do, so that it can replay only cuts in which each call's origin is known."""
        return bool(self._renumber)

    def play(self, cut: Cut, seconds: float) -> Played:
        """A failure that says nothing about the trace, such as a lost phone, is raised."""
        self.replays += 1
        request = self._request_for(cut, min(seconds, self._patience()))
        attempt, failure = Attempt(), None
        try:
            attempt = run(request)
        except StepError as error:
            if error.failure.is_lost:
                raise
            attempt, failure = error.attempt if isinstance(error, ReplayError) else attempt, error.failure
        self.builds |= attempt.builds
        return Played(request, attempt, failure, _complaints_in(request.log))

    def start_from(self, played: Played) -> None:
        self._first = played

    def complains_anew(self, played: Played) -> bool:
        """A cut that breaks GL's rules may fail for that reason alone."""
        return bool(self._first and played.complaints - self._first.complaints)

    def tidy(self, kept: Played | None) -> None:
        for folder in self._request.folder.glob("*/"):
            if not kept or folder != kept.request.folder:
                shutil.rmtree(folder)

    def _patience(self) -> float:
        if not self._first or self._first.attempt.ending == "timed-out":
            return self._request.timeout
        return min(self._request.timeout, _SLOWEST_FACTOR * self._first.attempt.seconds + _SLOWEST_SECONDS)

    def _request_for(self, cut: Cut, timeout: float) -> Request:
        whole, last = self._request, len(cut.pieces) - 1
        if self._renumber:
            whole = self._renumber([piece.origin for piece in cut.pieces])
        folder = whole.folder / str(next(self._numbers))
        return replace(
            whole,
            trace=cut.path,
            facts=replace(whole.facts, sha256=sha256_of(cut.path), size=cut.path.stat().st_size),
            shots=(Shot(last, cut.swaps - 1 if cut.pieces[-1].is_swap else None),) if whole.shots else (),
            folder=folder,
            log=folder / "replay.log",
            timeout=timeout,
        )


def _complaints_in(log: Path) -> frozenset[str]:
    if not log.is_file():
        return frozenset()
    found: set[str] = set()
    with log.open("rb") as stream:
        for line in lines_with(stream, _COMPLAINTS, ()):
            if not line.whole.startswith("$ ") and len(found) < _MOST_COMPLAINTS:
                found.add(without_variable_parts(line.message))
    return frozenset(found)
