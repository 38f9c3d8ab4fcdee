"""The state that apitrace's replayers print with --dump-state."""

import json
import re
from typing import Any

from swapshot.replayers.state import State

# Limits and names of the driver; the matrix mode, which is arbitrary in a core profile; and pictures.
_NOT_STATE = re.compile(
    r"GL_(MAX|MIN|NUM)_.*|GL_(VENDOR|RENDERER|EXTENSIONS|SUBPIXEL_BITS|MATRIX_MODE)|__data__"
    r"|.*(VERSION|GRANULARITY|ALIGNMENT|(SIZE|WIDTH)_RANGE|_FORMATS)(_[A-Z]+)?"
).fullmatch


def read_state(printed: bytes) -> State | None:
    """A call that is never replayed prints no state, with exit code 0."""
    try:
        # Line breaks in strings are not escaped.
        dump = json.loads(printed[printed.index(b"{") :].decode(errors="replace"), strict=False, object_hook=_pruned)
    except ValueError:
        return None
    return State(dump.pop("shaders", {}), dump)


def _pruned(values: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in values.items() if not (key.startswith(("GL_", "__")) and _NOT_STATE(key))}
