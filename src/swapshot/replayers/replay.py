"""The replay step: take the picture at the target, without RenderDoc. The capture step replays in the same way."""

from pathlib import Path

from swapshot.records.errors import step_error
from swapshot.records.files import read_json, sha256_of
from swapshot.records.outputs import MapRecord, ReplayRecord
from swapshot.records.specs import ReplaySpec
from swapshot.replayers.policy import run
from swapshot.replayers.protocol import Attempt, Request, Shot
from swapshot.traces.unpack import unpacked

_PNG_END = b"IEND\xaeB`\x82"


def replay(spec: ReplaySpec) -> ReplayRecord:
    mapped = read_json(spec.map_record, MapRecord)
    attempt = run(request_for(spec, mapped, {mapped.target.call}))
    return record_of(attempt, mapped, keep_picture(attempt, mapped.target.call, Path(spec.picture)))


def request_for(spec: ReplaySpec, mapped: MapRecord, calls: set[int | None]) -> Request:
    """With a picture at each of these calls. The replayer's own files go into a folder with the step's name."""
    target, numbers = mapped.target, sorted(call for call in calls if call is not None)
    return Request(
        backend=spec.backend,
        trace=unpacked(spec.source, spec.limits),
        facts=mapped.trace,
        shots=tuple(Shot(call, target.swap if call == target.swap_call else None) for call in numbers),
        folder=spec.folder / spec.step,
        log=Path(spec.log),
        width=spec.width,
        height=spec.height,
        options=spec.options,
        timeout=spec.timeout,
        limits=spec.limits,
    )


def keep_picture(attempt: Attempt, call: int | None, path: Path) -> str:
    """Move the picture at a call to its lasting name."""
    if call is None:
        return ""
    if not (picture := attempt.output.pictures.get(call)):
        raise step_error(
            f"The replay gave no picture at call {call}.",
            kind="no-picture",
            blame="config",
            remedy="Choose a target_call at which a context is current and a framebuffer is bound, such as a draw.",
        )
    if not picture.read_bytes().endswith(_PNG_END):
        remedy = "Check the free space here and where it replays, then run again."
        raise step_error("The replayer left a picture cut short.", kind="picture-cut", blame="config", remedy=remedy)
    return str(picture.replace(path))


def record_of(attempt: Attempt, mapped: MapRecord, picture: str) -> ReplayRecord:
    return ReplayRecord(
        trace=mapped.trace,
        target=mapped.target,
        actual=picture,
        actual_sha256=sha256_of(Path(picture)) if picture else "",
        device=attempt.device,
        renderer=attempt.renderer,
        seconds=attempt.seconds,
        commands=attempt.commands,
        result=attempt.output.result,
        chosen_options=attempt.output.chosen_options,
        warnings=attempt.output.warnings,
        builds=attempt.builds,
        driver=attempt.driver,
        gl_errors=attempt.gl_errors,
    )
