"""Child processes that never outlive their welcome."""

import contextlib
import ctypes
import os
import signal
import subprocess
import threading
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

_PR_SET_PDEATHSIG = 1
_PR_SET_CHILD_SUBREAPER = 36
_POLL_SECONDS = 0.005
_libc = ctypes.CDLL(None)


@contextmanager
def child(
    argv: Sequence[str], env: Mapping[str, str] | None = None, *, stop: int = signal.SIGKILL, **popen: Any
) -> Iterator["subprocess.Popen[bytes]"]:
    """Start a process that ends, with all that it started, when the block does or when this thread is killed."""

    def prepare() -> None:
        _libc.prctl(_PR_SET_PDEATHSIG, stop)
        _libc.prctl(_PR_SET_CHILD_SUBREAPER, 1)  # what it detaches stays among its descendants while it lives

    popen.setdefault("stdin", subprocess.DEVNULL)
    with subprocess.Popen(argv, env=env, start_new_session=True, preexec_fn=prepare, **popen) as process:
        try:
            yield process
        finally:
            _end_tree(process, stop)


@contextmanager
def child_with_daemons(
    argv: Sequence[str], env: Mapping[str, str], **popen: Any
) -> Iterator["subprocess.Popen[bytes]"]:
    """Like `child`, but what it has detached ends too if the process itself ends first. A variable marks those."""
    mark = os.urandom(8).hex()
    try:
        with child(argv, {**env, "SWAPSHOT_FAMILY": mark}, **popen) as process:
            yield process
    finally:
        for folder in (folder for folder in Path("/proc").iterdir() if folder.name.isdecimal()):
            with contextlib.suppress(OSError):
                if f"SWAPSHOT_FAMILY={mark}".encode() in (folder / "environ").read_bytes():
                    os.kill(int(folder.name), signal.SIGKILL)


class Exit(NamedTuple):
    code: int | None = None  # None while it runs
    cpu_seconds: float = 0  # with the children that it waited for


def wait(process: "subprocess.Popen[bytes]", timeout: float) -> int | None:
    """The exit code, or None if the process is still running after `timeout` seconds."""
    return wait_for_exit(process, timeout).code


def wait_for_exit(process: "subprocess.Popen[bytes]", timeout: float) -> Exit:
    # Popen.wait looks only every 50 ms, which every replay would pay, and conda's Python has no os.pidfd_open.
    deadline = time.monotonic() + timeout
    while process.returncode is None:
        pid, status, usage = os.wait4(process.pid, os.WNOHANG)
        if pid:
            process.returncode = os.waitstatus_to_exitcode(status)
            return Exit(process.returncode, usage.ru_utime + usage.ru_stime)
        if time.monotonic() >= deadline:
            break
        time.sleep(_POLL_SECONDS)
    return Exit(process.returncode)


def supervise(argv: Sequence[str], env: Mapping[str, str]) -> tuple[int, bool]:
    """Run a program to its end, and pass our signals on. Gives its exit code, and whether it was interrupted."""
    interrupted = False

    def send(number: int) -> None:
        with contextlib.suppress(ProcessLookupError):
            os.killpg(process.pid, number)

    def interrupt(*_: object) -> None:
        nonlocal interrupted
        send(signal.SIGKILL if interrupted else signal.SIGINT)
        interrupted = True

    def pause(*_: object) -> None:
        send(signal.SIGSTOP)
        os.kill(os.getpid(), signal.SIGSTOP)
        send(signal.SIGCONT)

    signal.signal(signal.SIGINT, signal.default_int_handler)  # if we ignored it, so would the child
    with child(argv, env) as process:
        handlers = {signal.SIGINT: interrupt, signal.SIGTERM: interrupt, signal.SIGTSTP: pause}
        before = {number: signal.signal(number, handler) for number, handler in handlers.items()}
        exit_code = process.wait()
        for number, handler in before.items():
            signal.signal(number, handler)
    return exit_code, interrupted


def interrupt_on_termination() -> None:
    """Have SIGTERM raise KeyboardInterrupt, so that replayers are ended and phones restored."""
    signal.signal(signal.SIGTERM, signal.default_int_handler)


def end_with_parent(pid: int) -> None:
    """Terminate this process once that one is no longer its parent, as after kill -9, which cannot be passed on."""

    def watch() -> None:
        while os.getppid() == pid:
            time.sleep(0.2)
        os.kill(os.getpid(), signal.SIGTERM)

    threading.Thread(target=watch, daemon=True).start()


def fatal_signal(exit_code: int) -> str:
    """The signal that ended a process, if one did. A wrapping shell reports its child's as 128 plus the number."""
    number = -exit_code if exit_code < 0 else exit_code - 128
    if 0 < number < signal.SIGRTMIN - 2:
        return signal.Signals(number).name
    return f"signal {number}" if exit_code < 0 else ""


def usable_cores() -> int:
    return len(os.sched_getaffinity(0))


def on_one_core() -> None:
    """Keep this thread, and the processes that it starts, on the last core."""
    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})


def _end_tree(process: "subprocess.Popen[bytes]", stop: int) -> None:
    if process.poll() is None:
        import psutil

        # A descendant may have left the process group.
        for descendant in psutil.Process(process.pid).children(recursive=True):
            with contextlib.suppress(psutil.Error):
                descendant.kill()
        process.send_signal(stop)
        wait(process, 5)
    with contextlib.suppress(ProcessLookupError):
        os.killpg(process.pid, signal.SIGKILL)
