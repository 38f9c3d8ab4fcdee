"""Copy one URL into a file, whole or with an error."""

import hashlib
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import requests
import urllib3

from swapshot.downloads.faults import TransientError, failed, failed_for_now, stalled, too_large
from swapshot.downloads.progress import DownloadProgress
from swapshot.downloads.request import answer_to
from swapshot.downloads.urls import name_in
from swapshot.records.specs import FetchSpec, Origin

PAUSES = (0.5, 2.0)  # seconds before each further try
_BLOCK_BYTES = 2**20
_LEAST_BYTES = 1024  # within the timeout, or a trickle would hold a run for ever


class Received(NamedTuple):
    sha256: str
    etag: str


def download(spec: FetchSpec, origin: Origin, file: Path, etag: str) -> Received | None:
    """None if the server's file still has this ETag."""
    for pause in PAUSES:
        with suppress(TransientError):
            return _download_once(spec, origin, file, etag)
        time.sleep(pause)
    return _download_once(spec, origin, file, etag)


def _download_once(spec: FetchSpec, origin: Origin, file: Path, etag: str) -> Received | None:
    url, limit = origin.url, spec.limits.download_bytes
    with answer_to(origin, etag, spec.timeout) as response:
        if response.status_code == 304:
            return None
        size = response.raw.length_remaining
        if size and size > limit:
            raise too_large(url, limit)
        if size is None and not response.raw.chunked and not spec.sha256:
            remedy = "Set the case's `trace_sha256`, or have the server send Content-Length."
            raise failed(url, "the server does not tell its size, so a cut would go unnoticed", remedy)
        progress, sha256, received = DownloadProgress(name_in(url), size), hashlib.sha256(), 0
        with file.open("wb") as stream:
            for block in _blocks(response, url, spec.timeout):
                if (received := received + len(block)) > limit:
                    raise too_large(url, limit)
                stream.write(block)
                sha256.update(block)
                progress.reached(received)
        return Received(sha256.hexdigest(), response.headers.get("ETag", ""))


def _blocks(response: requests.Response, url: str, timeout: float) -> Iterator[bytes]:
    """The bytes as they are stored: a store may call a `.gz` file's own packing its Content-Encoding."""
    since, arrived = time.monotonic(), 0
    try:
        while block := response.raw.read1(_BLOCK_BYTES, decode_content=False):
            if (arrived := arrived + len(block)) >= _LEAST_BYTES:
                since, arrived = time.monotonic(), 0
            elif time.monotonic() - since > timeout:
                raise stalled(url, timeout)
            yield block
    except urllib3.exceptions.TimeoutError:
        raise stalled(url, timeout) from None
    except urllib3.exceptions.HTTPError:
        raise failed_for_now(url, "the connection was cut") from None
