"""Processes on Linux and macOS. `processes` is the way in."""

import contextlib
import ctypes
import os
import signal
import subprocess
import sys
import time
from collections.abc import Callable, Mapping, Sequence
from typing import Any

KILL = signal.SIGKILL
STOP_REQUESTS = (signal.SIGTERM,)

_PR_SET_PDEATHSIG = 1
_PR_SET_CHILD_SUBREAPER = 36
_NAMED_SIGNALS = range(1, 32)
_libc = ctypes.CDLL(None)


def apart(stop: int) -> dict[str, Any]:
    """Popen's arguments for a child that Ctrl-C does not reach. On Linux it gets `stop` when this thread is killed."""

    def prepare() -> None:
        _libc.prctl(_PR_SET_PDEATHSIG, stop)
        _libc.prctl(_PR_SET_CHILD_SUBREAPER, 1)  # what it detaches stays among its descendants while it lives

    return {"start_new_session": True, "preexec_fn": prepare if sys.platform == "linux" else None}


def reap(process: "subprocess.Popen[bytes]") -> float | None:
    """The CPU time of a process that has ended, with that of the children that it waited for."""
    pid, status, usage = os.wait4(process.pid, os.WNOHANG)
    if not pid:
        return None
    process.returncode = os.waitstatus_to_exitcode(status)
    return usage.ru_utime + usage.ru_stime


def end_group(process: "subprocess.Popen[bytes]") -> None:
    _send(process, KILL)


def supervise(argv: Sequence[str], env: Mapping[str, str], meanwhile: Callable[[], None]) -> tuple[int, bool]:
    interrupted = False

    def interrupt(*_: object) -> None:
        nonlocal interrupted
        _send(process, KILL if interrupted else signal.SIGINT)
        interrupted = True

    def pause(*_: object) -> None:
        _send(process, signal.SIGSTOP)
        os.kill(os.getpid(), signal.SIGSTOP)
        _send(process, signal.SIGCONT)

    signal.signal(signal.SIGINT, signal.default_int_handler)  # if we ignored it, so would the child
    with subprocess.Popen(argv, env=env, stdin=subprocess.DEVNULL, **apart(KILL)) as process:
        try:
            handlers = {signal.SIGINT: interrupt, signal.SIGTERM: interrupt, signal.SIGTSTP: pause}
            before = {number: signal.signal(number, handler) for number, handler in handlers.items()}
            meanwhile()
            exit_code = process.wait()
            for number, handler in before.items():
                signal.signal(number, handler)
        finally:
            end_group(process)
    return exit_code, interrupted


def await_orphaning(pid: int) -> None:
    while os.getppid() == pid:
        time.sleep(0.2)


def interrupt_self() -> None:
    os.kill(os.getpid(), signal.SIGTERM)


def fatal_signal(exit_code: int) -> str:
    """A wrapping shell reports its child's as 128 plus the number."""
    number = -exit_code if exit_code < 0 else exit_code - 128
    if number in _NAMED_SIGNALS:
        return signal.Signals(number).name
    return f"signal {number}" if exit_code < 0 else ""


def _send(process: "subprocess.Popen[bytes]", number: int) -> None:
    with contextlib.suppress(ProcessLookupError, PermissionError):  # macOS says the latter of a group that has ended
        os.killpg(process.pid, number)
