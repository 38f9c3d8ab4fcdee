"""What an apitrace file is seen to lack, so that no driver can replay it rightly."""

import re
from contextlib import closing
from pathlib import Path

from swapshot.records.errors import Finding, Kind
from swapshot.traces.arguments import arguments, has_failed, is_fake
from swapshot.traces.dump import Dump
from swapshot.traces.reader import Call

ARRAY_ELEMENT = "glArrayElement"

_MAKE_CURRENT = "(?:egl|glX|wgl)Make(?:Context)?Current|CGLSetCurrentContext"
_ARRAYS = "(?:En|Dis)able(?:ClientState|VertexAttribArray)|(?:Vertex|Normal|Color|TexCoord|VertexAttrib[IL]?)Pointer"
_CALLS = f"--grep=^(?:{_MAKE_CURRENT}|gl(?:Map(?:Named)?BufferRange|ArrayElement|{_ARRAYS}))"
_ARRAY_NAMES = {"VERTEX": "Vertex", "NORMAL": "Normal", "COLOR": "Color", "TEXTURE_COORD": "TexCoord"}

NO_CONTEXT = Finding(
    kind="no-context",
    blame="trace",
    evidence="The trace makes no context current, so its GL calls draw nothing.",
    remedy="Record the program from its start. To shorten a trace, use `gltrim`, which keeps the set-up calls.",
)


def omissions(path: Path, name: str, timeout: float, last: int | None = None) -> list[Finding]:
    """Up to the call `last`, and the first of each kind. This takes a slow pass over the trace."""
    found: dict[str, Finding] = {}
    has_context, arrays = False, _Arrays()
    span = () if last is None else (f"--calls=0-{last}",)
    with closing(Dump(path, name, timeout).calls(_CALLS, *span)) as calls:
        for call in calls:
            if re.match(_MAKE_CURRENT, call.name):
                has_context |= not has_failed(call) and list(arguments(call).values())[-1:] != ["NULL"]
            elif call.name.startswith("glMap"):
                if _is_unwatched(call):
                    found.setdefault("mapping", _mapping(call))
            elif not call.name.startswith(ARRAY_ELEMENT):
                arrays.follow(call)
            elif "arrays" not in found and arrays.enabled - arrays.in_buffers:
                found["arrays"] = _arrays(call)
    return list(found.values()) if has_context else [NO_CONTEXT]


class _Arrays:
    """The tracer holds back a pointer to the program's own memory until a draw tells it how much to record."""

    def __init__(self) -> None:
        self.enabled: set[str] = set()
        self.in_buffers: set[str] = set()

    def follow(self, call: Call) -> None:
        given = arguments(call)
        array = given.get("index") or _ARRAY_NAMES.get(given.get("array", "")[3:].removesuffix("_ARRAY"))
        if "Pointer" in call.name:
            array = array or call.name[2:].partition("Pointer")[0]
            (self.in_buffers.discard if is_fake(call) else self.in_buffers.add)(array)
        elif array:
            (self.enabled.add if call.name.startswith("glEnable") else self.enabled.discard)(array)


def _is_unwatched(mapping: Call) -> bool:
    """The tracer watches a coherent mapping, and records any other when it is flushed or, unless it lasts, unmapped."""
    access = arguments(mapping).get("access", "")
    return "WRITE" in access and "PERSISTENT" in access and not re.search("COHERENT|_EXPLICIT", access)


def _mapping(call: Call) -> Finding:
    return Finding(
        kind="unrecorded-mapping",
        blame="trace",
        evidence=f"Call {call.number}, {call.name}, makes a persistent mapping that is neither coherent nor flushed, "
        "and apitrace does not record what is written to such a mapping.",
        remedy="Record again with GL_MAP_COHERENT_BIT or GL_MAP_FLUSH_EXPLICIT_BIT, or hide GL_ARB_buffer_storage "
        "from the program.",
    )


def _arrays(call: Call) -> Finding:
    return Finding(
        kind=Kind.UNRECORDED_ARRAYS,
        blame="trace",
        evidence=f"Call {call.number}, {call.name}, reads arrays in the program's memory, which apitrace left out.",
        remedy="Record again with the arrays in buffer objects, or drawn by glDrawArrays or glDrawElements.",
        entry_call=call.name,
    )
