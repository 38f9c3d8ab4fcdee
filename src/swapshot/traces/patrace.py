"""patrace's `.pat` files, read a chunk at a time.

A file is a 32-byte head, a JSON header, and snappy chunks of call records. The first chunk opens with a book of the
function names. Everything is little-endian.
"""

import re
import struct
from collections.abc import Callable, Container, Generator, Iterator
from contextlib import closing
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import cramjam
import msgspec

from swapshot.records.errors import step_error
from swapshot.records.outputs import Api, Target, WindowSystem
from swapshot.traces.faults import damaged, unsupported
from swapshot.traces.reader import DAMAGE_SWAPS, Call, Contexts, Landmark, chunk_sizes

SWAPS = ("eglSwapBuffers", *DAMAGE_SWAPS)

_HEAD = struct.Struct("<8xIIqq")  # version, JSON length, JSON start, start of the chunks
_TWO_WORDS = struct.Struct("<II")
_CALL = struct.Struct("<HBx")  # function id, thread
_WORD = struct.Struct("<I")
_VERSIONS = (5, 6)
_VARIABLE = 0
_MAX_JSON_BYTES = 16 * 2**20
_MAX_SNAPPY_RATIO = 22  # its densest element turns 3 bytes into 64
_GL_READ_FRAMEBUFFER = 0x8CA8

_IS_DRAW = re.compile(r"gl((Multi)?Draw(Range)?(Arrays|Elements)\w*|Clear|BlitFramebuffer[A-Z]*)").fullmatch
_SETS_STATE = re.compile(
    r"egl(CreatePbufferSurface|DestroySurface|CreateContext|MakeCurrent)|gl(BindFramebuffer|DeleteFramebuffers)(OES)?"
).fullmatch


class CallRecord(NamedTuple):
    number: int
    thread: int
    name: str
    body: memoryview  # the arguments, then the return value

    def word(self, index: int) -> int:
        return int(_WORD.unpack_from(self.body, 4 * index)[0])


@cache
def record_lengths() -> dict[str, int]:
    """The bytes that a call to each function takes, or 0 if each record states its own."""
    lines = Path(__file__).with_name("pat_lengths.csv").read_text().splitlines()
    return {name: int(length) for name, length in (line.split(",") for line in lines if not line.startswith("#"))}


