"""The state that apitrace's replayers print with --dump-state."""

import json
import re
from base64 import b64decode
from typing import Any

from swapshot.replayers.state import State

# Limits and names of the driver; the matrix mode, which is arbitrary in a core profile; and pictures.
_NOT_STATE = re.compile(
    r"GL_(MAX|MIN|NUM)_.*|GL_(VENDOR|RENDERER|EXTENSIONS|SUBPIXEL_BITS|MATRIX_MODE)|__data__"
    r"|.*(VERSION|GRANULARITY|ALIGNMENT|(SIZE|WIDTH)_RANGE|POINT_SIZE_MAX|_FORMATS)(_[A-Z]+)?"
).fullmatch


def read_state(printed: bytes) -> State | None:
    """A call that is never replayed prints no state, with exit code 0."""
    try:
        # Line breaks in strings are not escaped.
        dump = json.loads(printed[printed.index(b"{") :].decode(errors="replace"), strict=False)
        textures = {label: b64decode(image["__data__"]) for label, image in dump.get("textures", {}).items() if image}
    except ValueError:
        return None
    return State(dump.pop("shaders", {}), _pruned(dump), textures)


def _pruned(values: Any) -> Any:
    if isinstance(values, list):
        return list(map(_pruned, values))
    if not isinstance(values, dict):
        return values
    return {
        key: _pruned(value) for key, value in values.items() if not (key.startswith(("GL_", "__")) and _NOT_STATE(key))
    }
