"""Each start of a replayer is judged by a log of its own, which then joins the log of its step."""

import mmap
import os
import re
import shlex
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from msgspec.structs import replace

from swapshot.replayers.protocol import Request


def latest_log(request: Request) -> Path:
    return request.folder / "attempt.log"


@contextmanager
def own_log(request: Request, commands: Iterable[tuple[str, ...]]) -> Iterator[Request]:
    """Yield the request with an empty log. `commands` is read after the block, and heads that log's lines."""
    own = replace(request, log=latest_log(request))
    request.folder.mkdir(parents=True, exist_ok=True)
    own.log.write_bytes(b"")
    try:
        yield own
    finally:
        with own.log.open("rb") as part, request.log.open("ab") as log:
            log.writelines(os.fsencode(f"$ {shlex.join(command)}\n") for command in commands)
            shutil.copyfileobj(part, log)


def logged(log: Path, pattern: bytes) -> str:
    """The first match, or its last group. A log may be too large to read."""
    if not log.is_file() or not log.stat().st_size:
        return ""
    with log.open("rb") as stream, mmap.mmap(stream.fileno(), 0, access=mmap.ACCESS_READ) as text:
        return found[found.lastindex or 0].decode(errors="replace") if (found := re.search(pattern, text)) else ""
