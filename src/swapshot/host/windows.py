"""Processes and files on Windows. `processes` and `files` are the way in."""

import contextlib
import ctypes
import os
import signal
import subprocess
import sys
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

import psutil

assert sys.platform == "win32"

import msvcrt  # noqa: E402

KILL = signal.SIGTERM  # which no process can catch
STOP_REQUESTS = (signal.SIGTERM, signal.SIGBREAK)

_FILE_BASIC_INFO = 0
_TICKS_BEFORE_1970 = 116_444_736 * 10**9  # of 100 ns
_FIRST_EXCEPTION = 0xC0000000


def apart(_stop: int) -> dict[str, Any]:
    """Popen's arguments for a child that Ctrl-C does not reach."""
    return {"creationflags": subprocess.CREATE_NEW_PROCESS_GROUP}


def reap(process: "subprocess.Popen[bytes]") -> float | None:
    """The CPU time of a process that has ended, which only a replay on this machine would need."""
    return None if process.poll() is None else 0


def end_group(_process: "subprocess.Popen[bytes]") -> None:
    """Windows has no way to find what a process that has ended left behind."""


def supervise(argv: Sequence[str], env: Mapping[str, str], meanwhile: Callable[[], None]) -> tuple[int, bool]:
    """The console sends Ctrl-C to all its processes, so there is nothing to pass on."""
    interrupted = False

    def interrupt(*_: object) -> None:
        nonlocal interrupted
        if interrupted:
            _end_all(process.pid)
        interrupted = True

    with subprocess.Popen(argv, env={**env, "PYTHONUTF8": "1"}, stdin=subprocess.DEVNULL) as process:
        before = {number: signal.signal(number, interrupt) for number in (signal.SIGINT, signal.SIGBREAK)}
        meanwhile()
        while process.returncode is None:
            with contextlib.suppress(subprocess.TimeoutExpired):  # no handler runs during a wait
                process.wait(0.2)
        for number, handler in before.items():
            signal.signal(number, handler)
    return process.returncode, interrupted


def _end_all(pid: int) -> None:
    with contextlib.suppress(psutil.Error):
        for member in [*psutil.Process(pid).children(recursive=True), psutil.Process(pid)]:
            with contextlib.suppress(psutil.Error):
                member.kill()


def await_orphaning(pid: int) -> None:
    """A shell and a launcher stand between us and that process, and they outlive it."""
    with contextlib.suppress(psutil.NoSuchProcess):
        psutil.Process(pid).wait()


def interrupt_self() -> None:
    signal.raise_signal(signal.SIGINT)


def fatal_signal(exit_code: int) -> str:
    return f"exception {exit_code:#x}" if exit_code >= _FIRST_EXCEPTION else ""


def change_time_ns(path: Path | str) -> int:
    times = (ctypes.c_int64 * 5)()  # of creation, access, writing and change; then the attributes
    descriptor = os.open(path, os.O_RDONLY)
    try:
        handle = ctypes.c_void_p(msvcrt.get_osfhandle(descriptor))
        if not ctypes.windll.kernel32.GetFileInformationByHandleEx(
            handle, _FILE_BASIC_INFO, times, ctypes.sizeof(times)
        ):
            raise ctypes.WinError()
    finally:
        os.close(descriptor)
    return int(max(times[0], times[2], times[3]) - _TICKS_BEFORE_1970) * 100  # FAT keeps no time of change
