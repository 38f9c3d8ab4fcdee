"""Child processes that never outlive their welcome."""

import contextlib
import ctypes
import os
import signal
import subprocess
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

_PR_SET_PDEATHSIG = 1
_POLL_SECONDS = 0.005
_libc = ctypes.CDLL(None)


@contextmanager
def child(
    argv: Sequence[str], env: Mapping[str, str] | None = None, *, stop: int = signal.SIGKILL, **popen: Any
) -> Iterator["subprocess.Popen[bytes]"]:
    """Start a process that ends, with all that it started, when the block does or when this thread is killed."""
    popen.setdefault("stdin", subprocess.DEVNULL)
    with subprocess.Popen(
        argv, env=env, start_new_session=True, preexec_fn=lambda: _libc.prctl(_PR_SET_PDEATHSIG, stop), **popen
    ) as process:
        try:
            yield process
        finally:
            _end_tree(process, stop)


def wait(process: "subprocess.Popen[bytes]", timeout: float) -> int | None:
    """The exit code, or None if the process is still running after `timeout` seconds."""
    # Popen.wait looks only every 50 ms, which every replay would pay, and conda's Python has no os.pidfd_open.
    deadline = time.monotonic() + timeout
    while process.poll() is None and time.monotonic() < deadline:
        time.sleep(_POLL_SECONDS)
    return process.returncode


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
