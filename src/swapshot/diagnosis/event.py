"""The event in the pair's capture that stands for a call of the trace."""

from swapshot.diagnosis.subject import Subject
from swapshot.diagnosis.timeline import Write
from swapshot.host.display import display
from swapshot.records.outputs import CaptureRecord, ValidateRecord
from swapshot.records.specs import Capturing
from swapshot.records.step import read_record
from swapshot.renderdoc.install import find
from swapshot.renderdoc.launch import launch
from swapshot.traces.index import calls


def event_in_capture(subject: Subject, write: Write) -> str:
    """A sentence. Calls and events are paired only if the frame has equally many of that name in both."""
    if not (capturing := subject.spec.repeat.capturing) or not (made := _valid_capture(capturing)):
        return "Unknown: the pair has no valid capture."
    spec = capturing.validate_capture
    if spec.backend.capture_api != "gl" or subject.own.replayer.TRAITS.has_layer:
        return "Unknown: the capture holds the calls that a layer made, not those of the trace."
    if write.frame != made.capture_frame or made.capture_frame != made.target.swap or made.target.damage_swaps:
        return f"None: the capture is of frame {made.capture_frame}."
    install = find(spec.backend.renderdoc)
    if not (install.python and install.module):
        return f"Unknown: {install.problem}"
    env = {} if made.device else spec.backend.env
    with display(), launch(install.python, install.module, "replay.list_events", {"rdc": spec.rdc}, env) as program:
        listed = program.hear_all(spec.timeout).get("events")
    if listed is None:
        return "Unknown: RenderDoc cannot replay the capture on this machine."

    start = next(other.call for other in subject.timeline if other.frame == write.frame)
    in_trace = [call.number for call in calls(subject.trace, start, made.target.swap_call) if call.name == write.name]
    in_capture = [event for event, name in listed if name == write.name]
    if len(in_trace) != len(in_capture):
        return f"Unknown: the frame calls {write.name} {len(in_trace)} times, and the capture {len(in_capture)} times."
    return f"Event {in_capture[in_trace.index(write.call)]} of {spec.rdc}."


def _valid_capture(capturing: Capturing) -> CaptureRecord | None:
    checked = read_record(capturing.validate_capture, ValidateRecord)
    return read_record(capturing.capture, CaptureRecord) if checked and checked.verdict == "valid" else None
