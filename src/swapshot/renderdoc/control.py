"""A TargetControl client: ask an application that runs under RenderDoc for some frames.

The application is reached at a port of 127.0.0.1, its own or one forwarded to a phone. Start the client first: it
tries to connect until the application listens, reads what is waiting, queues the frames and stays connected.

RenderDoc drops a frame that has already passed without a word. Only `injection` can rule that out, by holding the
application until the frames are queued.
"""

import time
from collections.abc import Iterator
from contextlib import contextmanager

import msgspec
from msgspec import Struct
from msgspec.structs import asdict

from swapshot.records.aim import Aim, Heard
from swapshot.records.outputs import Capture
from swapshot.renderdoc.install import Install
from swapshot.renderdoc.launch import Program, launch

_REASON_LETTERS = 300
_FRAME_IS_OVER = 0.41  # on RenderDoc's scale of progress; a frame that never ends stays below it


class _ApiUse(Struct, frozen=True):
    name: str
    presenting: bool
    supported: bool
    why: str


class Client:
    def __init__(self, program: Program, aim: Aim) -> None:
        self._program = program
        self._aim = aim
        self._uses: list[_ApiUse] = []  # every report, as each API's state changes
        self._late = False
        self._windows = 0
        self._is_writing = False
        self.version = ""  # of this machine's RenderDoc; known once the client is up and trying to connect
        self.queued = False
        self.knocks = 0  # how often the application has called ShowReplayUI
        self.captures: dict[int, Capture] = {}  # by frame; paths are the application's, and there is no SHA-256 yet
        self.ending = ""  # why nothing more will be heard, as a sentence

    @property
    def heard(self) -> Heard:
        presented, frames = any(use.presenting for use in self._uses), tuple(self.captures)
        return Heard(queued=self.queued, late=self._late, presented=presented, windows=self._windows, frames=frames)

    def wait(self, timeout: float, silence: float | None = None) -> None:
        """Until the last frame has arrived, or RenderDoc has been silent for `silence` seconds and writes no file."""
        deadline = time.monotonic() + timeout
        while not self.ending and self._aim.last not in self.captures:
            left = deadline - time.monotonic()
            if not self.listen(left if self._is_writing else min(left, silence or left)):
                break

    def listen(self, timeout: float) -> bool:
        """Take in one message, if one comes in time."""
        match self._program.hear(timeout):
            case {"version": version}:
                self.version = version
            case {"queued": queued}:
                self.queued, self._late = queued, self.heard.presented
            case {"knocked": True}:
                self.knocks += 1
            case {"api": api}:
                self._uses.append(msgspec.convert(api, _ApiUse))
            case {"windows": windows}:
                self._windows = max(self._windows, windows)
            case {"progress": progress}:
                self._is_writing = _FRAME_IS_OVER < progress < 1
            case {"capture": capture}:
                made = msgspec.convert(capture | {"renderdoc_version": self.version}, Capture)
                self.captures[capture["frame"]], self._is_writing = made, False
            case {"disconnected": True}:
                self.ending = "The application ended first."
            case _ if self._program.ended and not self.ending:
                self.ending = f"RenderDoc's client {self._program.fate()}."
            case _:
                return False
        return True

    def no_capture(self, hint: str = "") -> Capture:
        """What is known of why there is none. `hint` is a sentence for a client that is still waiting."""
        if unsupported := self._why_unsupported():
            return Capture(state="unsupported", note=unsupported, renderdoc_version=self.version)
        if not self.queued:
            note = f"RenderDoc's control port never answered, so {self._aim} could not be queued."
        elif not self.heard.presented:
            note = f"RenderDoc was asked for {self._aim}, but saw no frame being presented."
        else:
            note = f"RenderDoc was asked for {self._aim}, but that capture never arrived."
        return Capture(state="missing", note=f"{note} {self.ending or hint}".strip(), renderdoc_version=self.version)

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
def request_capture(install: Install, port: int, aim: Aim) -> Iterator[Client]:
    """Keep a client for the length of the block. `install` must have a `module` and a `python`."""
    assert install.python
    assert install.module
    with launch(install.python, install.module, "target_control.main", {"port": port, **asdict(aim)}) as program:
        yield Client(program, aim)
