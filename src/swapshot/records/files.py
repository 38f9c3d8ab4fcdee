"""Files that appear whole or not at all, and their hashes."""

import hashlib
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TypeVar

import msgspec

from swapshot.host.files import move_over

T = TypeVar("T")


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a scratch path with the same suffix, which takes the place of `path` if the block succeeds."""
    path.parent.mkdir(parents=True, exist_ok=True)
    scratch = path.with_name(f".{os.getpid()}.partial.{path.name}")
    try:
        yield scratch
        move_over(scratch, path)
    finally:
        scratch.unlink(missing_ok=True)


def is_scratch(path: Path) -> bool:
    """Whether `replacing` made it. A process that is killed leaves its scratch file behind."""
    return bool(re.match(r"\.\d+\.partial\.", path.name))


def write_text(path: Path, text: str) -> None:
    with replacing(path) as scratch:
        scratch.write_text(text, encoding="utf-8", errors="replace", newline="")


def write_json(path: Path, value: object) -> None:
    with replacing(path) as scratch:
        scratch.write_bytes(msgspec.json.format(msgspec.json.encode(value)) + b"\n")


def read_json(path: Path | str, shape: type[T]) -> T:
    with open(path, "rb", buffering=0) as file:  # noqa: PTH123 (twice as fast, and a run reads every record)
        return msgspec.json.decode(file.read(), type=shape)


def read_json_if_whole(path: Path | str, shape: type[T]) -> T | None:
    """The file's content, or None if it is absent, cut or of another shape."""
    try:
        return read_json(path, shape)
    except (OSError, msgspec.DecodeError):
        return None


def sha256_of(path: Path) -> str:
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def digest_of(*values: object) -> str:
    """A short hash of JSON-like values that does not depend on the order of keys."""
    return hashlib.sha256(msgspec.json.encode(values, order="sorted")).hexdigest()[:24]
