"""What may explain a wrong picture, and is not worth a warning beside a right one."""

import re
from collections.abc import Iterator

from swapshot.records.outputs import ReplayRecord
from swapshot.records.specs import Backend
from swapshot.replayers.registry import replayer_named

_NOTICES_A_RESIZE_LATE = re.compile("llvmpipe|softpipe")
_FIRST_FRAME = (
    "On this driver, the replayer's window may keep its first size, 32x32, until the first frame has ended: "
    "if the target lies in that frame, choose a later one."
)


def caveats(record: ReplayRecord, backend: Backend) -> Iterator[str]:
    if chosen := ", ".join(f"{key}={value}" for key, value in record.chosen_options.items()):
        yield f"It was replayed with {chosen}, as the trace suggests. The case can override that."
    resizes = not replayer_named(backend.replayer).TRAITS.sets_size
    swap, window = record.target.swap, record.trace.window
    may_be_first = swap == 0 or (swap is None and window and window.single_buffered)
    if resizes and may_be_first and _NOTICES_A_RESIZE_LATE.search(record.renderer):
        yield _FIRST_FRAME
