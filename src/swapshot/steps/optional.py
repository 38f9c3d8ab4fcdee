"""The files that a step makes only if it can."""

from pathlib import Path

from swapshot.records import layout
from swapshot.records.files import read_json
from swapshot.records.outputs import CaptureRecord, ReplayRecord, ScoreRecord

MAKERS = {layout.ACTUAL: "replay", layout.DIFF: "score", layout.RDC: "pull_capture"}


def why_absent(file: Path) -> str:
    """Call it once the file's step is done. Empty if that made it."""
    if file.name == layout.RDC:
        capture = read_json(file.with_name("capture.json"), CaptureRecord).capture
        return "" if capture.state == "captured" else capture.note
    if file.name == layout.DIFF:
        return "" if read_json(file.with_name("score.json"), ScoreRecord).diff else "The case has no golden."
    made = read_json(file.with_name("replay.json"), ReplayRecord).actual
    return "" if made else "The trace has no swap, and the case no `target_call`."
