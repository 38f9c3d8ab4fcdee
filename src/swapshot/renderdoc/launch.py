"""Run one of `programs` in a child process: RenderDoc's module suits one interpreter only, prints, and can crash."""

import json
import os
import select
import subprocess
import tempfile
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

from swapshot.host.processes import child, fatal_signal, wait

_BOOTSTRAP = Path(__file__).with_name("programs") / "bootstrap.py"
_TAIL_BYTES = 4096


class Program:
    """A running program, and what it tells."""

    def __init__(self, process: "subprocess.Popen[bytes]", printed: IO[bytes]) -> None:
        self._process = process
        self._printed = printed
        self.ended = False

    def hear(self, timeout: float) -> dict[str, Any]:
        """The next facts; none if the time runs out or the program has `ended`."""
        assert self._process.stdout
        if not select.select([self._process.stdout], [], [], max(timeout, 0))[0]:
            return {}
        line = self._process.stdout.readline()
        self.ended = not line.endswith(b"\n")
        return {} if self.ended else dict(json.loads(line))

    def hear_all(self, timeout: float) -> dict[str, Any]:
        deadline = time.monotonic() + timeout
        facts: dict[str, Any] = {}
        while news := self.hear(deadline - time.monotonic()):
            facts |= news
        return facts

    def fate(self) -> str:
        """For a program that did not finish its work, a clause such as "was killed by SIGSEGV"."""
        exit_code = wait(self._process, 5) if self.ended else None
        if exit_code is None:
            return "timed out"
        if exit_code < 0:
            return f"was killed by {fatal_signal(exit_code)}"
        size = os.fstat(self._printed.fileno()).st_size
        tail = os.pread(self._printed.fileno(), _TAIL_BYTES, max(size - _TAIL_BYTES, 0)).decode(errors="replace")
        last_line = tail.strip().rpartition("\n")[2]
        return f"exited with code {exit_code}" + (f" ({last_line})" if last_line else "")


@contextmanager
def launch(
    python: Path, module: Path, program: str, arguments: Mapping[str, object], env: Mapping[str, str] | None = None
) -> Iterator[Program]:
    argv = [str(python), "-I", "-S", str(_BOOTSTRAP), str(module), program, json.dumps(arguments)]
    with (
        tempfile.TemporaryFile() as printed,
        # Unbuffered, or `select` would miss lines that were read ahead.
        child(argv, {**os.environ, **(env or {})}, stdout=subprocess.PIPE, stderr=printed, bufsize=0) as process,
    ):
        yield Program(process, printed)
