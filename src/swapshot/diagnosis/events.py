"""`diverges` for a Vulkan trace or a capture: the same search, through the events that RenderDoc finds in one frame."""

import copy
from pathlib import Path

from msgspec import Struct, convert
from msgspec.structs import replace

from swapshot.diagnosis.diverges import describe
from swapshot.diagnosis.noise import really_differ
from swapshot.diagnosis.probes import Probes
from swapshot.diagnosis.search import search
from swapshot.diagnosis.side import Side
from swapshot.diagnosis.subject import Subject
from swapshot.diagnosis.timeline import Timeline, Write
from swapshot.records.diagnosis import DiagnosisRecord
from swapshot.records.errors import StepError
from swapshot.records.outputs import Target
from swapshot.renderdoc.install import find
from swapshot.renderdoc.launch import run_program
from swapshot.replayers.policy import run
from swapshot.replayers.protocol import Request, Shot
from swapshot.traces.index import facts_of, reader_of


class _ObstacleError(Exception):
    """Why the events cannot be searched, as a clause."""


class _Action(Struct, frozen=True):
    """An event that writes pixels."""

    event: int
    name: str
    text: str
    surface: str
    reads: tuple[str, ...]  # other surfaces


class _CapturedFrame(Struct, frozen=True):
    side: Side  # replays the capture
    actions: list[_Action]
    doubt: str = ""


def diverges_at_event(subject: Subject, reference: Side) -> DiagnosisRecord:
    try:
        return _search(subject, _frame(subject, subject.own, "actual"), _frame(subject, reference, "reference"))
    except _ObstacleError as obstacle:
        return DiagnosisRecord(text=f"unexplained: the picture differs from {reference.name}'s, but {obstacle}.")


def _search(subject: Subject, own: _CapturedFrame, theirs: _CapturedFrame) -> DiagnosisRecord:
    for mine, other in zip(own.actions, theirs.actions, strict=False):
        if (mine.event, mine.name) != (other.event, other.name):
            return _other_calls(mine, other, theirs.side.name)
    timeline = _timeline(own.actions, subject.replay.target.swap or 0, _last_event(subject, own))
    last = timeline[-1].call
    framed = copy.copy(subject)
    framed.own, framed.timeline = own.side, timeline
    framed.replay = replace(subject.replay, target=Target(call=last, swap=None, swap_call=None, mapping="no-swap"))
    actual, expected = (frame.side.pictures([framed.target])[last] for frame in (own, theirs))
    framed.actual, framed.replay = subject.load(actual), replace(framed.replay, actual=str(actual))
    if not really_differ(framed.actual, subject.load(expected), subject.criteria):
        raise _ObstacleError(f"not when RenderDoc replays the frame. {own.doubt}".removesuffix(" ").removesuffix("."))

    probes = Probes(framed, theirs.side, expected)
    trail = search(timeline, probes)
    texts = {action.event: action.text for action in own.actions}
    facts = {"Event in the capture": f"Event {trail.first_bad.call} of {own.side.request.trace}."}
    if doubt := own.doubt or theirs.doubt:
        facts["Driver"] = doubt
    if subject.replay.target.swap and not trail.last_good and not trail.first_bad.is_clear:
        facts["Earlier frames"] = (
            "Only the target's frame was searched, and an earlier one may have corrupted its input."
        )
    return describe(framed, probes, trail, "event", lambda write: texts[write.call], facts)


def _other_calls(mine: _Action, other: _Action, reference: str) -> DiagnosisRecord:
    """A layer above RenderDoc may drop or add calls, and then equal numbers no longer mean equal events."""
    return DiagnosisRecord(
        text=f"diverges from {reference} by event {min(mine.event, other.event)}, where the calls themselves differ.",
        first_bad_call=min(mine.event, other.event),
        facts={"This backend": f"{mine.event} {mine.text}", "The reference": f"{other.event} {other.text}"},
    )


def _last_event(subject: Subject, frame: _CapturedFrame) -> int:
    is_chosen = subject.own.replayer.TRAITS.trace_is_capture and subject.target.call
    return subject.target.call if is_chosen else frame.actions[-1].event


def _frame(subject: Subject, side: Side, role: str) -> _CapturedFrame:
    """Each backend makes its own capture: one that was shared would carry the fault to both, or open on only one."""
    request = side.request
    if not side.replayer.TRAITS.trace_is_capture:
        request = _replay_of_capture(request, _capture(subject, side, subject.spec.folder / f"{role}.rdc"))
    frame, icd = _replayed(request), find(request.backend.renderdoc).vulkan_icd
    if not frame and icd and "llvmpipe" in request.backend.renderers.get("vulkan", ""):
        env = request.backend.env | {"VK_ICD_FILENAMES": str(icd), "VK_DRIVER_FILES": str(icd)}
        doubt = f"The lavapipe of {side.name} cannot replay a capture, so {icd} was used instead."
        frame = _replayed(replace(request, backend=replace(request.backend, env=env)), doubt)
    if not frame:
        raise _ObstacleError(f"RenderDoc cannot replay a capture of the frame on {side.name}")
    return frame


def _replayed(request: Request, doubt: str = "") -> _CapturedFrame | None:
    """A driver may open a capture, and crash only when it is to draw."""
    if not (actions := _actions(request)):
        return None
    frame = _CapturedFrame(Side(request), actions, doubt)
    try:
        frame.side.pictures([Shot(actions[-1].event)])
    except StepError:
        return None
    return frame


def _capture(subject: Subject, side: Side, path: Path) -> Path:
    capture = run(replace(side.request, capture_frame=subject.target.swap, folder=side.request.folder / "rdc")).capture
    if capture.state != "captured":
        raise _ObstacleError(f"its frame was not captured on {side.name}: {capture.note.removesuffix('.')}")
    return Path(capture.path).replace(path)


def _replay_of_capture(request: Request, rdc: Path) -> Request:
    backend = replace(request.backend, replayer="renderdoc", program="", args=(), watched="", homes="")
    reader = reader_of(rdc)
    reader.check_whole()
    facts = facts_of(reader, rdc, "")
    return replace(request, backend=backend, trace=rdc, facts=facts, options={}, folder=request.folder / "events")


def _actions(request: Request) -> list[_Action]:
    install = find(request.backend.renderdoc)
    if obstacle := install.cannot_examine():
        raise _ObstacleError(f"its draws cannot be compared. {obstacle.removesuffix('.')}")
    facts = run_program(install, "list_writes", {"rdc": str(request.trace)}, request.backend.env, request.timeout)
    return convert(facts.get("writes", []), list[_Action])


def _timeline(actions: list[_Action], frame: int, last_event: int) -> Timeline:
    timeline: Timeline = []
    latest: dict[str, Write] = {}
    render_pass = 0
    for action in (action for action in actions if action.event <= last_event):
        render_pass += not timeline or timeline[-1].surface != action.surface
        inputs = tuple(latest[surface] for surface in action.reads if surface in latest)
        before = latest.get(action.surface)
        write = Write(action.event, action.name, frame, render_pass, action.surface, before, inputs, action.event)
        timeline.append(write)
        latest[action.surface] = write
    return timeline
