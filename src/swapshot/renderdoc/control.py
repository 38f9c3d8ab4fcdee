"""A TargetControl client: ask an application that runs under RenderDoc for some frames.

The application is reached at a port of 127.0.0.1, its own or one forwarded to a phone. Start the client first: it
tries to connect until the application listens, queues the frames and stays connected.

RenderDoc drops a frame that has already passed without a word. Only `injection` can rule that out, by holding the
application until the frames are queued.
"""

import socket
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from queue import Empty, SimpleQueue
from typing import Any

from swapshot.records.aim import Aim, Heard
from swapshot.records.outputs import Capture
from swapshot.renderdoc.target_control import ApiUse, Packet, cycle_window, handshake, queue_capture, read_packet

_RETRY_SECONDS = 0.02
_NEWS = frozenset(Packet)  # which a ping is not
_REASON_LETTERS = 300
_FRAME_IS_OVER = 0.41  # on RenderDoc's scale of progress; a frame that never ends stays below it


class Client:
    def __init__(self, aim: Aim) -> None:
        self._aim = aim
        self.packets: SimpleQueue[tuple[int | None, Any]] = SimpleQueue()  # the kind None ends them
        self._uses: list[ApiUse] = []  # every report, as each API's state changes
        self._windows = 0
        self._is_writing = False
        self.queued = False
        self.knocks = 0  # how often the application has called ShowReplayUI
        self.captures: dict[int, Capture] = {}  # by frame; paths are the application's, and there is no SHA-256 yet
        self.ending = ""  # why nothing more will be heard, as a sentence

    @property
    def heard(self) -> Heard:
        presented, frames = any(use.presenting for use in self._uses), tuple(self.captures)
        late = bool(self._uses) and self._uses[0].presenting
        return Heard(queued=self.queued, late=late, presented=presented, windows=self._windows, frames=frames)

    def wait(self, timeout: float, silence: float | None = None) -> None:
        """Until the last frame has arrived, or RenderDoc has been silent for `silence` seconds and writes no file."""
        deadline = time.monotonic() + timeout
        while not self.ending and self._aim.last not in self.captures:
            left = deadline - time.monotonic()
            if not self.listen(left if self._is_writing else min(left, silence or left)):
                break

    def listen(self, timeout: float) -> bool:
        """Take in one message, if one comes in time."""
        try:
            kind, content = self.packets.get(timeout=max(timeout, 0))
        except Empty:
            return False
        match kind:
            case Packet.HANDSHAKE:
                self.queued = True
            case Packet.REQUEST_SHOW:
                self.knocks += 1
            case Packet.API_USE:
                self._uses.append(content)
            case Packet.WINDOW_COUNT:
                self._windows = max(self._windows, content)
            case Packet.PROGRESS:
                self._is_writing = _FRAME_IS_OVER < content < 1
            case Packet.NEW_CAPTURE:
                self.captures[content.frame], self._is_writing = content, False
            case None:
                self.ending = "The application ended first."
        return True

    def no_capture(self, hint: str = "") -> Capture:
        """What is known of why there is none. `hint` is a sentence for a client that is still waiting."""
        if unsupported := self._why_unsupported():
            return Capture(state="unsupported", note=unsupported)
        # A baseline knows a failure by these words.
        asked, was = str(self._aim).capitalize(), "was" if len(self._aim.frames) == 1 else "were"
        if not self.queued:
            note = f"{asked} could not be queued: RenderDoc's control port never answered."
        elif not self.heard.presented:
            note = f"{asked} {was} queued, but RenderDoc saw no frame being presented."
        else:
            note = f"{asked} {was} queued, but {'its' if was == 'was' else 'their'} capture never arrived."
        return Capture(state="missing", note=f"{note} {self.ending or hint}".strip())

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
def request_capture(port: int, aim: Aim) -> Iterator[Client]:
    """Keep a client for the length of the block. It connects and asks in a thread, whatever the caller is doing."""
    client, over = Client(aim), threading.Event()

    def keep_trying() -> None:
        while not (_converse(port, aim, client, over) or over.wait(_RETRY_SECONDS)):
            pass

    threading.Thread(target=keep_trying, daemon=True).start()
    try:
        yield client
    finally:
        over.set()


def _converse(port: int, aim: Aim, client: Client, over: threading.Event) -> bool:
    """Whether RenderDoc answered. It pings every second, so `over` is soon seen."""
    answered, most_windows = False, 1
    with (
        suppress(OSError, EOFError),
        socket.create_connection(("127.0.0.1", port)) as link,
        link.makefile("rb") as told,
    ):
        link.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        link.sendall(handshake())
        while not over.is_set():
            kind, content = read_packet(told)
            if kind == Packet.HANDSHAKE:
                link.sendall(queue_capture(aim.first, len(aim.frames)))
                answered = True
            # A window that idles out and comes back is not a new one.
            elif kind == Packet.WINDOW_COUNT and aim.newest_window and content > most_windows:
                link.sendall(cycle_window() * (content - most_windows))
                most_windows = content
            if kind in _NEWS:
                client.packets.put((kind, content))
    if answered:
        client.packets.put((None, None))
    return answered
