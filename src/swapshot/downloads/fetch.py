"""The fetch step: see that the cache holds a file, and link it into the workspace.

An entry of the cache is a folder named after the SHA-256. It holds the content, and the ETag that each URL gave it.
"""

import re
import shutil
from contextlib import suppress
from pathlib import Path

from swapshot.downloads.faults import wrong
from swapshot.downloads.pointers import sha256_behind
from swapshot.host.bounded_cache import lock_of, scratch_of
from swapshot.host.files import move_over, protect, refer_to
from swapshot.host.locks import locked
from swapshot.records.errors import StepError, step_error
from swapshot.records.files import digest_of, replacing, sha256_of
from swapshot.records.outputs import FetchRecord
from swapshot.records.specs import FetchSpec, Origin

_CONTENT = "content"


def fetch(spec: FetchSpec) -> FetchRecord:
    try:
        entry = Path(spec.cache, spec.sha256 or spec.digest)
        entry.parent.mkdir(parents=True, exist_ok=True)
        with locked(lock_of(entry)):  # whoever waits here finds the file afterwards
            sha256 = spec.sha256 if _is_whole(entry) else _from_any_origin(spec, scratch_of(entry))
        with replacing(Path(spec.link)) as link:
            refer_to(Path(spec.cache, sha256, _CONTENT), link)
    except OSError as error:
        cause = f"{Path(spec.link).name} cannot be kept in {spec.cache}: {error.strerror}."
        remedy = "Free some space with `swapshot clean`, or set XDG_CACHE_HOME to another folder."
        raise step_error(cause, kind="download-failed", blame="device", remedy=remedy) from error
    return FetchRecord(sha256=sha256)


def _is_whole(entry: Path) -> bool:
    try:
        return sha256_of(entry / _CONTENT) == entry.name
    except OSError:
        return False


def _from_any_origin(spec: FetchSpec, scratch: Path) -> str:
    shutil.rmtree(scratch, ignore_errors=True)
    scratch.mkdir()
    try:
        for origin in spec.origins[:-1]:
            with suppress(StepError):
                return _from_origin(spec, origin, scratch / _CONTENT)
        return _from_origin(spec, spec.origins[-1], scratch / _CONTENT)
    finally:
        shutil.rmtree(scratch, ignore_errors=True)


def _from_origin(spec: FetchSpec, origin: Origin, file: Path) -> str:
    from swapshot.downloads.transfer import download  # requests is slow to import

    note = f"{digest_of(origin.url)}.etag"
    earlier, etag = ("", "") if spec.sha256 else _earlier_download(Path(spec.cache), note)
    if not (received := download(spec, origin, file, etag)):
        return earlier
    entry = Path(spec.cache, received.sha256)
    if not spec.sha256:
        _refuse_stand_in(origin.url, file)
    elif received.sha256 != spec.sha256:
        how = f"has the SHA-256 {received.sha256}, but {origin.hash_from} says {spec.sha256}"
        raise wrong(origin.url, how, f"Restore the file on the server. If it is meant to differ, {origin.if_meant}.")
    if not _is_whole(entry):  # a good file stays: a step of another run may be reading it
        entry.mkdir(exist_ok=True)
        protect(file)
        move_over(file, entry / _CONTENT)
    if re.fullmatch(r'"[!#-~]*"', received.etag):  # a weak one does not promise the same bytes
        (entry / note).write_text(received.etag)
    return received.sha256


def _earlier_download(cache: Path, note: str) -> tuple[str, str]:
    """The hash and ETag that a URL had when it was last fetched, perhaps for another workspace."""
    with suppress(OSError):
        latest = max(cache.glob(f"*/{note}"), key=lambda path: path.stat().st_mtime, default=None)
        if latest and _is_whole(latest.parent):
            return latest.parent.name, latest.read_text()
    return "", ""


def _refuse_stand_in(url: str, file: Path) -> None:
    """What servers send in a file's place with the status 200. Its hash would be held to from then on."""
    with file.open("rb") as stream:
        head = stream.read(512)
    remedy = "Use the URL of the file itself. If it needs a login, name a token in `downloads.tokens` of config.yaml."
    if not head or re.match(rb"(\xef\xbb\xbf)?\s*<(!|\?xml|html)", head, re.IGNORECASE):
        raise wrong(url, "is a web page, not the file" if head else "is empty", remedy)
    if sha256_behind(str(file)):
        raise wrong(url, "is a Git LFS pointer, not the file", remedy)
