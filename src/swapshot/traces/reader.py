"""What the readers of all trace formats offer and share."""

from collections.abc import Generator, Hashable, Iterable, Iterator
from dataclasses import dataclass
from typing import IO, Any, NamedTuple, Protocol

from swapshot.records.outputs import Api, Target, TraceFormat, Window, WindowSystem
from swapshot.traces.faults import damaged

DAMAGE_SWAPS = ("eglSwapBuffersWithDamageEXT", "eglSwapBuffersWithDamageKHR")


class Call(NamedTuple):
    number: int
    thread: int
    name: str
    text: str = ""  # with arguments and result, on one line; apitrace only


class Landmark(NamedTuple):
    """A draw, or a swap that ends a frame."""

    number: int
    is_swap: bool = False
    with_damage: bool = False
    may_show_fbo: bool = False  # ask `Reader.is_fbo_bound`


class Reader(Protocol):
    """A trace, streamed in the order of its replay. Close a generator that you leave early."""

    format: TraceFormat
    header: dict[str, Any]
    # `landmarks` fills these three in as it reads.
    api: Api
    window_system: WindowSystem
    in_order: bool  # whether calls are replayed in the order of their numbers
    lists_calls: bool  # if not, only the replayer can tell whether a call exists

    def check_whole(self) -> None:
        """Raise if the file is seen to be cut, without reading its calls."""

    def calls(self, first: int = 0, last: int | None = None) -> Generator[Call, None, None]: ...

    def landmarks(self, draws: bool = True) -> Generator[Landmark, None, None]:
        """Without `draws`, it may leave those out."""

    def is_fbo_bound(self, swap: Landmark) -> bool: ...

    def window(self, target: Target | None) -> Window | None:
        """The one that holds the target, or else the first to be swapped. It is cheapest after `landmarks`."""


@dataclass
class Context:
    """As much of a GL context as mapping needs."""

    api: Api = "gles"
    draw_framebuffer: int = 0

    def delete_framebuffers(self, framebuffers: Iterable[int]) -> None:
        if self.draw_framebuffer in framebuffers:
            self.draw_framebuffer = 0


class Contexts:
    """Which context each thread has."""

    def __init__(self) -> None:
        self._by_handle: dict[Hashable, Context] = {}
        self._by_thread: dict[int, Context] = {}

    def create(self, handle: Hashable, api: Api) -> None:
        self._by_handle[handle] = Context(api)

    def make_current(self, thread: int, handle: Hashable, api: Api) -> None:
        """`api` is for a context whose creation was not seen."""
        self._by_thread[thread] = self._by_handle.setdefault(handle, Context(api))

    def of(self, thread: int) -> Context:
        return self._by_thread.setdefault(thread, Context())


def chunk_sizes(stream: IO[bytes], start: int, name: str) -> Iterator[int]:
    """Walk chunks that each follow their 32-bit size, as in .trace and .pat files, stopping in front of each."""
    end = stream.seek(0, 2)
    while start != end:
        stream.seek(min(start, end))
        size = int.from_bytes(stream.read(4), "little")
        if start + 4 + size > end:
            raise damaged(name, f"is cut: it ends after {end:,} bytes, in the middle of a chunk")
        if size == 0:
            raise damaged(name, f"is damaged: the chunk at byte {start:,} is empty")
        yield size
        start += 4 + size
