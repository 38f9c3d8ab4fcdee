"""GFXReconstruct's .gfxr files: a header, then blocks that state their size. A call's number is its block's index."""

import struct
from collections.abc import Generator, Iterator
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from swapshot.records.outputs import Api, Target, WindowSystem
from swapshot.traces.faults import damaged, unsupported
from swapshot.traces.reader import Call, Landmark

_HEADER = struct.Struct("<12xI")  # the number of options that follow
_OPTION_BYTES = 8
_BLOCK = struct.Struct("<QII")  # size, type, and the first word of the content, which is never compressed
_BLOCK_HEADER_BYTES = 12
_COMPRESSED = 0x8000_0000
_FRAME_MARKER, _CALL, _METHOD_CALL = 1, 4, 6
_END, _PRESENT = 2, 0x110AE


class _Block(NamedTuple):
    kind: int
    word: int  # a call's id, or whether a marker begins or ends


class GfxrReader:
    format = "gfxreconstruct"
    api: Api = "vulkan"
    window_system: WindowSystem = ""
    in_order = True
    lists_calls = True

    def __init__(self, path: Path, name: str) -> None:
        self._path, self._name = path, name
        self.header: dict[str, Any] = {}

    def check_whole(self) -> None:
        _ = self._frame_ends

    def calls(self, first: int = 0, last: int | None = None) -> Generator[Call, None, None]:
        for number, block in islice(enumerate(self._blocks()), first, None if last is None else last + 1):
            yield Call(number, 0, "vkQueuePresentKHR" if block == (_CALL, _PRESENT) else "")

    def landmarks(self, draws: bool = True) -> Generator[Landmark, None, None]:
        yield from (Landmark(number, is_swap=True) for number in self._frame_ends)

    def is_fbo_bound(self, swap: Landmark) -> bool:
        return False

    def window(self, target: Target | None) -> None:
        return None

    @cached_property
    def _frame_ends(self) -> list[int]:
        """Newer files mark them, and then a present alone ends no frame."""
        markers, presents = [], []
        for number, block in enumerate(self._blocks()):
            if block == (_FRAME_MARKER, _END):
                markers.append(number)
            elif block == (_CALL, _PRESENT):
                presents.append(number)
            elif block.kind == _METHOD_CALL:
                raise unsupported(self._name, "holds Direct3D 12 calls", "Only its Vulkan traces can be replayed.")
        return markers or presents

    def _blocks(self) -> Iterator[_Block]:
        with self._path.open("rb") as stream:
            (options,) = _HEADER.unpack(stream.read(_HEADER.size).ljust(_HEADER.size, b"\0"))
            position, end = _HEADER.size + options * _OPTION_BYTES, stream.seek(0, 2)
            if position >= end:
                raise damaged(self._name, "holds no calls")
            while position < end:
                stream.seek(position)
                size, kind, word = _BLOCK.unpack(stream.read(_BLOCK.size).ljust(_BLOCK.size, b"\0"))
                if position + _BLOCK_HEADER_BYTES + size > end:
                    raise damaged(self._name, f"is cut: it ends after {end:,} bytes, in the middle of a block")
                if not size:
                    raise damaged(self._name, f"is damaged: the block at byte {position:,} is empty")
                yield _Block(kind & ~_COMPRESSED, word)
                position += _BLOCK_HEADER_BYTES + size


def open_reader(path: Path, name: str, timeout: float) -> GfxrReader:
    return GfxrReader(path, name)
