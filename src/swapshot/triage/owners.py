"""Who owns a stack, and through which call that code was entered."""

import re
from collections.abc import Iterable, Sequence
from fnmatch import fnmatchcase
from itertools import takewhile

from swapshot.records.errors import Blame, Finding, Kind
from swapshot.triage.frames import Frame
from swapshot.triage.own_build import OwnBuild
from swapshot.triage.rules import Owner

_SYSTEM_FOLDER = re.compile(r"(?:target:)?(?:/usr)?/(?:lib\w*|system|apex)/|.*/windows/|[^/]*$")
_OWNERS = ("driver", "layer", "replayer")
_IN_OWN_BUILD = (
    "The crash is in the build under test. `swapshot minimize` cuts the trace down, and `swapshot bisect` finds the "
    "commit."
)
_VERDICTS: dict[str, tuple[str, Blame, str]] = {
    "driver": ("driver-crash", "driver", "Try another driver version or GPU, and report the stack to the vendor."),
    "layer": ("layer-crash", "layer", "Try the layer's other backend, bisect its builds, and report the stack."),
    "replayer": (
        "replayer-crash",
        "replayer",
        "Upgrade the replayer and try `capture: never`. If the trace was trimmed or edited, try the original.",
    ),
    "unknown": (
        Kind.CRASH_IN_UNKNOWN_MODULE,
        "unknown",
        "Report the stack to the developers of that module, and classify it under `owners` in config/triage.yaml.",
    ),
}


def blame_stack(stack: Sequence[Frame], owners: Sequence[Owner], *, layer: bool, own: OwnBuild) -> Finding | None:
    """None if the stack holds nothing but runtime code."""
    stack = own.with_symbols(stack)
    roles = _roles(stack, owners, layer, own)
    top = next((index for index, role in enumerate(roles) if role != "skip"), None)
    if top is None:
        return None
    frame, role = stack[top], roles[top]
    inside = list(takewhile(lambda i: _same_code(stack[i], roles[i], frame, role), range(top, len(stack))))
    outside = stack[inside[-1] + 1 :]
    modules = [stack[i].module_name for i in inside if roles[i] == role and stack[i].module]
    caller = (outside[0].function or str(outside[0])) if outside else ""
    # Outer names are the surer ones: a stripped driver's own are often just its nearest exports.
    by_trust = [*(f for f in outside[:1] if "retrace_" in f.function), *(stack[i] for i in reversed(inside)), *outside]

    kind, blame, remedy = _VERDICTS[role]
    if role == "driver" and outside and (roles[inside[-1] + 1] == "layer" or _died_copying(stack[:top])):
        remedy += f" The driver may have been handed bad data, so also suspect its caller, {caller}."
    facts = {}
    if own.holds(frame.module):
        remedy = _IN_OWN_BUILD + ("" if frame.source else " Build it with -g to get the file and line.")
        facts["crashed in"] = str(frame)
    return Finding(
        kind=kind,
        blame=blame,
        evidence=frame.text,
        remedy=remedy,
        module=modules[0] if modules else frame.source_name or frame.function,
        offset=frame.offset,
        entry_call=next((f.api_call for f in by_trust if f.api_call), ""),
        caller=caller,
        stack=tuple(map(str, stack)),
        facts=facts,
    )


def crash_site(finding: Finding) -> str:
    """The module with its offset, for people to read."""
    if finding.offset.startswith("0x"):
        return f"{finding.module}+{finding.offset}"
    return f"{finding.module} ({finding.offset})" if finding.offset else finding.module


def _role_of(frame: Frame, owners: Sequence[Owner]) -> str:
    paths = [_normal(path) for path in (frame.module, frame.source) if path]
    for owner in owners:
        if (
            _any_match([frame.module_name], owner.modules)
            or _any_match(paths, owner.paths)
            or _any_match([frame.function], owner.functions)
        ):
            return owner.owner
    return "unknown" if frame.module or frame.source or frame.function else "skip"


def _roles(stack: Sequence[Frame], owners: Sequence[Owner], layer: bool, own: OwnBuild) -> list[str]:
    roles = [_role_of(frame, owners) for frame in stack]
    # One telling function name gives away a whole module, such as gl4es installed as libGL.so.1.
    known = {_home(frame): role for frame, role in zip(stack, roles, strict=True) if role in _OWNERS and _home(frame)}
    for index, frame in enumerate(stack):
        if roles[index] in ("unknown", "dispatcher") and _home(frame) in known:
            roles[index] = known[_home(frame)]
        elif roles[index] in ("unknown", "dispatcher") and own.holds(frame.module):
            roles[index] = own.role
        elif roles[index] == "dispatcher":
            roles[index] = _dispatcher_role(frame, layer)
    # A bare name that is no API call is its caller's helper. A replayer's callee, though, may be anyone's.
    for index in reversed(range(len(stack) - 1)):
        is_helper = roles[index] == "unknown" and not _home(stack[index]) and not stack[index].api_call
        if is_helper and not stack[index].source and roles[index + 1] in ("driver", "layer"):
            roles[index] = roles[index + 1]
    return roles


def _home(frame: Frame) -> str:
    return frame.module or _normal(frame.source).rpartition("/")[0]


def _dispatcher_role(frame: Frame, layer: bool) -> str:
    """Outside the system's folders, a library with a dispatcher's name is somebody's implementation."""
    is_the_systems = _SYSTEM_FOLDER.match(_normal(frame.module))
    if layer and (frame.module_name.startswith("libGL.so") or not is_the_systems):
        return "layer"
    return "skip" if is_the_systems else "unknown"


def _same_code(frame: Frame, role: str, top: Frame, top_role: str) -> bool:
    return role == "skip" or (role == top_role and (role != "unknown" or frame.module == top.module))


def _died_copying(runtime: Sequence[Frame]) -> bool:
    return any(re.search("mem(cpy|move)", frame.function) for frame in runtime)


def _normal(path: str) -> str:
    return path.replace("\\", "/").lower()


def _any_match(names: Iterable[str], globs: Sequence[str]) -> bool:
    return any(fnmatchcase(name.lower(), glob.lower()) for name in names if name for glob in globs)
