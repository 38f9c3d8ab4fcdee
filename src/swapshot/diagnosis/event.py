"""The event in the pair's capture that stands for a call of the trace."""

from swapshot.diagnosis.subject import Subject
from swapshot.diagnosis.timeline import Write
from swapshot.records.files import read_json_if_whole
from swapshot.records.outputs import ValidateRecord
from swapshot.renderdoc.install import find
from swapshot.renderdoc.launch import launch
from swapshot.traces.index import calls


def event_in_capture(subject: Subject, write: Write) -> str:
    """A sentence. Calls and events are paired only if the frame has equally many of that name in both."""
    spec, replay = subject.spec.repeat.validate, subject.replay
    checked = read_json_if_whole(spec.record, ValidateRecord) if spec else None
    if not spec or not checked or checked.verdict != "valid":
        return "Unknown: the pair has no valid capture."
    if spec.backend.capture_api != "gl" or spec.backend.replayer == "mobilegl":
        return "Unknown: the capture holds the calls that a layer made, not those of the trace."
    if write.frame != replay.capture_frame or replay.capture_frame != replay.target.swap or replay.target.damage_swaps:
        return f"None: the capture is of frame {replay.capture_frame}."

    install = find(spec.backend.renderdoc)
    if not (install.python and install.module):
        return f"Unknown: {install.problem}"
    env = {} if replay.device else spec.backend.env
    with launch(install.python, install.module, "list_events", {"rdc": spec.rdc}, env) as program:
        listed = program.hear_all(spec.timeout).get("events")
    if listed is None:
        return "Unknown: RenderDoc cannot replay the capture on this machine."

    start = next(other.call for other in subject.timeline if other.frame == write.frame)
    in_trace = [call.number for call in calls(subject.trace, start, replay.target.swap_call) if call.name == write.name]
    in_capture = [event for event, name in listed if name == write.name]
    if len(in_trace) != len(in_capture):
        return f"Unknown: the frame calls {write.name} {len(in_trace)} times, and the capture {len(in_capture)} times."
    return f"Event {in_capture[in_trace.index(write.call)]} of {spec.rdc}."
