"""The replay step: take the picture at the target and, if asked, capture its frame."""

import re
import shutil
import socket
from pathlib import Path

from msgspec.structs import replace

from swapshot.records import layout
from swapshot.records.errors import StepError, step_error
from swapshot.records.files import read_json, sha256_of
from swapshot.records.outputs import Capture, MapRecord, ReplayRecord, Target
from swapshot.records.specs import Backend, ReplaySpec
from swapshot.replayers.protocol import Outcome, Request, Shot
from swapshot.replayers.registry import replayer_named
from swapshot.traces.unpack import unpacked

_FILES = "replay"  # the folder for the replayer's own files
_SWAP_PICTURE = "swap.png"
_PNG_END = b"IEND\xaeB`\x82"


def replay(spec: ReplaySpec) -> ReplayRecord:
    _forget_earlier_results(spec)
    mapped = read_json(spec.map_record, MapRecord)
    target = mapped.target
    frame, no_frame = frame_to_capture(spec, target)
    unfair = _why_the_thumbnail_may_differ(spec.backend, target, frame)

    calls = {target.call, None if unfair else target.swap_call} - {None}
    outcome = run(
        Request(
            backend=spec.backend,
            trace=unpacked(spec.source, spec.limits),
            facts=mapped.trace,
            shots=tuple(
                Shot(call, target.swap if call == target.swap_call else None)
                for call in sorted(call for call in calls if call is not None)
            ),
            folder=spec.folder / _FILES,
            log=spec.folder / layout.REPLAY_LOG,
            capture_frame=frame,
            stop_call=target.stop_call if frame is not None and frame <= (target.swap or 0) else None,
            width=spec.width,
            height=spec.height,
            options=spec.options,
            timeout=spec.timeout,
            limits=spec.limits,
        )
    )

    actual, swap_picture = _keep_pictures(outcome, target, spec.folder)
    return ReplayRecord(
        trace=mapped.trace,
        target=target,
        actual=actual,
        actual_sha256=sha256_of(Path(actual)) if actual else "",
        swap_picture=swap_picture,
        unfair_thumbnail=unfair,
        capture_frame=frame,
        capture=Capture(state="unsupported", note=no_frame) if no_frame else outcome.capture,
        crash_under_capture=outcome.crash_under_capture,
        device=outcome.device,
        renderer=outcome.renderer,
        seconds=outcome.seconds,
        commands=outcome.commands,
        result=outcome.output.result,
        chosen_options=outcome.output.chosen_options,
        warnings=outcome.output.warnings,
        builds=outcome.builds,
    )


def run(request: Request) -> Outcome:
    """Replay wherever the backend lives."""
    backend = request.backend
    replayer = replayer_named(backend.replayer)
    if request.facts.format != replayer.FORMAT:
        raise step_error(
            f"The replayer {backend.replayer} cannot replay a trace of {request.facts.format}.",
            kind="wrong-format",
            blame="config",
            remedy="List in the case's `backends` only those that replay its format.",
        )
    # eglretrace never tells its renderer, so the probe has the last word, and no replay need be spent on it.
    if backend.replayer == "apitrace" and backend.renderers and backend.probed_on == socket.gethostname():
        _require_renderer(backend, list(backend.renderers.values()))
    request.folder.mkdir(parents=True, exist_ok=True)
    if backend.phones:
        from swapshot.replayers import device

        outcome = device.run(replayer, request)
    else:
        from swapshot.replayers import local

        outcome = local.run(replayer, request)
    _require_renderer(backend, [outcome.renderer], outcome.device)
    return outcome


def _require_renderer(backend: Backend, candidates: list[str], device: str = "") -> None:
    if not any(re.match(backend.renderer, renderer) for renderer in candidates):
        failure = step_error(
            f"The renderer is {candidates[0] or 'unknown'!r}, but {backend.name} asks for {backend.renderer!r}.",
            kind="wrong-renderer",
            blame="config",
            remedy="Mend the backend's `env` so that it selects that driver; `swapshot doctor` shows what it selects.",
        ).failure
        raise StepError(replace(failure, renderer=candidates[0], device=device))


def _forget_earlier_results(spec: ReplaySpec) -> None:
    """A new picture has the same digest as the one it replaces, so no score of the old one may remain."""
    own = Path(spec.record).stem
    for path in spec.folder.iterdir():
        if path.is_dir():
            shutil.rmtree(path)
        elif path.name == layout.REPLAY_LOG or not path.name.startswith(f"{own}."):
            path.unlink()


def frame_to_capture(spec: ReplaySpec, target: Target) -> tuple[int | None, str]:
    """The frame, or why a wanted capture has none."""
    if not spec.capture or spec.capture_frame is not None:
        return (spec.capture_frame if spec.capture else None), ""
    if target.swap is None:
        return None, "No swap follows the target, so RenderDoc has no frame to capture."
    frame = target.swap + spec.backend.frame_offset
    if frame < 0:
        return None, f"Swap {target.swap} with the backend's frame_offset {spec.backend.frame_offset} is no frame."
    return frame, ""


def _why_the_thumbnail_may_differ(backend: Backend, target: Target, frame: int | None) -> str:
    if frame is None:
        return "nothing is captured"
    if frame != target.swap:
        return f"frame {frame} was captured on purpose, which is not the target's"
    if target.fbo_bound:
        return "a framebuffer object was bound at the swap"
    if backend.replayer == "mobilegl":
        return "MobileGL's frame numbering is unconfirmed"
    return ""


def _keep_pictures(outcome: Outcome, target: Target, folder: Path) -> tuple[str, str]:
    """Move the pictures at the target and at its swap to their lasting names."""
    if target.call is None:
        return "", ""
    pictures = outcome.output.pictures
    if target.call not in pictures:
        raise step_error(
            f"The replay gave no picture at call {target.call}.",
            kind="no-picture",
            blame="config",
            remedy="Choose a target_call at which a context is current and a framebuffer is bound, such as a draw.",
        )
    if not all(path.read_bytes().endswith(_PNG_END) for path in pictures.values()):
        remedy = "Check the free space here and where it replays, then run again."
        raise step_error("The replayer left a picture cut short.", kind="picture-cut", blame="config", remedy=remedy)
    actual = str(pictures[target.call].replace(folder / layout.ACTUAL))
    if target.swap_call == target.call:
        return actual, actual
    if target.swap_call in pictures:
        return actual, str(pictures[target.swap_call].replace(folder / _SWAP_PICTURE))
    return actual, ""
