"""Put RenderDoc into a program on this machine, and queue frames before the program can draw them.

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
from swapshot.records.aim import Aim, Heard
from swapshot.records.outputs import Capture
from swapshot.records.specs import Backend
from swapshot.renderdoc import container
from swapshot.renderdoc.control import Client, request_capture
from swapshot.renderdoc.install import Install, find
from swapshot.renderdoc.options import capture_options
from swapshot.renderdoc.vulkan_layer import layer_variables

_SOURCE = Path(__file__).with_name("hold.c")
_PREFIX = "capture"
_POLL_SECONDS = 0.02
_LAST_WORD_SECONDS = 5  # for the client to pass on what a process said just before it died

_NEVER_LOADED = "RenderDoc never got into the replayer, which must be linked dynamically and be given LD_PRELOAD."


class UnavailableError(Exception):
    """Nothing can be captured on this machine. The message says why, and what to do."""


class Injection:
    """The captures from one run of a program."""

    def __init__(self, backend: Backend, aim: Aim, folder: Path) -> None:
        install = find(backend.renderdoc)
        if obstacle := install.cannot_capture(backend.capture_api):
            raise UnavailableError(obstacle)
        self._aim, self._folder = aim, folder
        self._clients: list[Client] = []  # one for each process that RenderDoc was in
        self._over = threading.Event()
        self.env = _environment(install, backend, folder)  # on top of the backend's

    @property
    def loaded(self) -> bool:
        return bool(self._clients)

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

    def captures(self) -> dict[int, Capture]:
        """By frame, once the `holding` block is over. Files count, as a crash at exit can take the news with it."""
        told = {frame: made for client in self._clients for frame, made in client.captures.items()}
        found = {}
        for frame in self._aim.frames:
            path = Path(told[frame].path) if frame in told else self._folder / f"{_PREFIX}_frame{frame}.rdc"
            if path.is_file() and (frame in told or not container.damage(path)):
                made = told.get(frame) or _untold(path, frame)
                found[frame] = replace(made, path=os.path.relpath(path), renderdoc_version=container.written_by(path))
        return found

    def heard(self) -> Heard:
        heard = (client.heard for client in self._clients)
        drawing = max(heard, key=lambda one: (one.presented, one.windows, one.queued), default=Heard())
        return replace(drawing, frames=tuple(self.captures()))

    def no_capture(self) -> Capture:
        reasons = [client.no_capture() for client in sorted(self._clients, key=lambda one: not one.heard.presented)]
        never_loaded = Capture(state="missing", note=_NEVER_LOADED)
        return min(reasons, key=lambda reason: reason.state != "unsupported", default=never_loaded)

    def _attend(self, held: socket.socket, *_: object) -> None:
        """Queue the frames in one held process, and answer it each time that it waits."""
        with held.makefile() as lines:
            if not (port := lines.readline()):
                return
        answered = 0
        with request_capture(int(port), self._aim) as client:
            while not client.ending and (client.listen(_POLL_SECONDS) or not self._over.is_set()):
                if client.queued + client.knocks > answered:
                    answered += 1
                    with contextlib.suppress(OSError):  # it was killed
                        held.send(b".")
            client.wait(_LAST_WORD_SECONDS if client.queued else 0)
            self._clients.append(client)


def _untold(path: Path, frame: int) -> Capture:
    api = container.api_in(container.head_of(path))
    return Capture(state="captured", frame=frame, api=api, byte_size=path.stat().st_size)


def _environment(install: Install, backend: Backend, folder: Path) -> dict[str, str]:
    assert install.library
    inherited = os.environ | backend.env
    env = {
        "SWAPSHOT_CAPTURE_API": backend.capture_api,
        "RENDERDOC_CAPFILE": str(folder.absolute() / _PREFIX),
        "RENDERDOC_CAPOPTS": capture_options(backend.soft_memory_limit),
    }
    for variable, library in (("LD_PRELOAD", _hold_library()), ("SWAPSHOT_RENDERDOC", install.library)):
        env[variable] = str(library)
        if " " in env[variable]:  # LD_PRELOAD splits at spaces; the search path does not
            env[variable] = library.name
            env["LD_LIBRARY_PATH"] = _joined(str(library.parent), (inherited | env).get("LD_LIBRARY_PATH"))
    env["LD_PRELOAD"] = _joined(env["LD_PRELOAD"], inherited.get("LD_PRELOAD"))
    if backend.capture_api == "vulkan":
        env |= layer_variables(install.library, inherited)
    return env


def _joined(first: str, rest: str | None) -> str:
    return f"{first}:{rest}" if rest else first


def _hold_library() -> Path:
    try:
        return compiled(_SOURCE)
    except CompileError as error:
        raise UnavailableError(f"Nothing can be captured. {error}") from error
