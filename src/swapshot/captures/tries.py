"""The replays under RenderDoc that one pair gets."""

import shutil
from pathlib import Path

from msgspec.structs import asdict, replace

from swapshot.captures import wording
from swapshot.captures.search import Search
from swapshot.records.aim import Aim, Try
from swapshot.records.errors import StepError
from swapshot.records.files import read_json
from swapshot.records.outputs import Capture, CaptureRecord, MapRecord, ReplayRecord
from swapshot.records.specs import CaptureSpec
from swapshot.replayers.policy import ReplayError, failure_of, run
from swapshot.replayers.protocol import Attempt, Request
from swapshot.replayers.registry import replayer_named
from swapshot.replayers.replay import keep_picture, record_of, request_for

MOST_REPLAYS = 3
_NO_FRAME = 2**31 - 1


class Tries:
    def __init__(self, spec: CaptureSpec, mapped: MapRecord, frame: int) -> None:
        """`frame` is the one that the user named, or else the usual one for this backend."""
        self._spec, self._mapped, self._target, self._frame = spec, mapped, mapped.target, frame
        self._traits = replayer_named(spec.backend.replayer).TRAITS
        self._is_named = spec.capture_frame is not None or spec.backend.offset_is_named
        self._search = Search(spec, mapped.target, frame, by_number=self._is_named)
        is_gles = (mapped.trace.api, spec.backend.capture_api) == ("gles", "gl")
        self._pictures_apart = is_gles and self._traits.spoils_gles_captures
        self._pictured: Attempt | None = None  # the replay that took those pictures, if one was needed
        self._kept: Attempt | None = None
        self._doubt = ""  # about the one that is kept
        self._replays = 0
        self._tries: list[Try] = []  # those that were complete
        self._refusal = ""  # of a replay that was to run on

    def record(self) -> CaptureRecord:
        if self._traits.capture_obstacle and (obstacle := self._traits.capture_obstacle(self._request())):
            return self._unsupported(Attempt(), obstacle)
        self._search.picture = self._scored_picture()
        try:
            while self._goes_on(last := self._replay()):
                pass
        except ReplayError as error:
            return self._after_failure(error)
        if self._kept:
            return self._delivered(self._kept)
        if last.capture.state == "unsupported":
            return self._unsupported(last, last.capture.note)
        if not last.heard.queued or (self._is_named and last.heard.windows):
            raise StepError(failure_of(last, last.capture.note, wording.missing(last.capture)))
        refused = wording.refused(self._refusal)
        note = f"{refused} {wording.uncapturable(self._target, last.heard, self._asked)}".strip()
        return replace(self._unsupported(last, note), doubt=refused)

    def _replay(self) -> Attempt:
        self._replays += 1
        try:
            attempt = run(self._request())
        except ReplayError as error:
            ending = error.attempt.ending
            if self._run_on_call is None or self._kept or ending == "timed-out" or self._replays == MOST_REPLAYS:
                raise
            if ending != "died" or self._replays > 1:  # one crash may have nothing to do with running on
                self._refusal = error.attempt.output.problem
                self._search.fall_back()
            return self._replay()
        if attempt.capture.state == "captured":
            if self._kept and not self._kept.device:  # on a phone, the new one has taken its place
                Path(self._kept.capture.path).unlink()
            self._kept, self._doubt = attempt, self._doubt_about(attempt)
        return attempt

    def _doubt_about(self, attempt: Attempt) -> str:
        """Pixels cannot tell the frames of a still scene apart, and `validate_capture` has nothing else."""
        frame, ran_on = attempt.capture.frame or 0, self._run_on_call in attempt.output.pictures
        if self._is_named or not self._traits.stops_short:
            return ""
        if self._refusal:
            return wording.taken_by_number(frame, self._refusal)
        if not self._search.matches or self._search.is_certain(ran_on=ran_on):
            return ""
        return wording.looks_alike(frame) if ran_on else wording.not_run_on(frame)

    @property
    def _asked(self) -> list[Aim]:
        return [one.aim for one in self._tries]

    def _goes_on(self, attempt: Attempt) -> bool:
        search, heard = self._search, attempt.heard
        self._tries += [Try(search.tried[-1], heard, tuple(search.matches))] if attempt.commands else []
        if not heard.frames and (attempt.capture.state == "unsupported" or not (heard.presented and heard.windows)):
            return False
        if self._needs_own_pictures(attempt):
            self._pictured = run(replace(self._request("pictures"), capture_frame=_NO_FRAME, chooser=None))
            search.compare_with(self._pictured.output.pictures.get(self._target.swap_call or -1))
            self._tries[-1] = replace(self._tries[-1], matches=tuple(search.matches))
        if search.is_over or self._replays == MOST_REPLAYS:
            return False
        return search.try_again(heard, has_usual=bool(self._kept), is_last_try=self._replays + 1 == MOST_REPLAYS)

    def _needs_own_pictures(self, attempt: Attempt) -> bool:
        """The scored picture will not do if it is of another call, or if RenderDoc changes what is drawn."""
        if not self._pictures_apart or self._pictured or self._search.matches or self._target.call is None:
            return False
        is_first_mismatch = self._replays == 1 and attempt is self._kept
        return not self._search.picture or (is_first_mismatch and not (self._is_named or self._target.fbo_bound))

    def _request(self, purpose: str = "") -> Request:
        target = self._target
        calls = set() if self._pictures_apart and not purpose else {target.call, target.swap_call, self._run_on_call}
        request = request_for(self._spec, self._mapped, calls)
        return replace(
            request,
            folder=request.folder / (purpose or (f"try-{self._replays}" if self._replays > 1 else "")),
            capture_frame=self._frame,
            chooser=self._search,
            stop_call=target.stop_call if purpose or self._frame <= (target.swap or 0) else None,
        )

    @property
    def _run_on_call(self) -> int | None:
        """A picture after the target swap makes the replayer run through it. That call need not exist."""
        target = self._target
        if not self._traits.stops_short or self._refusal or target.swap is None or target.swap_call is None:
            return None
        if self._is_named and self._frame < target.swap:
            return None
        return target.swap_call + 1 if self._frame <= target.swap else _NO_FRAME

    def _scored_picture(self) -> Path | None:
        if self._pictures_apart and self._spec.replay_record and self._target.call == self._target.swap_call:
            actual = read_json(self._spec.replay_record, ReplayRecord).actual
            return Path(actual) if actual else None
        return None

    def _after_failure(self, error: ReplayError) -> CaptureRecord:
        attempt, failure = error.attempt, error.failure
        if self._kept:
            self._doubt = f"{self._doubt} {wording.search_failed(attempt.output.problem)}".strip()
            return self._delivered(self._kept)
        if attempt.under_renderdoc and attempt.ending == "finished" and not attempt.heard.presented:
            return self._unsupported(attempt, wording.cannot_start(attempt.output.problem, failure.finding.evidence))
        plain = " One replay without RenderDoc was complete." if self._spec.replay_record else ""
        raise StepError(replace(failure, cause=failure.cause + plain)) from error

    def _delivered(self, kept: Attempt) -> CaptureRecord:
        search, frame = self._search, kept.capture.frame or 0
        is_fallback = not self._is_named and not any(frame in one.matches for one in self._tries)
        if not (self._is_named or is_fallback or self._doubt):
            search.remember()
            story = wording.where_found(frame, self._target.swap or 0, self._replays)
        else:
            story = wording.no_match(frame, self._asked) if is_fallback and len(self._asked[-1].frames) > 1 else ""
        picture, at_swap = self._keep_pictures(kept)
        commands = (*(self._pictured.commands if self._pictured else ()), *kept.commands)
        return CaptureRecord(
            **asdict(record_of(replace(kept, commands=commands), self._mapped, picture)),
            capture=kept.capture,
            capture_frame=frame,
            swap_picture=at_swap,
            search=story,
            doubt=self._doubt,
            is_fallback=is_fallback and self._traits.stops_short,
            tries=tuple(self._tries),
        )

    def _keep_pictures(self, kept: Attempt) -> tuple[str, str]:
        """Those at the target and at its swap."""
        target, path = self._target, Path(self._spec.picture)
        if self._pictures_apart and not self._pictured:
            copy = shutil.copyfile(self._search.picture, path).as_posix() if self._search.picture else ""
            return copy, copy
        source = self._pictured or kept
        picture = keep_picture(source, target.call, path)
        if target.swap_call == target.call or target.swap_call not in source.output.pictures:
            return picture, picture if target.swap_call == target.call else ""
        return picture, keep_picture(source, target.swap_call, path.with_name("swap.png"))

    def _unsupported(self, attempt: Attempt, note: str) -> CaptureRecord:
        capture = Capture(state="unsupported", note=note)
        record = record_of(attempt, self._mapped, "")
        return CaptureRecord(**asdict(record), capture=capture, capture_frame=self._frame, tries=tuple(self._tries))
