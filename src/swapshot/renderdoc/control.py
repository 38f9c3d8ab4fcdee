"""A TargetControl client: ask an application that runs under RenderDoc for one frame.

The application is reached at a port of 127.0.0.1, its own or one forwarded to a phone. Start the client first: it
tries to connect until the application listens, reads what is waiting, queues the frame and stays connected.

    with request_capture(install, port, frame) as client:
        start_the_application()
        while not (capture := client.wait(1)):
            if out_of_patience():
                capture = client.give_up("The app was still running after 90 s.")
                break

RenderDoc drops a frame that has already passed without a word. Only `injection` can rule that out, by holding the
application until the frame is queued.
"""

import time
from collections.abc import Iterator
from contextlib import contextmanager

import msgspec
from msgspec import Struct

from swapshot.records.outputs import Capture
from swapshot.renderdoc.install import Install
from swapshot.renderdoc.launch import Program, launch

_REASON_LETTERS = 300


class _ApiUse(Struct, frozen=True):
    name: str
    presenting: bool
    supported: bool
    why: str


class Client:
    def __init__(self, program: Program, frame: int) -> None:
        self._program = program
        self._frame = frame
        self._uses: list[_ApiUse] = []  # every report, as each API's state changes
        self.version = ""  # of this machine's RenderDoc; known once the client is up and trying to connect
        self.queued = False
        self.knocks = 0  # how often the application has called ShowReplayUI
        self.capture: Capture | None = None  # its path is the application's, and it has no SHA-256 yet
        self.ended = False  # nothing more will be heard

    def wait(self, timeout: float) -> Capture | None:
        """The capture or why there will be none; None if that is still open after `timeout` seconds."""
        deadline = time.monotonic() + timeout
        while not (self.capture or self.ended):
            if not self.listen(deadline - time.monotonic()):
                break
        return self.capture

    def listen(self, timeout: float) -> bool:
        """Take in one message, if one comes in time."""
        match self._program.hear(timeout):
            case {"version": version}:
                self.version = version
            case {"queued": queued}:
                self.queued = queued
            case {"knocked": True}:
                self.knocks += 1
            case {"api": api}:
                self._uses.append(msgspec.convert(api, _ApiUse))
            case {"capture": capture}:
                self.capture = msgspec.convert(capture | {"renderdoc_version": self.version}, Capture)
            case {"disconnected": True}:
                self.give_up("The application ended first.")
            case _ if self._program.ended and not self.ended:
                self.give_up(f"RenderDoc's client {self._program.fate()}.")
            case _:
                return False
        return True

    def give_up(self, reason: str) -> Capture:
        """Stop waiting. Without a capture, the result says what is known of why; `reason` is a sentence for it."""
        self.ended = True
        self.capture = self.capture or self._no_capture(reason)
        return self.capture

    def _no_capture(self, reason: str) -> Capture:
        if unsupported := self._why_unsupported():
            return Capture(state="unsupported", note=unsupported, renderdoc_version=self.version)
        if not self.queued:
            note = f"Frame {self._frame} could not be queued: RenderDoc's control port never answered."
        elif not any(use.presenting for use in self._uses):
            note = f"Frame {self._frame} was queued, but RenderDoc saw no frame being presented."
        else:
            note = f"Frame {self._frame} was queued, but its capture never arrived."
        return Capture(state="missing", note=f"{note} {reason}", renderdoc_version=self.version)

    def _why_unsupported(self) -> str:
        for use in reversed(self._uses):
            if use.why:
                return f"RenderDoc cannot capture this use of {use.name}: {' '.join(use.why.split())[:_REASON_LETTERS]}"
        # One report without a reason proves nothing: any API is "not supported" once its last context is gone.
        presenting = {use.name for use in self._uses if use.presenting}
        if presenting and not any(use.supported for use in self._uses if use.name in presenting):
            return f"RenderDoc cannot capture this {min(presenting)} context; desktop GL needs version 3.2 or later."
        return ""


@contextmanager
def request_capture(install: Install, port: int, frame: int) -> Iterator[Client]:
    """Keep a client for the length of the block. `install` must have a `module` and a `python`."""
    assert install.python
    assert install.module
    with launch(install.python, install.module, "target_control.main", {"port": port, "frame": frame}) as program:
        yield Client(program, frame)
