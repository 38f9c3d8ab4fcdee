"""Take one trace through the pipeline's steps, in this process."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from shutil import which

from msgspec.structs import replace
from platformdirs import user_cache_path

from swapshot.captures.pull import pull
from swapshot.captures.validate import validate
from swapshot.corpus.settings import Settings
from swapshot.host.display import display
from swapshot.images.score import score
from swapshot.records import layout
from swapshot.records.errors import Blame, StepError, step_error
from swapshot.records.files import sha256_of, write_json
from swapshot.records.outputs import ScoreRecord, Target, ValidateRecord
from swapshot.records.specs import Backend, CaptureSpec, Criteria, Limits, MapSpec, ReplaySpec, ScoreSpec, TraceSource
from swapshot.records.step import run_step
from swapshot.renderdoc import install
from swapshot.replayers.replay import frame_to_capture, replay
from swapshot.run.single.backend import resolve, settings_for
from swapshot.run.single.flags import Flags
from swapshot.run.single.manifest import Manifest, Progress, describe
from swapshot.run.single.outputs import Outputs, claimed
from swapshot.traces.extraction import is_archive
from swapshot.traces.index import DEFAULT_TIMEOUT
from swapshot.traces.mapping import map_swap
from swapshot.traces.unpack import unpacked_trace

# As MobileGL's script sends them.
_MOBILEGL_SIZE = (854, 480)
_MOBILEGL_OPTIONS = {"coherent_as_flush": "true"}

_UNFINISHED = step_error(
    "The capture is still running, or was interrupted.", kind="interrupted", blame="unknown", remedy="Run again."
).failure


def capture_once(flags: Flags) -> Manifest:
    """Write the capture and its manifest, or the manifest of a failure. After a UsageError no file has changed."""
    settings = settings_for(flags)
    criteria = Criteria(metric="ssim_global", tile_threshold=0)  # MobileGL's own measure
    if flags.ssim_threshold is not None:
        criteria = replace(criteria, threshold=flags.ssim_threshold)
    with claimed(flags) as outputs:
        outputs.remove_companions()
        # This one stands if we are killed.
        write_json(outputs.manifest, describe(flags, outputs, Progress(criteria, failure=_UNFINISHED)))
        progress = Progress(criteria)
        try:
            with display():
                _Steps(flags, settings, outputs, progress).run()
        except StepError as error:
            progress.failure = error.failure
        finally:
            outputs.deliver_companions()
        manifest = describe(flags, outputs, progress)
        write_json(outputs.manifest, manifest)
    return manifest


class _Steps:
    """Nothing is reused between captures, so the specs need no digests."""

    def __init__(self, flags: Flags, settings: Settings, outputs: Outputs, progress: Progress) -> None:
        self._flags, self._settings, self._outputs, self._progress = flags, settings, outputs, progress
        self._own = settings.backends[flags.backend]
        self._limits = Limits(**settings.limits.model_dump())
        self._patience = max(DEFAULT_TIMEOUT, self._own.capture_timeout)  # for the steps around the replay

    def run(self) -> None:
        if self._flags.golden:
            _hash_of(self._flags.golden, "--golden")  # before a replay is spent on it
        source = self._unpack()
        target = self._map(source)
        backend = resolve(self._flags, self._settings)
        self._replay(source, target, backend)
        self._score()
        self._pull_and_validate(backend)

    def _record(self, step: str) -> str:
        folder = self._outputs.work if step == "map_swap" else self._outputs.pair
        return str(folder / f"{step}.json")

    def _unpack(self) -> TraceSource:
        """Into the user's cache, where the manifest's commands still find it."""
        flags = self._flags
        packed = TraceSource(path=str(flags.trace), sha256=_hash_of(flags.trace, "--trace"), member=flags.trace_file)
        try:
            trace = unpacked_trace(packed, self._limits, user_cache_path("swapshot") / "unpacked")
        except OSError as error:
            cause = f"{flags.trace} cannot be unpacked: {error}."
            remedy = "Free some space, or set XDG_CACHE_HOME to a folder that has some."
            raise step_error(cause, kind="trace-unreadable", blame="config", remedy=remedy) from error
        if flags.trace_file and not is_archive(flags.trace):
            cause = f"{flags.trace} is no archive, so it has no member {flags.trace_file}."
            raise step_error(cause, kind="trace-unreadable", blame="config", remedy="Leave out --trace-file.")
        return TraceSource(path=str(trace.path), sha256=trace.sha256)

    def _map(self, source: TraceSource) -> Target:
        spec = MapSpec(
            digest="",
            record=self._record("map_swap"),
            limits=self._limits,
            source=source,
            target_call=self._flags.target_call,
            target_swap=self._flags.target_swap,
            timeout=self._patience,
        )
        with _as_apitrace(self._flags.apitrace, self._outputs.work / "bin"):
            self._progress.target = run_step(spec, map_swap).target
        return self._progress.target

    def _replay(self, source: TraceSource, target: Target, backend: Backend) -> None:
        flags, mobilegl = self._flags, backend.replayer == "mobilegl"
        width, height = _MOBILEGL_SIZE if mobilegl else (None, None)
        spec = ReplaySpec(
            digest="",
            record=self._record("replay"),
            limits=self._limits,
            case=flags.trace.name,
            source=source,
            map_record=self._record("map_swap"),
            backend=backend,
            capture=True,
            capture_frame=flags.capture_frame,
            width=flags.width or width,
            height=flags.height or height,
            options=_MOBILEGL_OPTIONS if mobilegl else {},
            timeout=self._own.capture_timeout,
        )
        self._progress.frame, no_frame = frame_to_capture(spec, target)
        if no_frame:
            raise _no_capture("unsupported", no_frame, "Choose another target, or give --capture-frame.")
        if not (renderdoc := install.find(backend.renderdoc)).module:
            raise _no_capture("unsupported", renderdoc.problem, "")
        # Only now, so that a mistyped path or an absent phone costs no earlier capture.
        self._outputs.rdc.unlink(missing_ok=True)
        self._progress.replay = run_step(spec, replay)

    def _score(self) -> None:
        """A verdict of its own: nothing about the golden fails the capture."""
        if not self._flags.golden:
            return
        spec = ScoreSpec(
            digest="",
            record=self._record("score"),
            limits=self._limits,
            replay_record=self._record("replay"),
            goldens=(str(self._flags.golden),),
            criteria=self._progress.criteria,
        )
        try:
            self._progress.score = run_step(spec, score)
        except StepError as error:
            self._progress.score = ScoreRecord(image="", cause=error.failure.cause)

    def _pull_and_validate(self, backend: Backend) -> None:
        progress = self._progress
        assert progress.replay
        if progress.replay.crash_under_capture:
            raise StepError(progress.replay.crash_under_capture)
        spec = CaptureSpec(
            digest="",
            record=self._record("pull_capture"),
            limits=self._limits,
            case=self._flags.trace.name,
            replay_record=self._record("replay"),
            rdc=str(self._outputs.pair / layout.RDC),
            backend=backend,
            timeout=self._patience,
        )
        progress.pulled = bool(run_step(spec, pull).rdc)
        if not progress.pulled:
            raise _no_capture("unsupported", progress.replay.capture.note, "")

        Path(spec.rdc).replace(self._outputs.rdc)
        spec = replace(spec, record=self._record("validate_capture"), rdc=str(self._outputs.rdc))
        try:
            progress.validation = checked = run_step(spec, validate)
        except StepError as error:
            progress.validation = ValidateRecord(verdict="unverified", note=error.failure.cause)
            raise
        if checked.verdict == "invalid":
            raise _no_capture("invalid", checked.note, "Choose another frame, with --target-call or --capture-frame.")
        if checked.verdict != "valid" and self._own.capture == "always":
            raise _no_capture(checked.verdict, checked.note, "Remove that obstacle, or set `capture` to auto.")


def _no_capture(verdict: str, note: str, remedy: str) -> StepError:
    cause = f"The capture is {verdict}: {note}"
    blame: Blame = "replayer" if verdict == "invalid" else "config"
    return step_error(cause, kind=f"capture-{verdict}", blame=blame, remedy=remedy)


def _hash_of(path: Path, flag: str) -> str:
    try:
        if path.is_file():
            return sha256_of(path)
        reason = "is not a file" if path.exists() else "does not exist"
    except OSError as error:
        reason = f"cannot be read: {error.strerror}"
    raise step_error(f"{path} {reason}.", kind="input-unreadable", blame="config", remedy=f"Correct {flag}.")


@contextmanager
def _as_apitrace(program: str, folder: Path) -> Iterator[None]:
    """Within the block, `apitrace` on PATH is this program, if one is given."""
    before = os.environ.get("PATH", os.defpath)
    if found := which(program):
        folder.mkdir()
        (folder / "apitrace").symlink_to(Path(found).absolute())
        os.environ["PATH"] = f"{folder}{os.pathsep}{before}"
    try:
        yield
    finally:
        os.environ["PATH"] = before
