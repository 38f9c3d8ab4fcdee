"""A new version of a user's file waits beside it, is checked there, and only then takes its place."""

import codecs
import shutil
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from swapshot.corpus.load import Corpus, load_corpus, load_settings
from swapshot.corpus.pairing import Entry
from swapshot.corpus.text import read_text
from swapshot.editing.table_edit import TableEdit
from swapshot.plan.lock import workspace_lock
from swapshot.records.errors import UsageError
from swapshot.records.files import replacing

PairKey = tuple[str, str]  # case and backend


def pair_key(entry: Entry) -> PairKey:
    return entry.case.name, entry.backend


@contextmanager
def editing() -> Iterator[None]:
    """Hold the workspace's lock. A folder that is no workspace is refused before it gets one."""
    load_settings()
    with workspace_lock():
        yield


@contextmanager
def staged_text(path: Path, text: str) -> Iterator[Path]:
    """Yield the file that replaces `path` if the block succeeds. A BOM, the permissions and a link all stay."""
    old = path.read_bytes()
    new = text.encode("utf-8-sig" if old.startswith(codecs.BOM_UTF8) else "utf-8", errors="replace")
    if new == old:
        yield path
        return
    with replacing(path.resolve()) as scratch:
        scratch.write_bytes(new)
        shutil.copymode(path, scratch)
        try:
            yield scratch
        except UsageError as error:
            raise UsageError(*(mistake.replace(str(scratch), f"{path} as edited") for mistake in error.args)) from error


@contextmanager
def staged_table(
    before: Corpus, edit: TableEdit, meant: Collection[PairKey], overrides: Mapping[str, Any] = {}
) -> Iterator[Corpus]:
    """Yield the edited corpus, once it loads, has the `meant` pairs, and says what it said about all others."""
    path = edit.table.path
    if read_text(path, "Put it back.") != "".join(edit.table.lines):
        raise UsageError(f"{path} was changed while this command ran, so nothing was written. Run it again.")
    with staged_text(path, edit.text()) as scratch:
        after = load_corpus({**overrides, "cases": str(scratch)})
        old, new = _meanings(before), _meanings(after)
        astray = [key for key in meant if key not in new]
        astray += [key for key in old if key not in meant and old[key] != new.get(key)]
        if astray:
            case, backend = astray[0]
            raise UsageError(
                f"{path}: {case!r} on {backend} would not be read back correctly, so nothing was written. "
                "A row must not start with #, and a name must not start with a space."
            )
        yield after


def _meanings(corpus: Corpus) -> dict[PairKey, object]:
    return {pair_key(entry): vars(entry.case) | {"backends": ()} for entry in corpus.entries}
