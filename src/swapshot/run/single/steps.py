"""Take one trace through the pipeline's steps, in this process."""

from contextlib import ExitStack
from pathlib import Path
from typing import Any

from msgspec.structs import asdict, replace

from swapshot.captures.capture import frame_to_capture
from swapshot.captures.pull import no_valid_capture
from swapshot.corpus.case import Case
from swapshot.corpus.settings import BackendSettings, Settings
from swapshot.host.bounded_cache import using
from swapshot.host.display import shared_display
from swapshot.host.user_cache import own_cache, unpacked_cache
from swapshot.plan.pairs import plan_steps, plan_trace
from swapshot.records import layout
from swapshot.records.errors import Kind, StepError, step_error
from swapshot.records.files import sha256_of, write_json
from swapshot.records.hashes import FileHashes
from swapshot.records.outputs import ScoreRecord, ValidateRecord
from swapshot.records.specs import (
    Criteria,
    Limits,
    Steps,
    TraceSource,
    ValidateSpec,
)
from swapshot.renderdoc import install
from swapshot.replayers.registry import replayer_named
from swapshot.run.single.backend import resolve, settings_for
from swapshot.run.single.flags import Flags
from swapshot.run.single.manifest import Manifest, Progress, describe
from swapshot.run.single.outputs import Outputs, claimed
from swapshot.steps.chain import run_steps
from swapshot.traces.dump import reading_with
from swapshot.traces.extraction import is_archive
from swapshot.traces.index import DEFAULT_TIMEOUT
from swapshot.traces.kinds import BARE_TRACES, kind_of_file
from swapshot.traces.unpack import unpacked

