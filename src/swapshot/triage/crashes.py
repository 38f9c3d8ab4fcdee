"""Gathers the lines of a log into crashes, each with the stack of the thread that died."""

import re
from collections import deque
from dataclasses import dataclass, field
from itertools import dropwhile

from swapshot.triage.frames import Frame, apitrace_frame, codexl_frame, gdb_frame, tombstone_frame
from swapshot.triage.lines import Line
from swapshot.triage.reports import REPORTS

# In the form of `shape_of`. Stacks are read only in the lines that follow one of these.
OPENERS = (
    *(b"*** *** ***", b">>> ", b"# pc "),  # tombstones
    *(b"caught signal", b"an unhandled exception"),  # apitrace
    *(b"received signal", b"terminated with signal", b"# x", b"#  "),  # gdb
    b" - x",  # CodeXL
    *(report.opener for report in REPORTS.values()),
)

_MOST_CRASHES = 200
_MOST_FRAMES = 64

_TOMBSTONE_PROCESS = re.compile(r"(?:pid: (\d{1,9}), tid: .*)?>>> (\S+) <<<")
_TOMBSTONE_FACTS = {
    "os": re.compile(r"Build fingerprint: '(.+)'"),
    "abi": re.compile(r"ABI: '(.+)'"),
    "signal": re.compile(r"signal \d+ \((SIG\w+)\)"),
    "cause": re.compile(r"(?:Cause|Abort message): '?(.+?)'?$"),
}
_APITRACE_START = re.compile(r"warning: caught signal \d+|(?:^|\b(\d+): error: )caught an unhandled exception")
_APITRACE_MODULE = re.compile(r"retrace|(?:glx|egl)trace|trace_replay")
_GDB_START = re.compile(
    r"(?:Program|Thread (\d+)[\d.]*(?: \".*\")?) (?:received|terminated with) signal (SIG(?:SEGV|ABRT|BUS|ILL|FPE|SYS))"
)
_GDB_THREAD = re.compile(r"Thread (\d+)[\d.]* \(.*:$")


@dataclass
class Crash:
    position: int
    style: str
    headline: str = ""
    pid: int | None = None
    process: str = ""
    thread: str = ""  # gdb's number for it
    frames: list[Frame] = field(default_factory=list)
    facts: dict[str, str] = field(default_factory=dict)
    listening: bool = True  # false while frames are another thread's

    def add(self, frame: Frame) -> None:
        if self.frames and frame.number < self.frames[-1].number:
            self.listening = False
        if self.listening and len(self.frames) < _MOST_FRAMES:
            self.frames.append(frame)

    def stack(self) -> list[Frame]:
        """Without the signal handler, which is on top whoever crashed."""
        if self.style == "apitrace":  # its handler ends where the system's return from the signal stands
            return list(dropwhile(lambda frame: _APITRACE_MODULE.search(frame.module_name), self.frames))
        marks = [index for index, frame in enumerate(self.frames) if "<signal handler" in frame.text]
        return self.frames[marks[-1] + 1 :] if marks else self.frames


