"""What a program's calls show of the configs, visuals and pixel formats that it was offered."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from swapshot.traces.arguments import arguments, fields, has_failed, items, numbers, result
from swapshot.traces.reader import Call

_CHOICE = re.compile("Choose(FBConfig|Visual|Config|PixelFormat(ARB|EXT))")
_QUERY = re.compile("Get(FBConfigAttrib|Config|PixelFormatAttribiv)")
_ATTRIBUTE = re.compile("(?:GLX|EGL|WGL)_(SAMPLES|SAMPLE_BUFFERS|DOUBLE_?BUFFER|VISUAL_ID)(?:_[A-Z]+)?")
_FLAGS = ("GLX_USE_GL", "GLX_RGBA", "GLX_DOUBLEBUFFER", "GLX_STEREO")  # glXChooseVisual takes no value for these
# Old tracers wrote every number of a GLX list as the attribute that has that number.
_NAMED_VALUES = {"GLX_USE_GL": 1, "GLX_BUFFER_SIZE": 2, "GLX_RGBA": 4, "GLX_RED_SIZE": 8, "GLX_ACCUM_BLUE_SIZE": 16}
_TRUTH = {"TRUE": 1, "FALSE": 0}


@dataclass
class Config:
    samples: int = 0  # at least
    double_buffered: bool | None = None  # None if no call shows it


class Configs:
    """A config has all that was asked for whenever it was offered, whichever of several choices the program takes."""

    def __init__(self) -> None:
        self._known: dict[str, Config] = defaultdict(Config)
        self._of_visual: dict[str, str] = {}

    def named_in(self, given: dict[str, str]) -> Config:
        """By a call's arguments. It goes on learning, as programs also ask about a config after they have used it."""
        return self._known[self._handle(given)]

    def follow(self, call: Call) -> None:
        if has_failed(call):
            return
        if _QUERY.search(call.name):
            if _ATTRIBUTE.search(call.text):  # some programs make ten thousand other queries
                self._follow_query(arguments(call))
        elif _CHOICE.search(call.name):
            self._follow_choice(call)
        elif call.name.startswith("glXGetVisualFromFBConfig"):
            self._of_visual[_visual(result(call))] = self._handle(arguments(call))
        elif call.name == "wglDescribePixelFormat" and "dwFlags" in call.text:
            self.named_in(arguments(call)).double_buffered = "PFD_DOUBLEBUFFER" in call.text
        elif call.name == "wglChoosePixelFormat" and re.search(r"PFD_DOUBLEBUFFER\b", call.text):
            self._known[result(call)].double_buffered = True

    def _handle(self, given: dict[str, str]) -> str:
        if visual := _visual(given.get("vis") or given.get("visual", "")):
            return self._of_visual.get(visual, visual)
        return given.get("config") or given.get("iPixelFormat", "")

    def _follow_choice(self, call: Call) -> None:
        given = arguments(call)
        asked = items(given.get("attribList") or given.get("attrib_list") or given.get("piAttribIList", ""))
        if call.name == "glXChooseVisual":
            offered, pairs = [self._handle({"vis": result(call)})], _visual_pairs(asked)
        else:
            offered = items(given.get("configs") or given.get("piFormats") or result(call))
            pairs = zip(asked[::2], asked[1::2], strict=False)
        attributes = _attributes(pairs)
        for handle in offered:
            _learn(self._known[handle], attributes)

    def _follow_query(self, given: dict[str, str]) -> None:
        names = items(given.get("attribute") or given.get("attrib") or given.get("piAttributes", ""))
        attributes = _attributes(zip(names, items(given.get("value") or given.get("piValues", "")), strict=False))
        if attributes.get("VISUAL_ID") and "config" in given:
            self._of_visual.setdefault(f"visual {attributes['VISUAL_ID']}", given["config"])
        _learn(self.named_in(given), attributes)


def _visual(info: str) -> str:
    number = fields(info).get("visualid")
    return f"visual {number}" if number else ""


def _visual_pairs(asked: list[str]) -> Iterator[tuple[str, str]]:
    yield "GLX_DOUBLEBUFFER", "False"  # unless it is listed
    words = iter(asked)
    for word in words:
        yield word, "True" if word in _FLAGS else next(words, "")


def _attributes(pairs: Iterable[tuple[str, str]]) -> dict[str, int]:
    """Those that matter, by one name for all window systems, unless the program does not care."""
    found = {}
    for name, text in pairs:
        value = next(iter(numbers(text)), _NAMED_VALUES.get(text, _TRUTH.get(text.rpartition("_")[2].upper(), -1)))
        if (known := _ATTRIBUTE.fullmatch(name)) and 0 <= value < 2**31:
            found[known[1].replace("DOUBLE_", "DOUBLE")] = value
    return found


def _learn(config: Config, attributes: dict[str, int]) -> None:
    if attributes.get("SAMPLES") or attributes.get("SAMPLE_BUFFERS"):  # a multisampled config has two or more
        config.samples = max(config.samples, attributes.get("SAMPLES", 0), 2)
    if "DOUBLEBUFFER" in attributes:
        config.double_buffered = bool(attributes["DOUBLEBUFFER"])
