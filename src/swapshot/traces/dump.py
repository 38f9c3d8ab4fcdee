"""The calls of an apitrace file, streamed from `apitrace dump`."""

import re
import subprocess
import tempfile
import threading
import time
from collections.abc import Generator, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from pathlib import Path

from swapshot.host.processes import child
from swapshot.host.system import find_program
from swapshot.records.errors import StepError, step_error
from swapshot.traces.faults import damaged, missing_program
from swapshot.traces.kinds import kind_of_file
from swapshot.traces.reader import Call

_LINE = re.compile(r"(\d+) @([0-9a-f]+) (([^(]*)\(.*)")
_MAX_PLAUSIBLE_VERSION = 20
_program = ContextVar("apitrace", default="apitrace")


@contextmanager
def reading_with(program: str) -> Iterator[None]:
    """Within the block, this program is `apitrace`, if it can be found."""
    token = _program.set(program if find_program(program) else _program.get())
    try:
        yield
    finally:
        _program.reset(token)


@dataclass(frozen=True)
class Dump:
    path: Path
    name: str  # for errors
    timeout: float

    def calls(self, *options: str) -> Generator[Call, None, None]:
        if not (program := find_program(_program.get())):
            raise missing_program("apitrace", self.name)
        # With --multiline=no a call is one line, whatever its strings hold.
        argv = [str(program), "dump", "--color=never", "--multiline=no", "--thread-ids", *options]
        deadline = time.monotonic() + self.timeout
        with (
            tempfile.TemporaryFile() as log,
            # apitrace for Windows takes its arguments in the system's code page, which may lack a folder's letters.
            child([*argv, f"./{self.path.name}"], cwd=self.path.parent, stdout=subprocess.PIPE, stderr=log) as dump,
        ):
            assert dump.stdout
            watchdog = threading.Timer(self.timeout, dump.kill)
            watchdog.daemon = True
            watchdog.start()
            try:
                for line in dump.stdout:
                    if found := _LINE.match(line.decode(errors="replace").rstrip("\r\n")):
                        yield Call(int(found[1]), int(found[2], 16), found[4], found[3])
                exit_code = dump.wait()
            finally:
                watchdog.cancel()
                dump.kill()  # it has no children, and this is quicker than looking for them
                dump.wait()
            if exit_code and time.monotonic() >= deadline:
                raise self._timed_out()
            log.seek(0)
            complaint = log.read(2000).decode(errors="replace").strip()
            if exit_code or "error: " in complaint:
                raise self._refused(complaint or f"apitrace dump ended with code {exit_code}")

    def _timed_out(self) -> StepError:
        cause = f"apitrace took more than {self.timeout:g} s to read {self.name}."
        return step_error(cause, kind="timeout", blame="config", remedy="Raise {}.", column="timeout")

    def _refused(self, complaint: str) -> StepError:
        version = re.search(r"unsupported trace format version (\d+)", complaint)
        is_trace = kind_of_file(self.path) in ("apitrace", "gzip")
        if is_trace and version and int(version[1]) <= _MAX_PLAUSIBLE_VERSION:
            cause = f"{self.name} has trace format {version[1]}, which is too new for this apitrace."
            remedy = "Install a newer apitrace."
            return step_error(cause, kind="replayer-too-old", blame="replayer", remedy=remedy, evidence=complaint)
        return damaged(self.name, "is damaged" if is_trace else "is not a trace, or is a damaged one", complaint)
