"""Child processes that never outlive their welcome."""

import contextlib
import os
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

if sys.platform == "win32":
    from swapshot.host import windows as _os
else:
    from swapshot.host import posix as _os

_POLL_SECONDS = 0.005


@contextmanager
def child(
    argv: Sequence[str], env: Mapping[str, str] | None = None, *, stop: int = _os.KILL, **popen: Any
) -> Iterator["subprocess.Popen[bytes]"]:
    """Start a process that ends, with all that it started, when the block does or when this thread is killed."""
    popen.setdefault("stdin", subprocess.DEVNULL)
    with subprocess.Popen(argv, env=env, **_os.apart(stop), **popen) as process:
        try:
            yield process
        finally:
            _end_tree(process, stop)


@contextmanager
def child_with_daemons(
    argv: Sequence[str], env: Mapping[str, str], **popen: Any
) -> Iterator["subprocess.Popen[bytes]"]:
    """Like `child`, but what it has detached ends too if the process itself ends first. For Linux alone."""
    mark = os.urandom(8).hex()
    try:
        with child(argv, {**env, "SWAPSHOT_FAMILY": mark}, **popen) as process:
            yield process
    finally:
        for folder in (folder for folder in Path("/proc").iterdir() if folder.name.isdecimal()):
            with contextlib.suppress(OSError):
                if f"SWAPSHOT_FAMILY={mark}".encode() in (folder / "environ").read_bytes():
                    os.kill(int(folder.name), _os.KILL)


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
        if (cpu_seconds := _os.reap(process)) is not None:
            return Exit(process.returncode, cpu_seconds)
        if time.monotonic() >= deadline:
            break
        time.sleep(_POLL_SECONDS)
    return Exit(process.returncode)


def supervise(argv: Sequence[str], env: Mapping[str, str], meanwhile: Callable[[], None]) -> tuple[int, bool]:
    """Run a program to its end, and pass our signals on. Gives its exit code, and whether it was interrupted."""
    return _os.supervise(argv, env, meanwhile)


def interrupt_on_termination() -> None:
    """Have SIGTERM, or Ctrl-Break, raise KeyboardInterrupt, so that replayers are ended and phones restored."""
    for number in _os.STOP_REQUESTS:
        signal.signal(number, signal.default_int_handler)
    sys.unraisablehook = _repeat_lost_interrupt


def _repeat_lost_interrupt(lost: "sys.UnraisableHookArgs") -> None:
    """Python drops an exception in a finalizer or a fork's hook. A signal that comes during a fork lands in one."""
    if lost.exc_type is not KeyboardInterrupt:
        sys.__unraisablehook__(lost)
        return
    later = threading.Timer(_POLL_SECONDS, _os.interrupt_self)  # it would be dropped in here too
    later.daemon = True
    later.start()


def end_with_parent(pid: int) -> None:
    """Interrupt this process once that one is gone, as after kill -9, which cannot be passed on."""
    _when_orphaned(pid, _os.interrupt_self)


def die_with_parent(pid: int) -> None:
    """For a program under `supervise`. Linux sees to that by itself."""
    if sys.platform != "linux":
        _when_orphaned(pid, lambda: os._exit(1))


def _when_orphaned(pid: int, act: Callable[[], None]) -> None:
    def watch() -> None:
        _os.await_orphaning(pid)
        act()

    threading.Thread(target=watch, daemon=True).start()


def fatal_signal(exit_code: int) -> str:
    """The signal or exception that ended a process, if one did."""
    return _os.fatal_signal(exit_code)


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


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
    _os.end_group(process)
