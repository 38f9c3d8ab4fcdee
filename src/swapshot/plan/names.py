"""Names of cases and backends as names of files, which must stay apart on every operating system."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from pathlib import Path

from swapshot.host.files import NOT_ON_WINDOWS
from swapshot.records import layout
from swapshot.records.files import digest_of


def file_name(name: str) -> str:
    """The name itself if it is safe in a path and a wildcard, else a safe spelling that no other name has."""
    plain = backend_folder(name)
    return _marked(name) if NOT_ON_WINDOWS.search(plain) else plain


def backend_folder(name: str) -> str:
    safe = _safe_spelling(name)
    return name if safe == name else f"{safe}+{digest_of(name)[:8]}"


def case_folders(names: Collection[str], shards: Sequence[Path] = ()) -> dict[str, str]:
    """Where a case already has a folder under its plain name, as release 0.1 made it, that stays in use."""
    plain = {name: backend_folder(name) for name in names}
    spellings = Counter(folder.lower() for folder in plain.values())
    awkward = [name for name, folder in plain.items() if spellings[folder.lower()] > 1 or NOT_ON_WINDOWS.search(folder)]
    roots = [results / layout.PAIRS.name for results in (layout.RESULTS, *shards) if awkward]
    present = {folder.name for root in roots for folder in root.glob("*")}
    return plain | {name: _marked(name) for name in awkward if plain[name] not in present}


def awkward_backends(names: Collection[str]) -> list[str]:
    """Those whose folders cannot be had, or told apart, on Windows and macOS."""
    spellings = Counter(backend_folder(name).lower() for name in names)
    return [
        name for name in names if spellings[backend_folder(name).lower()] > 1 or file_name(name) != backend_folder(name)
    ]


def _safe_spelling(name: str) -> str:
    return re.sub(r"[^A-Za-z0-9._-]+|^[.-]", "_", name)[:100]


def _marked(name: str) -> str:
    return f"{_safe_spelling(name).replace('.', '_')}+{digest_of(name)[:8]}"
