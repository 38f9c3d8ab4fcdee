"""What Android itself recorded about a run: its log, and why the process ended."""

import re
import tempfile
from collections.abc import Collection, Iterable, Iterator

from swapshot.android.adb import Phone

_LINE = re.compile(r"\S+ \S+ +(?P<pid>\d+) +\d+ \w ")  # logcat's `threadtime` format
_SYSTEM_CRASH = re.compile(r"Fatal signal \d+.*\(system_server\)|\bF system_server|FATAL EXCEPTION IN SYSTEM PROCESS")


def clock(phone: Phone) -> str:
    """The phone's time, as logcat takes it. The log is never cleared: it is the user's too."""
    seconds, _, fraction = phone.must("date", "+%s.%N").partition(".")
    return f"{seconds}.{fraction[:3] if fraction.isdigit() else '000'}"


def logcat(phone: Phone, since: str, package: str, pids: Collection[int]) -> list[str]:
    """The lines that concern the app, and any crash of Android's system server."""
    with tempfile.TemporaryFile() as raw:
        phone.stream(("logcat", "-d", "-b", "main,system,crash", "-v", "threadtime", "-T", since), raw)

        def lines() -> Iterator[str]:
            raw.seek(0)
            yield from (line.decode(errors="replace").rstrip() for line in raw)

        return list(concerning(lines(), package, {*pids, *writers_for(lines(), package)}))


def writers_for(lines: Iterable[str], package: str) -> Iterator[int]:
    """The processes that logged for the app: its own, even if it died unseen, and the one that dumped its crash."""
    for line in lines:
        if started := re.search(rf"Start proc (\d+):{re.escape(package)}[/:]", line):
            yield int(started[1])
        elif f">>> {package} <<<" in line and (head := _LINE.match(line)):
            yield int(head["pid"])


def concerning(lines: Iterable[str], package: str, pids: Collection[int]) -> Iterator[str]:
    named = re.compile(rf"(?<![\w.]){re.escape(package)}(?!\.?\w)")
    for line in lines:
        head = _LINE.match(line)
        if (head and int(head["pid"]) in pids) or named.search(line) or _SYSTEM_CRASH.search(line):
            yield line


def system_crash(lines: Iterable[str]) -> str:
    return next((line for line in lines if _SYSTEM_CRASH.search(line)), "")


def exit_record(phone: Phone, package: str, pids: Collection[int]) -> str:
    """Android's record of the process's end, from API 30. Read it before stopping the app adds another."""
    blocks = phone.ask("dumpsys", "activity", "exit-info", package).out.split("ApplicationExitInfo")
    ours = (block for block in blocks if any(int(pid) in pids for pid in re.findall(r"\bpid=(\d+)", block)))
    return " ".join(next(ours, "").split())


def how_it_died(lines: list[str], record: str, package: str) -> str:
    """Completes "The app ..."."""
    log = "\n".join(line for line in lines if not _SYSTEM_CRASH.search(line))
    if "LOW_MEMORY" in record or re.search(rf"(?:Kill|Killing|Reclaim) '{re.escape(package)}'", log):
        return "was killed for lack of memory"
    if signal := re.search(r"signal \d+ \((SIG\w+)\)", log):
        return f"crashed with {signal[1]}"
    if "FATAL EXCEPTION" in log or "APP CRASH" in record:
        return "crashed"
    if reason := re.search(r"reason=\d+ \((SIGNALED|ANR|USER REQUESTED)\)", record):
        return f"was killed ({reason[1]})"
    return "ended without a result"
