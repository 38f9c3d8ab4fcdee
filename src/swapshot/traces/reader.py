"""What the readers of both trace formats offer and share."""

from collections.abc import Generator, Hashable, Iterable, Iterator
from dataclasses import dataclass
from typing import IO, Any, Literal, NamedTuple, Protocol

from swapshot.records.outputs import TraceFormat
from swapshot.traces.faults import damaged

Api = Literal["gl", "gles"]
WindowSystem = Literal["egl", "glx", "wgl", "cgl"]

# The names of calls that put pixels into a framebuffer, in a syntax that Python and apitrace's --grep share.
DRAWS = (
    r"gl(?:(?:Multi(?:Mode)?)?Draw(?:Range|Mesh)?(?:Arrays|Elements)\w*|DrawPixels|DrawTransformFeedback\w*"
    r"|Clear|End|CallLists?|BlitFramebuffer[A-Z]*|Rect[dfis]v?|EvalMesh\d)"
)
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
    fbo_bound: bool = False


class Reader(Protocol):
    """A trace, streamed in the order of its replay. Close a generator that you leave early."""

    format: TraceFormat
    header: dict[str, Any]
    # These three describe the trace as far as `landmarks` has read.
    api: Api
    window_system: WindowSystem
    in_order: bool  # whether calls are replayed in the order of their numbers

    def check_whole(self) -> None:
        """Raise if the file is seen to be cut, without reading its calls."""

    def calls(self, first: int = 0, last: int | None = None) -> Generator[Call, None, None]: ...

    def landmarks(self) -> Generator[Landmark, None, None]: ...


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
        self.by_thread: dict[int, Context] = {}

    def create(self, handle: Hashable, api: Api) -> None:
        self._by_handle[handle] = Context(api)

    def make_current(self, thread: int, handle: Hashable, api: Api) -> None:
        """`api` is for a context whose creation was not seen."""
        self.by_thread[thread] = self._by_handle.setdefault(handle, Context(api))

    def of(self, thread: int) -> Context:
        return self.by_thread.setdefault(thread, Context())


def chunk_sizes(stream: IO[bytes], start: int, name: str) -> Iterator[int]:
    """Walk chunks that each follow their 32-bit size, as both formats have them, stopping in front of each one."""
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
