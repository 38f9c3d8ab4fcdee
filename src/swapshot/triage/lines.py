"""The few lines of a log that may matter, found in constant memory and freed of their prefixes."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator
from typing import BinaryIO, NamedTuple

_BLOCK = 1 << 20
_LONGEST_LINE = 2000  # a longer one is read as overlapping pieces
_OVERLAP = 400
_LINES_AFTER_OPENER = 300
_MOST_REPEATS = 100  # in a block, of a line that differs only in its numbers
_CONTINUED = b" " * 16  # Android Studio only indents a message's further lines

_LOWER_CASE = bytes(range(256)).lower()
_TERMINAL_CODES = re.compile(r"\x1b\[[0-9;]*[A-Za-z]|[\x00-\x08\x0b-\x1f\x7f-\x9f\ufeff]")

_CLOCK = r"\d\d:\d\d:\d\d(?:[.:,]\d+)?"
_WHEN = rf"(?:(?:(?:\d{{4}}-)?\d\d-\d\d )?{_CLOCK}(?: [+-]\d{{4}})?:?|\d+\.\d{{3,9}})"
_PID = r"(?P<pid>\d{1,9})"
_RENDERDOC = r"\[?[\d:]+\]? ++(?P<tag>[^(]{0,60})\( *\d+\)[ -]+[A-Z][a-z]+(?: +-)? *"
_LOGCAT_LAYOUTS = [
    re.compile(layout)
    for layout in (
        rf"{_WHEN} +(?:\w+:? +)?{_PID} +\d+ [VDIWEFA] (?P<tag>[^:]*): ?",  # threadtime, perhaps with a uid
        rf"(?:{_WHEN} +)?[VDIWEFA]/(?P<tag>[^(:]*)\( *{_PID}\): ?",  # brief, time
        rf"{_WHEN} +{_PID}-\d+/(?P<process>\S+) [VDIWEFA]/(?P<tag>[^:]*): ?",  # Android Studio until 2022
        rf"{_WHEN} +{_PID}-\d+ +(?P<tag>\S.{{0,40}}?) +(?P<process>\S+) +[VDIWEFA](?:  |$)",  # and since
        rf"Android +(?:PID +)?{_PID}:? +{_RENDERDOC}",  # as RenderDoc relays it
        rf"(?:{_WHEN} +)?[VDIWEFA]/(?P<tag>[\w.@-]+) *: ?",  # tag
    )
]
# What a CI service, a quotation or an editor's search puts in front.
_PASTING = re.compile(r"\d{4}-\d\d-\d\dT[\d:.]+Z |> |\s*(?:Line )?\d+: ?(?=\d\d-\d\d )")
_TOOL_PREFIX = re.compile(
    rf"(?:@\w+@ )?(?:RDOC|QTRD|Core|UI) +(?:PID +)?\d+:? +{_RENDERDOC}"
    rf"|(?:{_CLOCK}: )?\w+\.[ch]pp,\d+: "  # paretrace
    r"|\[[\d:. -]+\] \[[^\]]*/[A-Z]+\]: "  # MobileGL
)


class Line(NamedTuple):
    position: int
    keywords: list[bytes]  # those that it holds
    whole: str
    message: str  # without the prefixes of logcat and of the tool
    pid: int | None = None  # of the Android process that logged it
    tag: str = ""
    process: str = ""


def shape_of(text: bytes) -> bytes:
    """Without digits most lines of a log are alike, and each shape needs searching only once."""
    return text.translate(_LOWER_CASE, b"0123456789")


def lines_with(stream: BinaryIO, keywords: Collection[bytes], openers: Collection[bytes]) -> Iterator[Line]:
    """Lines whose shape holds a keyword or an opener, and those that follow an opener."""
    position = follow_until = 0
    heading = b""
    for lines in _blocks_of_lines(stream):
        shapes = shape_of(b"\n".join(lines)).split(b"\n")
        distinct = set(shapes)
        wanted, opening = _words_by_shape(distinct, keywords), _words_by_shape(distinct, openers)
        repeats: Counter[bytes] = Counter()
        for raw, shape in zip(lines, shapes, strict=True):
            position += 1
            if not raw.startswith(_CONTINUED):
                heading = raw
            if shape in opening:
                follow_until = position + _LINES_AFTER_OPENER
            if position <= follow_until or (shape in wanted and repeats[shape] < _MOST_REPEATS):
                words = wanted.get(shape, [])
                line = _parse(raw, position, words)
                if heading is not raw and line.pid is None:
                    line = _parse(heading, position, words)._replace(whole=line.whole, message=line.message)
                repeats[shape] += line.pid is None  # in a logcat, the next one may be another process's
                yield line


def _parse(raw: bytes, position: int, keywords: list[bytes]) -> Line:
    whole = _TERMINAL_CODES.sub("", raw.decode(errors="replace")).rstrip()
    message = _without(_PASTING, whole).replace("\t", " ").lstrip()
    origin: dict[str, str] = {}
    for layout in _LOGCAT_LAYOUTS:
        if prefix := layout.match(message):
            origin, message = prefix.groupdict(), message[prefix.end() :].lstrip()
            break
    pid = int(origin["pid"]) if "pid" in origin else None
    message = _without(_TOOL_PREFIX, message)
    return Line(position, keywords, whole, message, pid, origin.get("tag", "").strip(), origin.get("process", ""))


def _without(prefix: re.Pattern[str], text: str) -> str:
    found = prefix.match(text)
    return text[found.end() :] if found else text


def _words_by_shape(shapes: set[bytes], words: Iterable[bytes]) -> dict[bytes, list[bytes]]:
    everything = b"\n".join(shapes) + b"\n"
    found = defaultdict(list)
    for word in words:
        end = -1
        while (at := everything.find(word, end + 1, -1)) >= 0:
            end = everything.index(b"\n", at)
            found[everything[everything.rfind(b"\n", 0, at) + 1 : end]].append(word)
    return found


def _blocks_of_lines(stream: BinaryIO) -> Iterator[list[bytes]]:
    unfinished = b""
    while block := stream.read(_BLOCK):
        # The filler makes sure of a last line to carry over, even if the block ends with a line break.
        lines = list(filter(None, (unfinished + block.replace(b"\0", b"") + b".").splitlines()))
        if max(map(len, lines)) > _LONGEST_LINE:
            lines = [piece for line in lines for piece in _pieces(line)]
        unfinished = lines.pop()[:-1]
        yield lines or [b""]
    yield [unfinished]


def _pieces(line: bytes) -> list[bytes]:
    starts = range(0, max(len(line) - _OVERLAP, 1), _LONGEST_LINE - _OVERLAP)
    return [line[start : start + _LONGEST_LINE] for start in starts]
