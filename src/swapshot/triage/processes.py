"""Which of the processes in a logcat is the replay."""

import re

from swapshot.triage.lines import Line
from swapshot.triage.patterns import Pattern

_MOST_PROCESSES = 50_000
_KERNEL_NAME_LENGTH = 15
_LAST_VISIBLE_ADJ = 200  # the low-memory killer's score; above it an app is in the background, where kills are routine

_PID, _NAME = r"(?P<pid>\d{1,9})", r"(?P<name>[\w.:/@-]{1,200})"
# Lines that are about the process they name, whoever logged them.
_REPORTS = [
    Pattern(rf"Kill '{_NAME}' \({_PID}\)"),
    Pattern(rf"Killing '{_NAME}' \({_PID}\)"),
    Pattern(rf"Reclaim '{_NAME}' \({_PID}\)"),
    Pattern(rf"Killed process {_PID} \({_NAME}\)"),
    Pattern(rf"Fatal signal .* pid {_PID} \({_NAME}\)"),
    Pattern(rf"Start proc {_PID}:(?P<name>[\w.:]{{1,200}})"),
    Pattern(rf"Process {_NAME} \(pid {_PID}\) has died"),
    Pattern(rf"Process: {_NAME}, PID: {_PID}"),
    Pattern(rf"Process {_PID} exited due to signal"),
    Pattern(rf"ANR in {_NAME}"),
    Pattern(r"[\[ ](?P<name>\w+\.[\w.]+)/.{0,300}BufferQueue has been abandoned"),  # often SurfaceFlinger's
]
_LAUNCH = Pattern(r"Starting: Intent \{.* cmp=([\w.]+)/")
_DISPLAYED = Pattern(r"Displayed ([\w.]+)/")
_ADJ = re.compile(r"adj[ =](\d{1,4})")
_TOOLS = ("retrace", "apitrace", "mobilegl", "renderdoc", "gfxrecon")
_TOOL = re.compile("|".join(_TOOLS), re.IGNORECASE)
_REPLAYER_NAME = re.compile(r"retrace|apitrace|mobilegl|gfxrecon|(?:\b|vk)replay(?:er)?\b|\.trace\b", re.IGNORECASE)

KEYWORDS = (*(pattern.keyword for pattern in (*_REPORTS, _LAUNCH, _DISPLAYED)), *(tool.encode() for tool in _TOOLS))

Process = tuple[int | None, str]  # pid and name, as far as they are known
HOST: Process = (None, "")  # a line that is not from a logcat


class Processes:
    """With no package given, the replay is known by its name, by the tools in it, or as the app that was started."""

    def __init__(self, package: str) -> None:
        self._package = package
        self._launched = ""
        self._replayer_seen = False  # if only by name
        self._our_pids: set[int] = set()
        self._tool_pids: set[int] = set()
        self._named_pids: set[int] = set()
        self._background_pids: set[int] = set()

    def read(self, line: Line) -> Process:
        """Learn from the line, and say which process it is about."""
        self.uses(line.pid, line.tag)
        if "." in line.process and "..." not in line.process:  # Android Studio shortens long names
            self.name(line.pid, line.process)
        if launch := _LAUNCH.search(line):
            self._launched = launch[1]
        if shown := _DISPLAYED.search(line):
            self.name(None, shown[1])
        for report in _REPORTS:
            if found := report.search(line):
                pid, name = int(found.groupdict().get("pid", 0)) or None, found.groupdict().get("name", "")
                self.name(pid, name)
                if (adj := _ADJ.search(line.message)) and int(adj[1]) > _LAST_VISIBLE_ADJ:
                    _remember(self._background_pids, pid)
                return (line.pid, name) if pid is None and self._is_tool(line.pid) else (pid, name)
        return line.pid, ""

    def name(self, pid: int | None, name: str) -> None:
        if self._is_our_name(name):
            self._replayer_seen = True
            _remember(self._our_pids, pid)
        elif name:
            _remember(self._named_pids, pid)

    def uses(self, pid: int | None, tag_or_module: str) -> None:
        if _TOOL.search(tag_or_module):
            _remember(self._tool_pids, pid)

    def finished_a_replay(self, pid: int | None) -> None:
        self._replayer_seen |= pid is None
        _remember(self._tool_pids, pid)

    def is_ours(self, process: Process) -> bool:
        pid, name = process
        if process == HOST or pid in self._our_pids or self._is_our_name(name):
            return True
        has_another_name = bool(name) or pid in self._named_pids
        if has_another_name and (self._package or self._launched or self._replayer_seen):
            return False
        if self._package and self._our_pids:
            return False
        if self._tool_pids or self._our_pids:
            return pid in self._tool_pids
        return pid not in self._background_pids

    def _is_tool(self, pid: int | None) -> bool:
        return pid in self._tool_pids or pid in self._our_pids

    def _is_our_name(self, name: str) -> bool:
        package = self._package or self._launched
        if not package:
            return bool(_REPLAYER_NAME.search(name))
        # The kernel keeps only the end of a long name.
        return name.partition(":")[0] == package or (len(name) == _KERNEL_NAME_LENGTH and package.endswith(name))


def _remember(pids: set[int], pid: int | None) -> None:
    if pid is not None and len(pids) < _MOST_PROCESSES:
        pids.add(pid)
