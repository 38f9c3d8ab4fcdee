"""Where the target's frame was found the last time on a backend and a phone. It is only ever a first guess."""

from contextlib import suppress
from pathlib import Path

from msgspec import Struct

from swapshot.records.files import digest_of, read_json_if_whole, write_json
from swapshot.records.specs import CaptureSpec


class LastFound(Struct, frozen=True):
    offset: int | None = None  # RenderDoc's frame minus the target swap; None unless the frames before it differed
    newest_window: bool = True  # an app shows its own window before the replay's


def recall(spec: CaptureSpec, device: str) -> LastFound:
    return (read_json_if_whole(_file(spec, device), LastFound) if spec.offsets else None) or LastFound()


def remember(spec: CaptureSpec, device: str, found: LastFound) -> None:
    if spec.offsets:
        with suppress(OSError):  # the next pair searches again
            write_json(_file(spec, device), found)


def _file(spec: CaptureSpec, device: str) -> Path:
    backend = spec.backend
    return Path(spec.offsets, f"{digest_of(backend.name, backend.mode, backend.capture_api, device)}.json")
