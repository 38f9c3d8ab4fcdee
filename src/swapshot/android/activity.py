"""Start an app's activity, wait for its result, and fetch what it wrote."""

import json
import re
import time
from collections.abc import Mapping
from pathlib import Path, PurePosixPath
from typing import Literal

from msgspec import Struct

from swapshot.android.adb import SYSTEM_DOWN, Phone, one_line, script
from swapshot.android.errors import PhoneUnfitError
from swapshot.android.waiting import until

_LEAVES_ITS_FOLDER = re.compile(r"(^|/)\.\.(/|$)|[\\:]")  # the last two on Windows
_POLL_SECONDS = (0.05, 1.0)  # at first, and at most
_GONE_SECONDS = 3  # `pidof` can miss a live process, which counts as gone once every poll has missed it for this long
_CUT_RESULT_SECONDS = 3  # the result file is written in place; it counts as cut once it stays unfinished this long
_START_SECONDS = 15  # Android itself gives a new process 10
# An exception's cause is on the line after its heading.
_START_ERROR = re.compile(r"^(?:Exception occurred.*:\s+|Error|Exception|Security exception|cmd: ).*", re.MULTILINE)


class Long(int):
    """An extra that the app reads as a 64-bit number. An extra of the wrong type is silently ignored."""


Extra = str | bool | int


class AppRun(Struct, frozen=True, kw_only=True):
    ending: Literal["finished", "died", "timed-out"]
    pids: frozenset[int]  # empty if the process was never seen


def extra_arguments(extras: Mapping[str, Extra]) -> list[str]:
    flags = {str: "--es", bool: "--ez", int: "--ei", Long: "--el"}
    return [
        word
        for key, value in extras.items()
        for word in (flags[type(value)], key, str(value).lower() if isinstance(value, bool) else str(value))
    ]


def start(phone: Phone, package: str, activity: str, action: str, extras: Mapping[str, Extra]) -> None:
    """Start it in a new process, which the journal must be ready to stop."""
    # Not with -W, which may never return if the app draws no frame.
    argv = ["am", "start", "-S", *(["-a", action] if action else []), "-n", f"{package}/{activity}"]
    reply = phone.do(*argv, *extra_arguments(extras))
    # The exit code is 0 on errors before Android 16.
    errors = _START_ERROR.findall(reply.text)
    if not errors and not reply.code:
        until(lambda: running(phone, package), _START_SECONDS, _POLL_SECONDS[0])  # it may have died already
        return
    if any(sign in reply.text for sign in SYSTEM_DOWN):
        raise phone.refusal(f"start {package}", reply.text)
    cause = f"{package} did not start on phone {phone.serial}: {one_line(errors[-1] if errors else reply.text)}"
    remedy = "Check the backend's `package`, `activity` and `action`."
    raise PhoneUnfitError(phone.serial, cause, kind="app-not-started", blame="config", remedy=remedy)


def watch(phone: Phone, package: str, result: str, timeout: float) -> AppRun:
    """Wait for the app's JSON result file. A live process proves nothing: it outlasts its activity."""
    poll = script('echo "$(pidof "$1")."; run-as "$1" cat "$2"', package, result)
    deadline = time.monotonic() + timeout
    pause, longest_pause = _POLL_SECONDS
    pids: frozenset[int] = frozenset()
    missed_since: float | None = None
    first_seen: dict[str, float] = {}
    while True:
        reply, now = phone.ask(*poll), time.monotonic()
        listed, _, text = reply.out.partition(".")
        alive = frozenset(int(word) for word in listed.split() if word.isdecimal())
        pids = pids or alive
        if alive and alive.isdisjoint(pids):  # Android started it again, and a second try must not count
            return AppRun(ending="died", pids=pids)
        cut = not reply.code and now - first_seen.setdefault(text, now) > _CUT_RESULT_SECONDS
        if (not reply.code and _is_json(text)) or (cut and alive):  # if it died while writing, that is the cause
            return AppRun(ending="finished", pids=pids)
        if alive:
            missed_since = None
        elif missed_since is None:
            missed_since = now
        limit = deadline if missed_since is None else missed_since + _GONE_SECONDS
        if now >= limit:
            return AppRun(ending="timed-out" if alive else "died", pids=pids)
        time.sleep(min(pause, limit - now))
        pause = min(pause * 1.1, longest_pause)


def running(phone: Phone, package: str) -> bool:
    return bool(phone.ask("pidof", package).out)


def write_file(phone: Phone, package: str, path: str, text: str) -> None:
    """For a few kilobytes at most: the text travels in the command."""
    reply = phone.do("run-as", package, *script('printf %s "$2" >"$1"', path, text))
    if reply.code:
        raise phone.refusal(f"write {path}", reply.text)


def fetch_folder(phone: Phone, package: str, folder: str, target: Path, log_bytes: int) -> None:
    """Copy the files of a private folder here. A log is cut at `log_bytes`, and empty if it cannot be read."""
    names = phone.must("run-as", package, *script('cd "$1" && find . -type f', folder)).splitlines()
    for name in (PurePosixPath(name) for name in names if not _LEAVES_ITS_FOLDER.search(name)):
        (target / name).parent.mkdir(parents=True, exist_ok=True)
        read = ("head", "-c", str(log_bytes)) if name.suffix == ".log" else ("cat",)
        with (target / name).open("wb") as sink:
            reply = phone.stream(("run-as", package, *read, f"{folder}/{name}"), sink)
        if reply.code and name.suffix != ".log":
            raise phone.refusal(f"read {name}", reply.text)


def _is_json(text: str) -> bool:
    try:
        json.loads(text)
    except ValueError:
        return False
    return True