_CACHE_BYTES = 20 * 2**30  # of unpacked traces
_UNFINISHED = step_error(
    "The capture is still running, or was interrupted.", kind=Kind.INTERRUPTED, blame="unknown", remedy="Run again."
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
        write_json(outputs.manifest, describe(flags, outputs, Progress(failure=_UNFINISHED)))
        progress = Progress(criteria=criteria)
        try:
            with shared_display(), ExitStack() as held:
                _take_steps(flags, settings, outputs, progress, held)
        except StepError as error:
            progress.failure = error.failure
        finally:
            outputs.deliver(progress)
        manifest = describe(flags, outputs, progress)
        write_json(outputs.manifest, manifest)
    return manifest


def _take_steps(flags: Flags, settings: Settings, outputs: Outputs, progress: Progress, held: ExitStack) -> None:
    own, limits, hashes = settings.backends[flags.backend], settings.limits.for_steps(), FileHashes()
    patience = max(DEFAULT_TIMEOUT, own.capture_timeout)  # for the steps around the replay
    if flags.golden:
        _hash_of(flags.golden, "--golden")  # before a replay is spent on it
    case = _case(flags, own, _unpack(flags, limits, held), progress.criteria)
    unpack, map_swap = plan_trace(case, limits, hashes, outputs.work)
    with reading_with(flags.apitrace):
        run_steps(progress, unpack, replace(map_swap, timeout=patience))
    steps = plan_steps(case, (unpack, map_swap), resolve(flags, settings), "always", hashes, outputs.pair)
    assert steps.capturing
    assert progress.map_swap
    capture, pull, validate = steps.capturing
    progress.frame, no_frame = frame_to_capture(capture, progress.map_swap.target)
    if no_frame:
        raise _unsupported(no_frame, "Choose another target, or give --capture-frame.")
    if obstacle := install.find(capture.backend.renderdoc).cannot_examine():
        raise _unsupported(obstacle, "")
    # Only now, so that a mistyped path or an absent phone costs no earlier capture.
    outputs.rdc.unlink(missing_ok=True)
    if flags.golden:
        _draw_and_score(steps, progress)
    plain = capture.replay_record if progress.replay else ""
    capture = replace(capture, replay_record=plain, offsets=str(own_cache() / layout.OFFSETS.name))
    try:
        run_steps(progress, capture, replace(pull, required=False))
    except StepError as error:
        if error.failure.commands and not progress.replay:
            _draw_and_score(steps, progress)  # if this fails too, the fault is not RenderDoc's
        raise
    assert progress.capture
    if progress.capture.capture.state != "captured":
        progress.pull_capture = None
        if not progress.replay:
            _draw_and_score(steps, progress)
        raise _unsupported(progress.capture.capture.note, "")
    _validate(replace(validate, timeout=patience), progress, own.capture == "always")


def _case(flags: Flags, own: BackendSettings, trace: Path, criteria: Criteria) -> Case:
    sizes = {key: pixels for key, pixels in (("width", flags.width), ("height", flags.height)) if pixels}
    cells: dict[str, Any] = replayer_named(own.replayer).TRAITS.single_capture | sizes
    return Case.model_construct(
        name=flags.trace.name,
        trace=str(trace),
        target_call=flags.target_call,
        target_swap=flags.target_swap,
        capture_frame=flags.capture_frame,
        golden=(str(flags.golden),) if flags.golden else (),
        timeout=own.capture_timeout,
        **asdict(criteria),
        **cells,
    )


def _unpack(flags: Flags, limits: Limits, held: ExitStack) -> Path:
    """Into the user's cache, where the manifest's commands still find it."""
    packed = TraceSource(path=str(flags.trace), sha256=_hash_of(flags.trace, "--trace"), member=flags.trace_file)
    try:
        if kind_of_file(flags.trace) not in BARE_TRACES:  # which need no cache, even on a full disk
            held.enter_context(using(unpacked_cache(), [packed.sha256], _CACHE_BYTES))
        trace = unpacked(packed, limits, unpacked_cache())
    except OSError as error:
        cause = f"{flags.trace} cannot be unpacked: {error}."
        remedy = "Free some space, or set XDG_CACHE_HOME to a folder that has some."
        raise step_error(cause, kind="trace-unreadable", blame="config", remedy=remedy) from error
    if flags.trace_file and not is_archive(flags.trace):
        cause = f"{flags.trace} is no archive, so it has no member {flags.trace_file}."
        raise step_error(cause, kind="trace-unreadable", blame="config", remedy="Leave out --trace-file.")
    return trace


def _draw_and_score(steps: Steps, progress: Progress) -> None:
    """The score is a verdict of its own: nothing about the golden fails the capture."""
    backend = steps.replay.backend
    if backend.phones:  # what the flags keep on the phone is of the capture, and RenderDoc must be off
        backend = replace(backend, phones=replace(backend.phones, keep_files=False, keep_state=False))
    run_steps(progress, replace(steps.replay, backend=backend))
    try:
        run_steps(progress, *([steps.score] if steps.score.goldens else []))
    except StepError as error:
        progress.score = ScoreRecord(image="", cause=error.failure.cause)


def _validate(spec: ValidateSpec, progress: Progress, must_be_valid: bool) -> None:
    try:
        run_steps(progress, spec if progress.replay else replace(spec, replay_record=""))
    except StepError as error:
        progress.validate_capture = ValidateRecord(verdict="unverified", note=error.failure.cause)
        raise
    checked = progress.validate_capture
    if checked and checked.fails(must_be_valid):
        raise no_valid_capture(checked.verdict, checked.note)


def _unsupported(note: str, remedy: str) -> StepError:
    return step_error(f"The capture is unsupported: {note}", kind="capture-unsupported", blame="config", remedy=remedy)


def _hash_of(path: Path, flag: str) -> str:
    try:
        if path.is_file():
            return sha256_of(path)
        reason = "is not a file" if path.exists() else "does not exist"
    except OSError as error:
        reason = f"cannot be read: {error.strerror}"
    raise step_error(f"{path} {reason}.", kind="input-unreadable", blame="config", remedy=f"Correct {flag}.")
