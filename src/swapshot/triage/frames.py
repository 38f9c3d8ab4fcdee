"""One line of a stack, as tombstones, apitrace, gdb and CodeXL print it."""

import re
from typing import NamedTuple

_EXPORT_REACH = 0x80  # CodeXL names the nearest export; further from its start, the name is surely another function's
_MODULE_HEADERS = 0x1000  # a library's code starts after its first page

_TOMBSTONE = re.compile(r"#(?P<number>\d{2,3}) +pc +(?:0x)?(?P<pc>[0-9a-f]+) +(?P<rest>[^(].*)")
_TOMBSTONE_EXTRAS = re.compile(r" ?(?:\((?:offset 0x[0-9a-f]+|BuildId: \w*|deleted|SourceCode: .*)\)|\[[\w:-]+\]$)")
_APITRACE = re.compile(
    r"(?P<module>(?:(?!: ).)+?)(?:: (?P<function>(?:(?!: ).)+?))?\+(?P<offset>0x[0-9a-f]+)(?:: (?P<source>.+))?"
)
_GDB = re.compile(r"#(?P<number>\d{1,6}) +(?:0x[0-9a-f]+ (?:in +)?)?(?P<rest>\S.*)")
_GDB_PLACE = re.compile(  # under a frame filter, gdb says `at` of a library too
    r" (?:(?:from|at(?= /(?!.*:\d+$))) (?P<module>(?:\w+:)?[./\\][^\"]*|\S+)|(?:at )?(?P<source>[^\s\"()]+:\d+))$"
)
_SANITIZER_PLACE = re.compile(r"\((?P<module>[^()\s]+) ?\+ ?(?P<offset>0x[0-9a-f]+)\)")
_ADDRESS = r"(?:0x[0-9A-Fa-f]+|N/A)"
_CODEXL_END = re.compile(rf" - (?P<start>{_ADDRESS}) - (?P<base>{_ADDRESS}) - (?P<address>{_ADDRESS})$")
_CODEXL_LINE_FIELD = re.compile(r" - (\d+|N/A) - (?!N/A - )")
_API_CALL = re.compile(r"(?:^|_|::)((?:gl|egl|wgl|vk|cl)[A-Z]\w+)$|^(?:_mesa|GL)_([A-Z][a-z]\w+)$")


class Frame(NamedTuple):
    text: str
    module: str = ""  # a path
    function: str = ""
    source: str = ""  # file:line
    offset: str = ""  # into the module; `function+0x…` where the report gives no more
    number: int = 0
    export: str = ""  # a name that is likely, but too unsure to show

    @property
    def module_name(self) -> str:
        return _base_name(self.module)

    @property
    def source_name(self) -> str:
        return _base_name(self.source).partition(":")[0]

    @property
    def api_call(self) -> str:
        """The GL, EGL, Vulkan or OpenCL call that this function implements, wraps or replays."""
        found = _API_CALL.search(self.function or self.export)
        return (found[1] or f"gl{found[2]}") if found else ""

    def __str__(self) -> str:
        place = f"{self.module_name}+{self.offset}" if self.offset.startswith("0x") else self.module_name
        return " ".join(part for part in (place, self.function, self.source and f"({self.source})") if part) or "?"


def tombstone_frame(text: str) -> Frame | None:
    if not (found := _TOMBSTONE.match(text)):
        return None
    module, _, symbol = _TOMBSTONE_EXTRAS.sub("", found["rest"]).partition("(")
    return Frame(
        text,
        module="" if module.startswith(("<", "[anon")) else module.strip(),
        function=function_name(re.sub(r"(?:\+\d+)?\)\s*$", "", symbol)),
        offset=hex(int(found["pc"], 16)),
        number=int(found["number"]),
    )


def apitrace_frame(text: str) -> Frame | None:
    if "+0x" not in text or not (found := _APITRACE.fullmatch(text)):
        return None
    module, function, offset, source = found.groups("")
    function = function_name(function)
    # apitrace counts from the symbol if the dynamic linker knows one. Only the small offset shows it in a debug build.
    if function and (not source or int(offset, 16) < _MODULE_HEADERS):
        offset = f"{function}+{offset}"
    return Frame(text, module, function, source, offset)


def gdb_frame(text: str) -> Frame | None:
    """Also reads the frames of sanitizers and of systemd-coredump, which differ only in how they end."""
    if not (found := _GDB.match(text)):
        return None
    rest = found["rest"]
    place = _GDB_PLACE.search(rest) or _SANITIZER_PLACE.search(rest)
    function = function_name(rest[: place.start()] if place else rest)
    fields = place.groupdict("") if place else {}
    return Frame(
        text,
        module=fields.get("module", ""),
        function="" if function in ("??", "n/a") else function,
        source=fields.get("source", ""),
        offset=fields.get("offset", ""),
        number=int(found["number"]),
    )


def codexl_frame(text: str) -> Frame | None:
    # Paths may hold the separator, so the addresses are taken from the right and the line number is the anchor.
    if not (end := _CODEXL_END.search(text)):
        return None
    function, _, places = text[: end.start()].partition(" - ")
    if len(fields := _CODEXL_LINE_FIELD.split(places, maxsplit=1)) != 3:
        return None
    function, source, line, module = ("" if field == "N/A" else field for field in (function, *fields))
    start, base, address = (None if field == "N/A" else int(field, 16) for field in end.groups())
    offset = hex(address - base) if address and base and address >= base else ""
    if source:
        return Frame(text, module, function_name(function), f"{source}:{line}", offset)
    close = address and start and 0 <= address - start <= _EXPORT_REACH
    return Frame(text, module, offset=offset, export=function if close else "")


def _base_name(path: str) -> str:
    return re.split(r"[/\\!]", path)[-1]


def function_name(symbol: str) -> str:
    """The qualified name alone, without mangling and parameters."""
    if not (start := re.match(r"_ZN?K?L?(?=\d)", symbol)):
        return symbol.replace("(anonymous namespace)::", "").partition("(")[0].strip()
    names, rest = [], symbol[start.end() :]
    while length := re.match(r"L?(\d{1,4})", rest):
        end = length.end() + int(length[1])
        names.append(rest[length.end() : end])
        rest = rest[end:] if "N" in start[0] else ""
    return "::".join(names)
