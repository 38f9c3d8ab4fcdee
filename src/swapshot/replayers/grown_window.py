"""apitrace grows its window to fit every viewport, also one that was meant for a framebuffer object."""

from pathlib import Path

from msgspec.structs import replace

from swapshot.records.outputs import ReplayRecord
from swapshot.records.specs import Backend, Region
from swapshot.replayers import png
from swapshot.replayers.registry import replayer_named
from swapshot.traces.apitrace import ApitraceReader


def with_window_part(record: ReplayRecord, backend: Backend, trace: Path, timeout: float) -> ReplayRecord:
    """The picture stays whole, so that the goldens and checksums that were taken from it still fit."""
    usual, call = record.trace.window and record.trace.window.size, record.target.call
    if not record.actual or not usual or call is None or replayer_named(backend.replayer).TRAITS.sets_size:
        return record
    width, height = picture = png.size_of(Path(record.actual))

    def lies_within(size: tuple[int, int]) -> bool:
        return size != picture and size[0] <= width and size[1] <= height

    # Only such a picture is worth a pass up to the target.
    size = ApitraceReader(trace, str(trace), timeout).window_size_at(call) if lies_within(usual) else None
    if not size or not lies_within(size):
        return record
    note = (
        f"The replay's window grew to {width}x{height}. The recorded one is the {size[0]}x{size[1]} at its bottom "
        "left, and a golden of that size is compared with that part."
    )
    return replace(record, window_part=Region(*size, 0, height - size[1]), warnings=(*record.warnings, note))