class PatraceReader:
    format = "patrace"
    lists_calls = True
    api: Api = "gles"
    window_system: WindowSystem = "egl"
    in_order = True

    def __init__(self, path: Path, name: str) -> None:
        self._path = path
        self._name = name
        self.header, self._chunks_start = self._read_header()

    def check_whole(self) -> None:
        with self._path.open("rb", buffering=0) as stream:
            if not sum(chunk_sizes(stream, self._chunks_start, self._name)):
                raise damaged(self._name, "holds no calls")

    def calls(self, first: int = 0, last: int | None = None) -> Generator[Call, None, None]:
        with closing(self.records(lambda _name: True, first)) as records:
            for record in records:
                if last is not None and record.number > last:
                    return
                yield Call(record.number, record.thread, record.name)

    def landmarks(self, draws: bool = True) -> Generator[Landmark, None, None]:
        """As paretrace counts them: not swaps of pbuffers, and nothing of threads that it does not replay."""
        state = _SurfaceTracker()
        only_thread = None if self.header.get("multiThread") else self.header.get("defaultTid", 0)
        with closing(self.records(lambda name: name in SWAPS or _IS_DRAW(name) or _SETS_STATE(name))) as records:
            for record in records:
                try:
                    landmark = state.follow(record)
                except struct.error as error:
                    raise damaged(self._name, f"is damaged: call {record.number} lacks arguments") from error
                if landmark and only_thread in (None, record.thread):
                    yield landmark

    def window(self, target: Target | None) -> None:
        """paretrace takes it from the header."""

    def is_fbo_bound(self, swap: Landmark) -> bool:
        return swap.may_show_fbo  # `landmarks` follows every context

    def _read_header(self) -> tuple[dict[str, Any], int]:
        size = self._path.stat().st_size
        with self._path.open("rb") as stream:
            if size < _HEAD.size:
                raise damaged(self._name, "is cut: it ends within its header")
            version, json_bytes, json_start, chunks_start = _HEAD.unpack(stream.read(_HEAD.size))
            if version not in _VERSIONS:
                remedy = "Record it again with patrace r5, or rewrite it with that release's tools."
                raise unsupported(self._name, f"has .pat version {version}, and only 5 and 6 can be read", remedy)
            if not _HEAD.size <= json_start <= chunks_start - json_bytes or json_bytes > _MAX_JSON_BYTES:
                raise damaged(self._name, "has a damaged header")
            if chunks_start > size:
                raise damaged(self._name, "is cut: it ends within its header")
            stream.seek(json_start)
            try:
                return msgspec.json.decode(stream.read(json_bytes), type=dict[str, Any]), chunks_start
            except (ValueError, RecursionError) as error:
                raise damaged(self._name, "has a damaged header", evidence=str(error)) from error

    def _chunks(self) -> Iterator[memoryview]:
        with self._path.open("rb") as stream:
            for size in chunk_sizes(stream, self._chunks_start, self._name):
                packed = stream.read(size)
                if cramjam.snappy.decompress_raw_len(packed) > _MAX_SNAPPY_RATIO * size:
                    raise cramjam.DecompressionError("a chunk claims more than it can hold")
                yield memoryview(cramjam.snappy.decompress_raw(packed))

    def records(
        self, is_wanted: Callable[[str], object], first: int = 0, also: Container[int] = ()
    ) -> Generator[CallRecord, None, None]:
        """Those from `first` on whose name is wanted, and those whose number is in `also`."""
        number = 0
        names: dict[int, str] = {}
        try:
            for chunk in self._chunks():
                start, end = 0, len(chunk)
                if not names:
                    names, start = _read_book(chunk)
                    lengths = {key: record_lengths()[name] for key, name in names.items() if name in record_lengths()}
                    wanted = {key for key, name in names.items() if is_wanted(name)}
                while start < end:
                    function, thread = _CALL.unpack_from(chunk, start)
                    body, length = start + 4, lengths.get(function)
                    if length is None:
                        raise self._unknown_function(number, names.get(function))
                    if length == _VARIABLE:
                        body, length = start + 8, _WORD.unpack_from(chunk, start + 4)[0]
                    start += length
                    if not body <= start <= end:
                        raise struct.error("a record does not fit its chunk")
                    if (function in wanted and number >= first) or (also and number in also):
                        yield CallRecord(number, thread, names[function], chunk[body:start])
                    number += 1
        except (struct.error, cramjam.DecompressionError) as error:
            raise damaged(self._name, f"is damaged at call {number}", evidence=str(error)) from error

    def _unknown_function(self, number: int, function: str | None) -> Exception:
        if function is None:
            return damaged(self._name, f"is damaged at call {number}", evidence="the function has no name")
        return step_error(
            f"Call {number} of {self._name} is to {function!r}, whose record length swapshot does not know.",
            kind="trace-unsupported",
            blame="trace",
            remedy="Upgrade swapshot, or add the function to its tools/generate_pat_lengths.py.",
        )


def _read_book(chunk: memoryview) -> tuple[dict[int, str], int]:
    """The function names by id, and where the calls begin."""
    end, _highest_id = _TWO_WORDS.unpack_from(chunk)
    names = {}
    start = _TWO_WORDS.size
    while start < end:
        function, size = _TWO_WORDS.unpack_from(chunk, start)
        start += _TWO_WORDS.size
        if size:
            names[function] = str(chunk[start : start + min(size - 1, 200)], errors="replace")
        start += size + -size % 4
    if start != end or end > len(chunk) or not names:
        raise struct.error("the book of function names does not add up")
    return names, end


class _SurfaceTracker:
    """What decides whether a swap counts, and what it shows."""

    def __init__(self) -> None:
        self._pbuffers: set[int] = set()
        self._contexts = Contexts()

    def follow(self, record: CallRecord) -> Landmark | None:
        if record.name in SWAPS:
            if record.word(1) in self._pbuffers:
                return None
            fbo_bound = self._contexts.of(record.thread).draw_framebuffer != 0
            return Landmark(record.number, True, record.name in DAMAGE_SWAPS, fbo_bound)
        match record.name.removesuffix("OES"):
            case "eglCreatePbufferSurface":
                self._pbuffers.add(record.word(-1))
            case "eglDestroySurface":
                self._pbuffers.discard(record.word(1))
            case "eglCreateContext":
                self._contexts.create(record.word(-1), "gles")
            case "eglMakeCurrent":
                self._contexts.make_current(record.thread, record.word(3), "gles")
            case "glBindFramebuffer":
                if record.word(0) != _GL_READ_FRAMEBUFFER:
                    self._contexts.of(record.thread).draw_framebuffer = record.word(1)
            case "glDeleteFramebuffers":  # a count, the array's bytes, the array
                deleted = (word for (word,) in _WORD.iter_unpack(record.body[8:]))
                self._contexts.of(record.thread).delete_framebuffers(deleted)
            case _:
                return Landmark(record.number)
        return None


def open_reader(path: Path, name: str, timeout: float) -> PatraceReader:
    return PatraceReader(path, name)
