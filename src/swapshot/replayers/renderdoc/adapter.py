"""Have RenderDoc replay a capture on a backend's driver, and save the picture at its end or at an event."""

from pathlib import Path
from typing import Any

from msgspec.structs import replace

from swapshot.host.witness import REPLAYING_LIBRARY
from swapshot.records.errors import Finding, Kind, finding_of, step_error
from swapshot.records.specs import Backend
from swapshot.renderdoc.install import find
from swapshot.renderdoc.launch import cannot_start, facts_in, program_command
from swapshot.replayers.protocol import Command, Output, Request, Traits


def _lacks(backend: Backend) -> Finding | None:
    """Only RenderDoc itself: this skips an `optional` backend, which a driver that was not built must not do."""
    install = find(backend.renderdoc)
    if install.examiner:
        return None
    return Finding(kind=Kind.TOOL_MISSING, blame="config", evidence=_UNUSABLE, remedy=install.cannot_examine())


TRAITS = Traits(
    title="RenderDoc",
    format="renderdoc",
    programs=(),
    trace_is_capture=True,
    steps_through_events=True,
    lacks=_lacks,
)

_FACTS = "facts.jsonl"
_UNUSABLE = "RenderDoc cannot replay here."
_CANNOT_OPEN = (
    "Replay it with RenderDoc {written_by} or later, on a GPU like the one that made it. "
    "A Vulkan capture seldom opens on another vendor's GPU."
)
_CRASHES = (
    "If another driver replays it, suspect this one. The lavapipe of Mesa 22.3 crashes on Vulkan captures: "
    "choose a newer one with VK_ICD_FILENAMES."
)


def check_options(options: dict[str, str]) -> list[str]:
    return [f"RenderDoc takes no option {key!r}: remove it." for key in options]


def command(request: Request) -> Command:
    backend = request.backend
    if obstacle := find(backend.renderdoc).cannot_examine():
        raise step_error(_UNUSABLE, kind=Kind.TOOL_MISSING, blame="config", remedy=obstacle)
    if backend.program or backend.args:
        remedy = "Remove them, and choose RenderDoc with the `renderdoc` keys."
        raise step_error(
            f"{backend.name} takes no `program` or `args`.", kind="bad-option", blame="config", remedy=remedy
        )
    arguments = {"rdc": str(request.trace), "folder": str(request.folder), "events": [s.call for s in request.shots]}
    install, facts = find(backend.renderdoc), str(request.folder / _FACTS)
    argv, env = program_command(install, "take_pictures", arguments, facts, backend.env, request.folder)
    if request.facts.api == "vulkan":
        return Command(tuple(argv), env, context="vulkan")
    return Command(tuple(argv), env | {REPLAYING_LIBRARY: "librenderdoc"})


def read(request: Request, exit_code: int | None) -> Output:
    facts = facts_in(request.folder / _FACTS)
    pictures = {shot.call: path for shot in request.shots if (path := _picture(request, shot.call)).is_file()}
    if finding := _fault(request, facts, exit_code):
        return Output(problem=finding.evidence, finding=finding)
    if "finished" not in facts:
        return Output(problem=f"RenderDoc exited with code {exit_code} before the end of the replay.")
    if request.shots and (last := request.shots[-1].call) not in pictures:
        finding = _no_picture(last, facts["last_event"])
        return Output(problem=finding.evidence, finding=finding)
    warnings = [f"RenderDoc reports: {text}" for text in facts["messages"][:3]]
    if request.width or request.height:
        warnings.append("`width` and `height` have no effect: RenderDoc replays at the size that was captured.")
    return Output(pictures=pictures, warnings=tuple(warnings))


def _picture(request: Request, event: int) -> Path:
    return request.folder / f"event-{event}.png"


def _fault(request: Request, facts: dict[str, Any], exit_code: int | None) -> Finding | None:
    """What keeps RenderDoc from starting, or from opening and replaying the file."""
    if "api" in facts and "finished" not in facts and exit_code is None:
        evidence = f"RenderDoc {facts['version']} crashed as it replayed this capture of {facts['api']} on this driver."
        return Finding(kind="crash-in-capture", blame="unknown", evidence=evidence, remedy=_CRASHES)
    if "version" not in facts and exit_code:
        advice = cannot_start(find(request.backend.renderdoc), f"exited with code {exit_code}")
        return Finding(kind="renderdoc-unusable", blame="config", evidence="RenderDoc cannot start.", remedy=advice)
    if not (refusal := facts.get("refusal")):
        return None
    written_by = request.facts.header["renderdoc"]
    evidence = f"RenderDoc {facts['version']} cannot replay this capture here: {refusal.rstrip('.')}."
    refused = Finding(kind="capture-refused", blame="config", evidence=evidence)
    if facts["blames_file"] and not facts.get("api") and written_by == facts["version"]:
        return replace(refused, kind=Kind.TRACE_DAMAGED, blame="trace", remedy="Copy or capture it again.")
    return replace(refused, remedy=_CANNOT_OPEN.format(written_by=written_by))


def _no_picture(event: int, last_event: int) -> Finding:
    remedy = "Set {} to the event of a draw, or leave it out for the frame's end."
    if event > last_event:
        evidence = f"Event {event} is past the end of the capture: its last event is {last_event}."
        return finding_of(evidence, kind="target-past-end", blame="config", remedy=remedy, column="target_call")
    evidence = f"Event {event} writes no picture." if event else "The capture ends with no picture that can be saved."
    return finding_of(evidence, kind=Kind.NO_PICTURE, blame="config", remedy=remedy, column="target_call")
