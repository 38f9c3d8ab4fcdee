"""The replay step: take the picture at the target, without RenderDoc. The capture step replays in the same way."""

from contextlib import suppress
from pathlib import Path

from msgspec.structs import replace

from swapshot.host.files import move_over
from swapshot.records.errors import Failure, Kind, StepError, step_error
from swapshot.records.files import read_json, sha256_of
from swapshot.records.outputs import MapRecord, ReplayRecord, Window
from swapshot.records.specs import ReplaySpec
from swapshot.replayers import png
from swapshot.replayers.attempts import attempted
from swapshot.replayers.caveats import caveats
from swapshot.replayers.grown_window import with_window_part
from swapshot.replayers.policy import run
from swapshot.replayers.protocol import Attempt, Request, Shot
from swapshot.traces.index import window_of
from swapshot.traces.omissions import ARRAY_ELEMENT, NO_CONTEXT, omissions
from swapshot.traces.unpack import unpacked

_PLAIN_WINDOW = "The driver refused a window with the recorded samples and buffers, so the picture may differ."


def replay(spec: ReplaySpec) -> ReplayRecord:
    return attempted(spec, lambda: _replay_once(spec))


def _replay_once(spec: ReplaySpec) -> ReplayRecord:
    mapped = read_json(spec.map_record, MapRecord)
    call = mapped.target.call
    request = request_for(spec, mapped, {call})
    try:
        request, attempt = _run_in_a_window_on_offer(request)
    except StepError as error:
        raise StepError(_blamed_on_the_trace(error.failure, request, call) or error.failure) from error
    record = record_of(attempt, replace(mapped, trace=request.facts), keep_picture(attempt, call, Path(spec.picture)))
    record = replace(record, caveats=tuple(caveats(record, spec.backend)))
    return with_window_part(record, spec.backend, request.trace, spec.timeout)


def _run_in_a_window_on_offer(request: Request) -> tuple[Request, Attempt]:
    """The record keeps the facts that worked, so a diagnosis replays in the same window."""
    try:
        return request, run(request)
    except StepError as error:
        window = request.facts.window or Window()
        plain = Window(size=window.size)
        if window == plain or error.failure.finding.kind != Kind.CONTEXT_UNAVAILABLE:
            raise
    request = replace(request, facts=replace(request.facts, window=plain))
    return request, run(request).with_warnings(_PLAIN_WINDOW)


def _blamed_on_the_trace(failure: Failure, request: Request, call: int | None) -> Failure | None:
    """A log cannot show that the trace lacks what the failing call needs."""
    seen = failure.finding
    if request.facts.format == "apitrace" and (seen.kind == Kind.UNKNOWN or seen.entry_call.startswith(ARRAY_ELEMENT)):
        with suppress(StepError):
            for lack in omissions(request.trace, str(request.trace), request.timeout, call):
                if lack is NO_CONTEXT or (lack.entry_call and lack.entry_call == seen.entry_call):
                    finding = replace(
                        seen, kind=lack.kind, blame=lack.blame, evidence=lack.evidence, remedy=lack.remedy
                    )
                    return replace(failure, cause=f"{failure.cause} {lack.evidence}", finding=finding)
    return None


def request_for(spec: ReplaySpec, mapped: MapRecord, calls: set[int | None]) -> Request:
    """With a picture at each of these calls. The replayer's own files go into a folder with the step's name."""
    target, numbers = mapped.target, sorted(call for call in calls if call is not None)
    trace, facts = unpacked(spec.source, spec.limits), mapped.trace
    if facts.format == "apitrace" and not facts.window:
        facts = replace(facts, window=window_of(trace, target, spec.timeout))
    return Request(
        backend=spec.backend,
        trace=trace,
        facts=facts,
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
            kind=Kind.NO_PICTURE,
            blame="config",
            remedy="Choose a target_call at which a context is current and a framebuffer is bound, such as a draw.",
        )
    if not png.is_whole(picture):
        remedy = "Check the free space on this machine and on the device that replays, then run again."
        raise step_error("The replayer left a picture cut short.", kind="picture-cut", blame="config", remedy=remedy)
    move_over(picture, path)
    return path.as_posix()


def record_of(attempt: Attempt, mapped: MapRecord, picture: str) -> ReplayRecord:
    return ReplayRecord(
        trace=mapped.trace,
        target=mapped.target,
        actual=picture,
        actual_sha256=sha256_of(Path(picture)) if picture else "",
        window_part=attempt.output.surface_parts.get(mapped.target.call or 0),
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
