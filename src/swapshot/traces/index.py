"""The way into a trace of either format."""

from collections.abc import Generator
from pathlib import Path

from swapshot.records.outputs import TraceFacts
from swapshot.traces.apitrace import ApitraceReader
from swapshot.traces.reader import Call, Reader

DEFAULT_TIMEOUT = 900.0


def reader_of(path: Path, name: str = "", timeout: float = DEFAULT_TIMEOUT) -> Reader:
    """A reader for an unpacked trace, which its errors call `name`."""
    return ApitraceReader(path, name or str(path), timeout)


def calls(path: Path, first: int = 0, last: int | None = None) -> Generator[Call, None, None]:
    """The calls numbered `first` to `last`, in the order of their replay. Close it if you leave early."""
    return reader_of(path).calls(first, last)


def facts_of(reader: Reader, path: Path, sha256: str) -> TraceFacts:
    """Ask after reading the landmarks, on the way to which the API is learnt."""
    return TraceFacts(
        format=reader.format,
        sha256=sha256,
        size=path.stat().st_size,
        api=reader.api,
        window_system=reader.window_system,
        header=reader.header,
    )
