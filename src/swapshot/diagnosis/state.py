"""The shaders that are bound at a call, and the GL state in which two backends differ there."""

import math
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from swapshot.diagnosis.side import Side
from swapshot.diagnosis.subject import Subject
from swapshot.diagnosis.textures import Difference, differing_textures
from swapshot.records.diagnosis import Exhibit
from swapshot.replayers.state import State, StateDumper, dump_state

_LABEL = "Differing state"
_MOST_NAMED = 5


class StateComparison(NamedTuple):
    facts: dict[str, str]
    files: tuple[Exhibit, ...]
    textures: list[Difference]


def compare_state(subject: Subject, reference: Side, call: int) -> StateComparison:
    own, theirs = _state(subject.own, call), _state(reference, call)
    facts, files = _compare_values(subject, reference, call, own, theirs)
    textures = differing_textures(subject, call, own.textures, theirs.textures) if own and theirs else []
    if textures:
        facts["Bound textures"] = f"{'; '.join(map(str, textures))}."
    return StateComparison(facts, files, textures)


def _compare_values(
    subject: Subject, reference: Side, call: int, own: State | None, theirs: State | None
) -> tuple[dict[str, str], tuple[Exhibit, ...]]:
    """A fact and the files behind it."""
    either = own or theirs
    files = [
        subject.exhibit_text(stage, f"{re.sub('[^a-z]+', '-', stage.lower().removeprefix('gl_'))}.glsl", source)
        for stage, source in (either.shaders if either else {}).items()
    ]
    if not own or not theirs:
        lacking = " and ".join(side.name for side, state in ((subject.own, own), (reference, theirs)) if not state)
        return {_LABEL: f"Unknown: there is no dump from {lacking}."}, tuple(files)
    found = list(differences(own.values | {"shaders": own.shaders}, theirs.values | {"shaders": theirs.shaders}))
    if not found:
        return {_LABEL: f"None after call {call}."}, tuple(files)
    text = "".join(f"{key}\n  {subject.own.name}: {one}\n  {reference.name}: {other}\n" for key, one, other in found)
    files.append(subject.exhibit_text(f"State that differs after call {call}", "state.txt", text))
    more = f" and {len(found) - _MOST_NAMED} more" if len(found) > _MOST_NAMED else ""
    return {_LABEL: "; ".join(key for key, _, _ in found[:_MOST_NAMED]) + more}, tuple(files)


def _state(side: Side, call: int) -> State | None:
    if side.request.backend.phones or not isinstance(side.replayer, StateDumper):
        return None
    return dump_state(side.replayer, side.request, call)


def differences(one: Any, other: Any, path: str = "") -> Iterator[tuple[str, Any, Any]]:
    """A key that only one side has belongs to an extension, unless it is a bound object or a uniform."""
    if isinstance(one, dict) and isinstance(other, dict):
        for key in one | other:
            if (key in one and key in other) or not path.startswith(("parameters", "textures.")):
                yield from differences(one.get(key), other.get(key), f"{path}.{key}" if path else key)
    elif isinstance(one, list) and isinstance(other, list) and one and isinstance(one[0], dict):
        for index, slots in enumerate(zip(one, other, strict=False)):  # binding points, whose number is the driver's
            yield from differences(*slots, f"{path}.{index}")
    elif not _are_close(one, other):
        yield path, one, other


def _are_close(one: Any, other: Any) -> bool:
    if isinstance(one, list) and isinstance(other, list):
        return len(one) == len(other) and all(map(_are_close, one, other))
    if isinstance(one, int | float) and isinstance(other, int | float):
        return math.isclose(one, other, rel_tol=1e-5, abs_tol=1e-7) or (math.isnan(one) and math.isnan(other))
    return bool(one == other)
