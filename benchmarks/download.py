"""Time and memory of the `fetch` step on a large file, from a server on loopback."""

import hashlib
import os
import random
import sys
from http.server import BaseHTTPRequestHandler
from pathlib import Path
from tempfile import TemporaryDirectory

from swapshot.records.specs import FetchSpec, Origin
from tests.support.scripts import command_for
from tests.support.server import Server, answer

BLOCK = random.Random(0).randbytes(2**20)


def measure() -> list[tuple[str, str, str]]:
    small_seconds, _ = _fetch(128)
    seconds, megabytes = _fetch(1024)
    growth = f"{seconds / small_seconds:.1f} ({seconds:.1f} s of CPU against {small_seconds:.1f} s)"
    return [
        ("Downloading 1 GiB: memory", "under 200 MB", f"{megabytes:.0f} MB"),
        ("The same, against an eighth of it: time", "at most 8 times", growth),
    ]


def _fetch(blocks: int) -> tuple[float, float]:
    """CPU seconds and peak megabytes."""

    def send(request: BaseHTTPRequestHandler) -> None:
        answer(Content_Length=blocks * len(BLOCK))(request)
        request.wfile.writelines([BLOCK] * blocks)

    sha256 = hashlib.sha256()
    for _ in range(blocks):
        sha256.update(BLOCK)
    with TemporaryDirectory() as name, Server() as server:
        spec = FetchSpec(
            digest="",
            record=f"{name}/fetch.json",
            origins=(Origin(url=server.serve("/large.trace", send)),),
            sha256=sha256.hexdigest(),
            cache=f"{name}/cache",
            link=f"{name}/large.trace",
        )
        _, status, usage = os.wait4(os.posix_spawn(sys.executable, command_for("fetch", spec), os.environ), 0)
        assert status == 0
        assert Path(spec.link).stat().st_size == blocks * len(BLOCK)
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024 / 1e6


if __name__ == "__main__":
    for row in measure():
        print(*row, sep=" | ")
