"""What a .pat file's header says about its replay, before paretrace is started."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from swapshot.records.errors import Finding

# For each key of a header's EGL config: the option that overrules it, and the most that every driver offers.
_COMMON = {
    "depth": ("depthBits", 24),
    "stencil": ("stencilBits", 8),
    **{colour: (f"colorBits{colour.title()}", 8) for colour in ("red", "green", "blue", "alpha")},
    "msaaSamples": ("msaa", 0),
}
_NO_CONFIG = Finding(
    kind="egl-config-rejected",
    blame="config",
    evidence="The header has no EGL config for the replayed thread, so plain paretrace stops at "
    "`Failed EGL sanity check` on every device.",
    remedy='Replay with `-noscreen -msaa 0` (JSON `"noscreen": true, "msaa": 0`). swapshot adds both by itself.',
)
_NO_WINDOW = Finding(
    kind="offscreen-zero-size",
    blame="config",
    evidence="The header has no window size, so `-offscreen` stops at `Offscreen Framebuffer incomplete: FBO1, 0 x 0`.",
    remedy="Replay with `-noscreen` and never with `-offscreen`. swapshot does so by itself.",
)
_UNFINISHED = Finding(
    kind="unclean-exit",
    blame="trace",
    evidence="The header shows that the program did not exit in order, so its last calls may be missing.",
    remedy="If they matter, record again and let the program destroy its context before it exits.",
)


class Preflight(NamedTuple):
    added: dict[str, str]  # options to give paretrace besides the user's, by their JSON names
    warnings: tuple[str, ...]
    findings: tuple[Finding, ...]  # what a replay with no options risks, the most certain first


def preflight(header: Mapping[str, Any], options: Mapping[str, str]) -> Preflight:
    """`options` are the user's. They are never overridden, only warned about."""
    thread = _replayed_thread(header)
    samples = _number(_mapping(thread.get("EGLConfig")).get("msaaSamples"))
    needed: dict[str, str] = {}
    warnings: list[str] = []
    findings: list[Finding] = []

    if not thread or samples < 0:
        needed["msaa"] = "0"
        findings.append(_NO_CONFIG)
        if options.get("msaa", "").strip().startswith("-"):
            warnings.append(f"msaa={options['msaa']} will fail, because the trace has no EGL config. Use msaa=0.")
    if not window_size(header):
        needed["noscreen"] = "true"
        findings.append(_NO_WINDOW)
        if options.get("offscreen", "").strip().lower() in ("true", "1", "yes", "on"):
            warnings.append("offscreen will fail, because the trace has no window to take its size from. Remove it.")
    if samples > 0:  # another count changes the pixels, so that choice is left to the user
        findings.append(_multisampled(samples))
    if excess := beyond_the_driver(header, {"msaa": "0"}):
        findings.append(excess)
    if header.get("cleanExit") is False or header.get("glesVersion") == 0:
        findings.append(_UNFINISHED)
        warnings.append(_UNFINISHED.evidence)
    added = {key: value for key, value in needed.items() if key not in options}
    return Preflight(added, tuple(warnings), tuple(findings))


def beyond_the_driver(header: Mapping[str, Any], options: Mapping[str, str]) -> Finding | None:
    """If the recorded EGL config asks for more than every driver offers. `options` are the user's."""
    config = _mapping(_replayed_thread(header).get("EGLConfig"))
    asked = {option: options.get(option, str(_number(config.get(key)))) for key, (option, _) in _COMMON.items()}
    excess = {
        option: most for option, most in _COMMON.values() if asked[option].isdecimal() and int(asked[option]) > most
    }
    if not excess:
        return None
    return Finding(
        kind="egl-config-rejected",
        blame="config",
        evidence=f"The replay asks for an EGL config with {', '.join(f'{key}={asked[key]}' for key in excess)}, "
        "and paretrace stops on a driver that has none.",
        remedy=f"To avoid that, put `{'|'.join(f'{key}={most}' for key, most in excess.items())}` into the "
        "case's `options`. Pixels may then differ.",
    )


def window_size(header: Mapping[str, Any]) -> tuple[int, int] | None:
    thread = _replayed_thread(header)
    size = _number(thread.get("winW")), _number(thread.get("winH"))
    return size if min(size) > 0 else None


def _multisampled(samples: int) -> Finding:
    return Finding(
        kind="egl-config-rejected",
        blame="config",
        evidence=f"The trace was recorded with {samples} samples, so paretrace stops at `Failed EGL sanity check` "
        "on a device that does not offer exactly that count.",
        remedy="If so, set the option `msaa` to a count that the device offers, or to 0. Pixels may then differ.",
    )


def _replayed_thread(header: Mapping[str, Any]) -> Mapping[str, Any]:
    threads = header.get("threads")
    entries = map(_mapping, threads if isinstance(threads, list) else [])
    return next((entry for entry in entries if entry.get("id") == header.get("defaultTid", 0)), {})


def _mapping(value: object) -> Mapping[str, Any]:
    return value if isinstance(value, dict) else {}


def _number(value: object) -> int:
    return value if isinstance(value, int) else 0
