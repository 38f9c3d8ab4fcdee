"""Crash reports that list one stack under a heading: those of a JVM, of macOS and of Wine."""

import re
from typing import NamedTuple

from swapshot.triage.frames import Frame, function_name


class Report(NamedTuple):
    opener: bytes  # in the form of `shape_of`
    start: re.Pattern[str]
    frame: re.Pattern[str]  # with any of the groups `module`, `offset`, `function` and `source`
    end: re.Pattern[str]

    def frame_in(self, text: str) -> Frame | None:
        if not (found := self.frame.fullmatch(text)):
            return None
        module, offset, function, source = (found.groupdict().get(key) or "" for key in _PARTS)
        is_named = not function.startswith("0x")
        return Frame(text, module.strip("?"), function_name(function) if is_named else "", source, offset)


_PARTS = ("module", "offset", "function", "source")
_JVM_FRAME = re.compile(
    r"(?:# +)?[CV] +(?:\[(?P<module>[^\]]+)\+(?P<offset>0x[0-9a-f]+)\]"
    r"(?: +(?P<function>.+)\+0x[0-9a-f]+)?.*|0x[0-9a-f]+)"
)
REPORTS = {
    "jvm": Report(b"native frames:", re.compile(r"Native frames:"), _JVM_FRAME, re.compile(r"Java frames:|siginfo:")),
    "jvm summary": Report(b"problematic frame:", re.compile(r"# Problematic frame:"), _JVM_FRAME, re.compile("#$")),
    "macos": Report(
        b"thread  crashed",
        re.compile(r"Thread \d+ Crashed"),
        re.compile(r"\d+ +(?P<module>\S+) +0x[0-9a-f]+ (?P<function>.+?) \+ \d+(?: \((?P<source>\S+:\d+)\))?.*"),
        re.compile(r"Thread \d+\b|Binary Images:"),
    ),
    "wine": Report(
        b"unhandled exception: ",
        re.compile(r"Unhandled exception: "),
        re.compile(
            r"(?:=>)?\d+ 0x[0-9a-f]+ (?:(?P<function>\S+?)(?:\+0x[0-9a-f]+)?\(.*?\) )?(?:\[(?P<source>[^\]]+:\d+)\] )?"
            r"(?:in (?P<module>\S+) )?(?:\(\+(?P<offset>0x[0-9a-f]+)\) )?\((?:0x)?[0-9a-f]+\)"
        ),
        re.compile(r"Modules:|Backtracing for thread"),
    ),
}
