"""Put RenderDoc into a program on this machine, and queue a frame before the program can draw it.

hold.c does the part inside the program.
"""

import contextlib
import os
import socket
import socketserver
import tempfile
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from msgspec.structs import replace

from swapshot.host.compiler import CompileError, compiled
from swapshot.records.files import sha256_of
from swapshot.records.outputs import Capture
from swapshot.records.specs import Backend
from swapshot.renderdoc.control import request_capture
from swapshot.renderdoc.install import Install, find
from swapshot.renderdoc.options import capture_options

_SOURCE = Path(__file__).with_name("hold.c")
_POLL_SECONDS = 0.02
_LAST_WORD_SECONDS = 5  # for the client to pass on what a process said just before it died

_NEVER_LOADED = "RenderDoc never got into the replayer, which must be linked dynamically and be given LD_PRELOAD."


class UnavailableError(Exception):
    """Nothing can be captured on this machine. The message says why, and what to do."""


class Injection:
    """The capture of one frame from one run of a program."""

    def __init__(self, backend: Backend, frame: int, folder: Path) -> None:
        self._install = find(backend.renderdoc)
        if self._install.problem:
            raise UnavailableError(self._install.problem)
        self._frame = frame
        self._results: list[Capture] = []  # one for each process that RenderDoc was in
        self._over = threading.Event()
        self.env = _environment(self._install, backend, folder)  # on top of the backend's

    @property
    def loaded(self) -> bool:
        return bool(self._results)

    @contextmanager
    def holding(self) -> Iterator[dict[str, str]]:
        """Run the program within this block, with `env` and the yielded variables."""
        with (
            tempfile.TemporaryDirectory(prefix="swapshot-", dir="/tmp") as folder,  # a socket's path must be short
            socketserver.ThreadingUnixStreamServer(f"{folder}/hold", self._attend) as server,  # type: ignore[arg-type]
        ):
            threading.Thread(target=server.serve_forever, args=[_POLL_SECONDS], daemon=True).start()
            try:
                yield {"SWAPSHOT_HOLD": f"{folder}/hold"}
            finally:
                self._over.set()
                server.shutdown()

    def capture(self) -> Capture:
        """What came of it, once the `holding` block is over."""
        for state in ("captured", "unsupported", "missing"):
            for result in self._results:
                if result.state == state:
                    return _with_hash(result) if state == "captured" else result
        return Capture(state="missing", note=_NEVER_LOADED)

    def _attend(self, held: socket.socket, *_: object) -> None:
        """Queue the frame in one held process, and answer it each time that it waits."""
        with held.makefile() as lines:
            if not (port := lines.readline()):
                return
        answered = 0
        with request_capture(self._install, int(port), self._frame) as client:
            while not client.ended and (client.listen(_POLL_SECONDS) or not self._over.is_set()):
                if client.queued + client.knocks > answered:
                    answered += 1
                    with contextlib.suppress(OSError):  # it was killed
                        held.send(b".")
            last_word = client.wait(_LAST_WORD_SECONDS) if client.queued else None
            self._results.append(last_word or client.give_up("The application ended first."))


def _with_hash(capture: Capture) -> Capture:
    path = Path(capture.path)
    if not path.is_file():
        return replace(capture, state="missing", note=f"RenderDoc reported {path}, which is not there.")
    return replace(capture, path=os.path.relpath(path), sha256=sha256_of(path))


def _environment(install: Install, backend: Backend, folder: Path) -> dict[str, str]:
    assert install.library
    inherited = os.environ | backend.env
    env = {
        "SWAPSHOT_CAPTURE_API": backend.capture_api,
        "RENDERDOC_CAPFILE": str(folder.absolute() / "capture"),
        "RENDERDOC_CAPOPTS": capture_options(backend.soft_memory_limit),
    }
    for variable, library in (("LD_PRELOAD", _hold_library()), ("SWAPSHOT_RENDERDOC", install.library)):
        env[variable] = str(library)
        if " " in env[variable]:  # LD_PRELOAD splits at spaces; the search path does not
            env[variable] = library.name
            env["LD_LIBRARY_PATH"] = _joined(str(library.parent), (inherited | env).get("LD_LIBRARY_PATH"))
    env["LD_PRELOAD"] = _joined(env["LD_PRELOAD"], inherited.get("LD_PRELOAD"))
    if backend.capture_api == "vulkan":
        env["ENABLE_VULKAN_RENDERDOC_CAPTURE"] = "1"
    return env


def _joined(first: str, rest: str | None) -> str:
    return f"{first}:{rest}" if rest else first


def _hold_library() -> Path:
    try:
        return compiled(_SOURCE)
    except CompileError as error:
        raise UnavailableError(f"Nothing can be captured. {error}") from error
