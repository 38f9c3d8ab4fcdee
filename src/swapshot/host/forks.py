"""Run Python scripts in forks of one process that has already imported what they need. For Linux alone.

A fork has the arguments, environment, folder and signal handlers that the script would have as a program of its own.
"""

import contextlib
import gc
import os
import runpy
import signal
import socket
import subprocess
import sys
import traceback
from collections.abc import Callable, Iterator, Mapping, Sequence
from multiprocessing.connection import Connection, Pipe
from pathlib import Path
from typing import NoReturn


class Fork:
    """The part of Popen that waits for a process and ends it."""

    def __init__(self, line: Connection) -> None:
        self._line = line
        self.pid: int = line.recv()

    def wait(self) -> int:
        with self._line, contextlib.suppress(EOFError, OSError):
            return int(self._line.recv())
        return -signal.SIGKILL  # it never got to say

    def terminate(self) -> None:
        self._signal(signal.SIGTERM)

    def kill(self) -> None:
        self._signal(signal.SIGKILL)

    def _signal(self, number: int) -> None:
        with contextlib.suppress(ProcessLookupError):
            os.kill(self.pid, number)


class ForkServer:
    def __init__(self, requests: socket.socket, pid: int) -> None:
        self._requests, self.pid = requests, pid

    def start(self, argv: Sequence[str], env: Mapping[str, str]) -> Fork | None:
        """None if the server is gone. The script has not been started then."""
        ours, theirs = Pipe()
        try:
            with theirs:
                socket.send_fds(self._requests, [b"."], [theirs.fileno()])
            fork = Fork(ours)
            ours.send((list(argv), dict(env), Path.cwd()))
        except (EOFError, OSError):
            return None
        return fork


@contextlib.contextmanager
def fork_server(argv: Sequence[str], env: Mapping[str, str]) -> Iterator[ForkServer]:
    """Start a program that calls `serve`. It stays in our process group, so Ctrl-C and Ctrl-Z reach its forks."""
    ours, theirs = socket.socketpair()
    with theirs:
        descriptor = theirs.fileno()
        process = subprocess.Popen([*argv, str(descriptor)], env=env, pass_fds=[descriptor], preexec_fn=_block_ctrl_c)
    with ours, process:
        try:
            yield ForkServer(ours, process.pid)
        finally:
            process.kill()


def _block_ctrl_c() -> None:
    """It is for the forks. The server would print a traceback."""
    signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])


def serve(warm_up: Callable[[], None]) -> NoReturn:
    """Fork once for each request, until the process that sends them is gone."""
    requests = socket.socket(fileno=int(sys.argv[-1]))
    gc.disable()
    warm_up()
    gc.freeze()  # or each fork would copy every page while it looks for garbage
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)  # the kernel reaps them
    while descriptors := socket.recv_fds(requests, 1, 1)[1]:
        with Connection(descriptors[0]) as line:
            if os.fork() == 0:
                try:
                    requests.close()
                    os.set_inheritable(line.fileno(), False)
                    signal.signal(signal.SIGCHLD, signal.SIG_DFL)
                    signal.pthread_sigmask(signal.SIG_UNBLOCK, [signal.SIGINT])
                    gc.enable()
                    line.send(os.getpid())
                    line.send(_run(*line.recv()))
                finally:
                    os._exit(0)
    os._exit(0)


def _run(argv: list[str], env: dict[str, str], folder: Path) -> int:
    os.chdir(folder)
    os.environ.clear()
    os.environ.update(env)
    sys.argv = argv
    try:
        runpy.run_path(argv[0], run_name="__main__")
    except SystemExit as ending:
        if not isinstance(ending.code, int | None):
            print(ending.code, file=sys.stderr)
            return 1
        return ending.code or 0
    except Exception:
        traceback.print_exc()
        return 1
    finally:
        sys.stdout.flush()
    return 0
