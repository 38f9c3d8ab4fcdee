"""The `minimize` step: cut a failing pair's trace down, for as long as there is time."""

import shutil
import time
from pathlib import Path

from msgspec.structs import replace

from swapshot.diagnosis.noise import difference, wrong_pixels
from swapshot.diagnosis.side import as_reference
from swapshot.escapes import printable
from swapshot.host.display import shared_display
from swapshot.host.terminal import say
from swapshot.images.files import load_rgb
from swapshot.images.score import score_replay
from swapshot.minimizing.best import Best, OutOfTimeError
from swapshot.minimizing.cuts import read_cut
from swapshot.minimizing.faults import SameFailure, WrongPicture
from swapshot.minimizing.folder import REPORT, TRACE, write_folder
from swapshot.minimizing.player import Player
from swapshot.minimizing.search import Reduction
from swapshot.records import layout
from swapshot.records.errors import StepError, step_error
from swapshot.records.files import read_json, replacing
from swapshot.records.inquiries import MinimizeSpec, ReproRecord
from swapshot.records.outputs import MapRecord, ReplayRecord
from swapshot.replayers.policy import run
from swapshot.replayers.protocol import Request
from swapshot.replayers.replay import request_for

_SECONDS_BETWEEN_NEWS = 5
_FLAKY = "A final replay did not fail, so the fault may be flaky."
_SEE_DIAGNOSIS = "`swapshot diagnose` tells whether the pair is flaky or its golden is stale."


def minimize(spec: MinimizeSpec) -> ReproRecord:
    deadline, scratch = time.monotonic() + 60 * spec.minutes, spec.folder / "minimize.scratch"
    if spec.obstacle:
        raise _no_reproducer(spec.obstacle, "")
    scratch.mkdir()
    try:
        with shared_display():
            record = _Minimizer(spec, scratch).search(deadline)
        with replacing(spec.folder / f"{layout.REPRO}.zip") as archive:  # trackers take few kinds of file
            shutil.make_archive(str(archive.with_suffix("")), "zip", spec.folder, layout.REPRO)
    finally:
        shutil.rmtree(scratch, ignore_errors=True)
    return record


def _no_reproducer(cause: str, remedy: str) -> StepError:
    return step_error(cause, kind="no-reproducer", blame="config", remedy=remedy)