class CrashReader:
    def __init__(self) -> None:
        self.crashes: deque[Crash] = deque(maxlen=_MOST_CRASHES)
        self._latest: dict[int | None, Crash] = {}  # by the process that logs it, as two dumps may interleave
        self._wrapped = ""  # a gdb frame that may go on in the next line

    def read(self, line: Line) -> None:
        for reader in (self._read_tombstone, self._read_report, self._read_apitrace, self._read_gdb, self._read_codexl):
            if reader(line):
                return

    def quoted_process(self, line: Line) -> tuple[int | None, str] | None:
        """A tombstone repeats the last words of the process that it is about."""
        crash = self._current(line, "tombstone") if line.message.startswith("Abort message") else None
        return (crash.pid, crash.process) if crash and crash.process else None

    def _open(self, line: Line, style: str) -> Crash:
        # A tombstone is logged by the dumper, whose pid says nothing.
        crash = Crash(line.position, style, pid=None if style == "tombstone" else line.pid)
        if len(self._latest) > _MOST_CRASHES:
            self._latest.clear()
        self._latest[line.pid] = crash
        self.crashes.append(crash)
        return crash

    def _current(self, line: Line, style: str) -> Crash | None:
        crash = self._latest.get(line.pid)
        return crash if crash and crash.style == style else None

    def _read_tombstone(self, line: Line) -> bool:
        text, crash = line.message, self._current(line, "tombstone")
        if text.startswith("*** *** ***"):
            self._open(line, "tombstone")
        elif text.endswith("<<<") and (process := _TOMBSTONE_PROCESS.search(text)):
            if not crash or (crash.process and crash.listening):
                crash = self._open(line, "tombstone")
            if not crash.process:
                crash.pid, crash.process = int(process[1] or 0) or None, process[2]
        elif frame := tombstone_frame(text):
            # Apps also log stacks of their own accord, under other tags and without dying.
            if crash or line.tag in ("", "DEBUG"):
                (crash or self._open(line, "tombstone")).add(frame)
        else:
            if crash:
                _read_tombstone_text(crash, text)
            return False
        return True

    def _read_report(self, line: Line) -> bool:
        text, crash = line.message, self._latest.get(line.pid)
        if style := next((style for style, report in REPORTS.items() if report.start.match(text)), None):
            if style == "jvm" and self.crashes and self.crashes[-1].style == "jvm summary":
                self.crashes.pop()  # the whole stack follows its top frame
            self._open(line, style).headline = text
        elif not (crash and crash.listening and (report := REPORTS.get(crash.style))):
            return False
        elif frame := report.frame_in(text):
            crash.add(frame)
        else:
            crash.listening = not report.end.match(text)
            return False
        return True

    def _read_apitrace(self, line: Line) -> bool:
        text, crash = line.message, self._current(line, "apitrace")
        if start := _APITRACE_START.search(text):
            if not crash or crash.frames:
                crash = self._open(line, "apitrace")
                crash.headline = text
            if start[1]:
                crash.facts["call"] = start[1]
        elif crash and "taking default action" in text:
            crash.listening = False
        elif crash and crash.listening and (frame := apitrace_frame(text)):
            crash.add(frame)
        else:
            return False
        return True

    def _read_gdb(self, line: Line) -> bool:
        text, crash = line.message, self._current(line, "gdb")
        wrapped = self._wrapped if line.whole.startswith((" ", "at ", "from ")) else ""
        self._wrapped = ""
        if start := _GDB_START.search(text):
            crash = self._open(line, "gdb")
            crash.headline, crash.thread, crash.facts["signal"] = text, start[1] or "1", start[2]
        elif crash and (thread := _GDB_THREAD.match(text)):
            crash.listening = thread[1] == crash.thread
        elif (frame := gdb_frame(text)) and (crash or _starts_a_backtrace(frame)):
            self._add_gdb_frame(crash or self._open(line, "gdb"), frame)
        elif crash and wrapped and (frame := gdb_frame(f"{wrapped} {text}")):
            crash.frames.pop()
            self._add_gdb_frame(crash, frame)
        else:
            return False
        return True

    def _add_gdb_frame(self, crash: Crash, frame: Frame) -> None:
        if crash.listening and frame.number == 0 and len(crash.frames) == 1:
            crash.frames.clear()  # a core file's top frame is shown before the backtrace too
        crash.add(frame)
        if crash.frames and crash.frames[-1] is frame and not (frame.module or frame.source):
            self._wrapped = frame.text if len(frame.text) < 4000 else ""

    def _read_codexl(self, line: Line) -> bool:
        if frame := codexl_frame(line.message):
            (self._current(line, "codexl") or self._open(line, "codexl")).add(frame)
        return frame is not None


def _starts_a_backtrace(frame: Frame) -> bool:
    return frame.number == 0 and bool(frame.module or frame.source or (" in " in frame.text and "0x" in frame.text))


def _read_tombstone_text(crash: Crash, text: str) -> None:
    if crash.frames:
        if text.startswith(("--- --- ---", "backtrace:")):
            crash.listening = False
        return
    for name, pattern in _TOMBSTONE_FACTS.items():
        if found := pattern.match(text):
            crash.facts.setdefault(name, found[1])
            if name == "signal":
                crash.headline = text
