"""Which of the processes in a logcat is the replay."""

import re

from swapshot.triage.lines import Line
from swapshot.triage.patterns import Pattern

_MOST_PROCESSES = 50_000
_KERNEL_NAME_LENGTH = 15
_LAST_VISIBLE_ADJ = 200  # the low-memory killer's score; above it an app is in the background, where kills are routine

_PID, _NAME = r"(?P<pid>\d{1,9})", r"(?P<name>[\w.:/@-]+)"
# Lines that are about the process they name, whoever logged them.
_REPORTS = [
    Pattern(rf"Kill(?:ing)? '{_NAME}' \({_PID}\)"),
    Pattern(rf"Reclaim '{_NAME}' \({_PID}\)"),
    Pattern(rf"Killed process {_PID} \({_NAME}\)"),
    Pattern(rf"Fatal signal .* pid {_PID} \({_NAME}\)"),
    Pattern(rf"Start proc {_PID}:(?P<name>[\w.:]+)"),
    Pattern(rf"Process {_NAME} \(pid {_PID}\) has died"),
    Pattern(rf"Process: {_NAME}, PID: {_PID}"),
    Pattern(rf"Process {_PID} exited due to signal"),
    Pattern(rf"ANR in {_NAME}"),
]
_LAUNCH = Pattern(r"Starting: Intent \{.* cmp=([\w.]+)/")
_DISPLAYED = Pattern(r"Displayed ([\w.]+)/")
_ADJ = re.compile(r"adj[ =](\d{1,4})")
_TOOLS = ("retrace", "apitrace", "mobilegl", "renderdoc", "gfxrecon")  # in tags and in process names
_TOOL = re.compile("|".join(_TOOLS), re.IGNORECASE)
_REPLAYER_NAME = re.compile(r"retrace|apitrace|mobilegl|gfxrecon|\breplay|\.trace\b", re.IGNORECASE)

KEYWORDS = (*(pattern.keyword for pattern in (*_REPORTS, _LAUNCH, _DISPLAYED)), *(tool.encode() for tool in _TOOLS))

Process = tuple[int | None, str]  # pid and name, as far as they are known
HOST: Process = (None, "")  # a line that is not from a logcat


class Processes:
    """With no package given, the replay is known by its name, by its log tag, or by being the app that was started."""

    def __init__(self, package: str) -> None:
        self._package = package
        self._names: dict[int, str] = {}
        self._tool_pids: set[int] = set()
        self._background_pids: set[int] = set()
        self._launched = ""
        self._replayer_seen = False

    def read(self, line: Line, shape: bytes) -> Process:
        """Learn from the line, and say which process it is about."""
        if line.pid is not None:
            if _TOOL.search(line.tag) and len(self._tool_pids) < _MOST_PROCESSES:
                self._tool_pids.add(line.pid)
            if "." in line.process and "..." not in line.process:  # Android Studio shortens long names
                self.name(line.pid, line.process)
        if _LAUNCH.keyword in shape and (launch := _LAUNCH.search(line)):
            self._launched = launch[1]
        if _DISPLAYED.keyword in shape and (shown := _DISPLAYED.search(line)):
            self._replayer_seen |= self._is_our_name(shown[1])
        for report in _REPORTS:
            if report.keyword in shape and (found := report.search(line)):
                fields = found.groupdict()
                return self._reported(int(fields.get("pid", 0)) or None, fields.get("name", ""), line.message)
        return line.pid, ""

    def name(self, pid: int | None, name: str) -> None:
        self._replayer_seen |= self._is_our_name(name)
        if pid is not None and len(self._names) < _MOST_PROCESSES:
            self._names[pid] = max(self._names.get(pid, ""), name, key=len)

    def is_ours(self, process: Process) -> bool:
        pid, name = process
        name = max(name, self._names.get(pid or 0, ""), key=len)
        if process == HOST or self._is_our_name(name):
            return True
        if name and self._package:
            return False
        if pid in self._tool_pids:
            return True
        if self._tool_pids or any(map(self._is_our_name, self._names.values())):
            return False
        return not (name and (self._replayer_seen or self._launched)) and pid not in self._background_pids

    def _reported(self, pid: int | None, name: str, message: str) -> Process:
        self.name(pid, name)
        if pid in self._names and (adj := _ADJ.search(message)) and int(adj[1]) > _LAST_VISIBLE_ADJ:
            self._background_pids.add(pid)
        return pid, name

    def _is_our_name(self, name: str) -> bool:
        package = self._package or self._launched
        if not package:
            return bool(_REPLAYER_NAME.search(name))
        # The kernel keeps only the end of a long name.
        return name.partition(":")[0] == package or (len(name) == _KERNEL_NAME_LENGTH and package.endswith(name))