class _Minimizer:
    def __init__(self, spec: MinimizeSpec, scratch: Path) -> None:
        self._spec, self._scratch, self._folder = spec, scratch, spec.folder / layout.REPRO
        self._mapped = read_json(spec.replay.map_record if spec.failure else spec.replay.record, MapRecord)
        request = request_for(spec.replay, self._mapped, {self._mapped.target.call})
        self._request = replace(request, folder=scratch / "own", log=scratch / "replay.log")
        self._is_gles = request.facts.api == "gles"
        self._best = self._start_with_a_failure() if spec.failure else self._start_with_a_picture()
        self._calls_before = len(self._best.cut.pieces)
        self._stage, self._told, self._is_saved = "", time.monotonic(), False

    def search(self, deadline: float) -> ReproRecord:
        best, spec, earlier = self._best, self._spec, None
        if not spec.afresh and (self._folder / TRACE).is_file():
            earlier = shutil.copyfile(self._folder / TRACE, best.new_path())
        else:
            self._save("The search was stopped.")
        reduction = Reduction(best, self._mapped.target, self._is_gles, spec.first_bad_call)
        if earlier:  # whatever the time, or a larger trace would take its place
            reduction.resume(earlier)
        best.deadline, best.on_probe = deadline, self._after_probe
        is_complete, doubt = True, ""
        try:
            for stage in reduction.stages():
                self._stage = stage
                self._tell()
            doubt = "" if best.prove(best.cut) else _FLAKY
        except OutOfTimeError:
            is_complete = False
        self._save(doubt if is_complete else "The search ran out of time, so the trace may shrink further.")
        return ReproRecord(
            asked_reference=spec.asked_reference,
            builds=best.own.builds,
            reference_builds=best.reference.builds if best.reference else {},
            trace=(self._folder / TRACE).as_posix(),
            report=(self._folder / REPORT).as_posix(),
            calls_before=self._calls_before,
            calls=len(best.cut.pieces),
            draws=best.cut.draws,
            replays=best.replays,
            is_complete=is_complete,
            doubt=doubt,
        )

    def _reference(self) -> Request | None:
        return as_reference(self._request, self._spec.reference) if self._spec.reference else None

    def _start_with_a_picture(self) -> Best:
        reference, call = self._reference(), self._mapped.target.call
        assert reference
        assert call is not None
        name = reference.backend.name
        try:
            picture = run(replace(reference, folder=self._scratch / "whole")).output.pictures[call]
        except StepError as error:
            raise StepError(replace(error.failure, cause=f"{name} cannot replay the case: {error}")) from error
        fault = self._wrong_picture(name, picture)
        best = Best(fault, Player(self._request), Player(reference), self._scratch)
        if not best.start(read_cut(self._request.trace, call, self._is_gles, self._request.timeout)):
            raise _no_reproducer("The wrong picture could not be reproduced.", _SEE_DIAGNOSIS)
        return best

    def _wrong_picture(self, name: str, references_picture: Path) -> WrongPicture:
        spec, replay = self._spec, read_json(self._spec.replay.record, ReplayRecord)
        assert spec.reference
        actual, theirs = (
            load_rgb(Path(path), spec.limits.image_pixels) for path in (replay.actual, references_picture)
        )
        if actual.shape != theirs.shape:
            raise _no_reproducer(f"{name}'s picture has another size.", "Set the case's `width` and `height`.")
        wrong = wrong_pixels(actual, theirs, spec.score.criteria)
        if not wrong.mask.any():
            raise _no_reproducer(f"{name} draws the same picture, so there is nothing to reproduce.", _SEE_DIAGNOSIS)
        as_theirs = replace(replay, actual=str(references_picture))
        scores = [score_replay(row, as_theirs, draw_diff=False) for row in (spec.score, spec.reference.score) if row]
        if all(score.image == "mismatch" for score in scores):  # the search must not follow the reference's own fault
            golden = load_rgb(Path(scores[0].golden), spec.limits.image_pixels) if scores[0].golden else actual
            is_right = golden.shape == theirs.shape and difference(theirs, golden) <= wrong.tolerance
            wrong = wrong._replace(mask=wrong.mask & is_right)
        if not wrong.mask.any():
            raise _no_reproducer(f"{name} draws these pixels wrongly too.", "Give another --reference.")
        return WrongPicture(actual, theirs, wrong, spec.limits.image_pixels)

    def _start_with_a_failure(self) -> Best:
        """The trace may end at the call that crashed. A reference that fails too cannot vouch for any cut."""
        assert self._spec.failure
        fault, finding, reference = SameFailure(self._spec.failure), self._spec.failure.finding, self._reference()
        crashed, own = finding.facts.get("call"), Player(self._request)
        references = [*([Player(reference)] if reference else []), *([None] if finding.module else [])]
        for last in dict.fromkeys([*([int(crashed)] if crashed else []), self._mapped.target.call]):
            whole = read_cut(self._request.trace, last, self._is_gles, self._request.timeout)
            for best in (Best(fault, own, other, self._scratch) for other in references):
                if best.start(whole):
                    return best
        remedy = "A failure with no stack needs a --reference that replays the case."
        raise _no_reproducer("The failure could not be reproduced, or the reference fails too.", remedy)

    def _after_probe(self, is_better: bool) -> None:
        self._is_saved &= not is_better
        if time.monotonic() - self._told >= _SECONDS_BETWEEN_NEWS:
            if not self._is_saved:  # the step may be killed at any time
                self._save("The search was stopped.")
            self._tell()

    def _tell(self) -> None:
        cut, pair = self._best.cut, self._spec.replay
        sizes = f"calls {len(cut.pieces):,}, draws {cut.draws:,}, replays {self._best.replays:,}"
        say(printable(f"minimize {pair.case} on {pair.backend.name}: {self._stage} ({sizes})"))
        self._told = time.monotonic()

    def _save(self, remark: str) -> None:
        source, calls = self._spec.replay.source, len(self._best.cut.pieces)
        name = Path(source.member or source.path).name
        story = (
            f"It was cut from {self._calls_before:,} calls of {name} (unpacked SHA-256 {self._request.facts.sha256})"
        )
        write_folder(self._folder, self._spec, self._best, f"{story} to {calls:,}. {remark}".strip())
        self._is_saved = True
