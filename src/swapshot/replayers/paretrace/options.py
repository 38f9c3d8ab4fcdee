"""A case's `options` for paretrace. They have the names of its JSON parameters, which it ignores if misspelt."""

import difflib
import re

from swapshot.records.errors import step_error

Value = bool | int

_SWITCHES = (
    "noscreen",
    "offscreen",
    "multithread",
    "debug",
    "forceSingleWindow",
    "finishBeforeSwap",
    "flushWork",
    "runAllCalls",
    "overrideFailOnShaderError",
    "removeUnusedVertexAttributes",
    "storeProgramInformation",
    "dmaSharedMem",
)
_NUMBERS = (
    "msaa",
    "overrideMSAA",
    "colorBitsRed",
    "colorBitsGreen",
    "colorBitsBlue",
    "colorBitsAlpha",
    "depthBits",
    "stencilBits",
    "forceAnisotropicLevel",
    "forceVRS",
    "singlesurface",
    "fpslimit",
    "eglSurfaceCompressionFixedRate",
    "eglImageCompressionFixedRate",
    "glesTextureCompressionFixedRate",
)
_TRUTH = dict.fromkeys(("", "true", "yes", "on", "1"), True) | dict.fromkeys(("false", "no", "off", "0"), False)
_NUMBER = re.compile(r"-?[0-9]{1,9}")  # paretrace aborts on what does not fit 32 bits

# Parameters that paretrace knows and a case may not give, by how their names start.
_REFUSED = {
    ("script", "perf"): "it starts other programs or counters",
    ("snapshot", "frames"): "use the column `target_call` or `target_swap`",
    ("file",): "use the column `trace`",
    (
        "overrideResolution",
        "overrideWidth",
        "overrideHeight",
        "width",
        "height",
    ): "use the columns `width` and `height`",
    ("loop", "preload", "callStats", "collectors", "instrumentation"): "it is for benchmarks",
    ("step",): "it waits for keys to be pressed",
    ("loadShaderCache", "saveShaderCache", "cacheOnly"): "the driver under test must compile the shaders",
    ("threadId", "landscape"): "paretrace documents it, but never reads it",
}


def check_options(options: dict[str, str]) -> list[str]:
    return [mistake for key, value in options.items() if (mistake := _mistake(key, value))]


def typed_options(options: dict[str, str]) -> dict[str, Value]:
    if mistakes := check_options(options):
        raise step_error(" ".join(mistakes), kind="bad-option", blame="config", remedy="Mend the case's `options`.")
    return {key: _TRUTH[value.lower()] if key in _SWITCHES else int(value) for key, value in options.items()}


def _mistake(key: str, value: str) -> str:
    if key in _SWITCHES:
        return "" if value.lower() in _TRUTH else f"paretrace's option {key} is true or false, not {value!r}."
    if key in _NUMBERS:
        fits = _NUMBER.fullmatch(value)
        return "" if fits else f"paretrace's option {key} is a whole number of up to nine digits, not {value!r}."
    for starts, reason in _REFUSED.items():
        if key.startswith(starts):
            return f"paretrace's option {key} cannot be used: {reason}."
    known = {name.lower(): name for name in (*_SWITCHES, *_NUMBERS)}
    if close := difflib.get_close_matches(key.lower(), known, n=1):
        return f"paretrace has no option {key!r}: did you mean {known[close[0]]!r}?"
    return f"paretrace has no option {key!r}: use one of {', '.join(known.values())}."
