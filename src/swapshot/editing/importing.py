"""Bring another tool's cases into the workspace. What is there already is never changed."""

import json
from collections import defaultdict
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from swapshot.corpus.case import Case
from swapshot.corpus.load import Corpus, load_corpus
from swapshot.corpus.mistakes import sentences
from swapshot.corpus.text import read_text
from swapshot.corpus.yaml_file import YamlFile, spellings_of
from swapshot.downloads.pointers import sha256_behind
from swapshot.downloads.urls import is_url
from swapshot.editing.config_edit import with_backends, with_key
from swapshot.editing.foreign import Foreign
from swapshot.editing.mesa_toml import is_toml, read_mesa_toml
from swapshot.editing.mobilegl_cases import read_mobilegl
from swapshot.editing.naming import from_workspace
from swapshot.editing.piglit_traces import read_piglit
from swapshot.editing.staging import PairKey, pair_key, staged_table, staged_text
from swapshot.editing.table_edit import Cells, TableEdit
from swapshot.editing.wording import counted, some
from swapshot.records import layout
from swapshot.records.errors import UsageError
from swapshot.traces.kinds import kind_of_file

_IF_ABSENT = "Give the path of a trace_cases.json, a traces.yml or a traces.toml, from the workspace."
# The `defaults` that would make an imported case another test than it was.
_TELLING = (
    "target_call",
    "target_swap",
    "golden",
    "checksum",
    "trace_sha256",
    "crop",
    "ignore",
    "fuzz",
    "max_pixels",
    "expect",
    "env",
    "options",
)


def read_foreign(path: Path, folder: Path | None) -> Foreign:
    """The content tells the format. `folder` is where the files that it names are, if not in the usual place."""
    path, folder = from_workspace(path), folder and from_workspace(folder)
    text = read_text(path, _IF_ABSENT)
    data = _json(path, text) if path.suffix.lower() == ".json" or text.lstrip().startswith("{") else None
    if isinstance(data, dict) and "cases" in data:
        foreign = read_mobilegl(path, data, folder)
    elif is_toml(path, text):
        foreign = read_mesa_toml(path, text, folder)
    elif isinstance((file := YamlFile(path, _IF_ABSENT)).data, dict) and "traces" in file.data:
        foreign = read_piglit(file, folder)
    else:
        raise UsageError(
            f"{path}: has neither the `cases` of MobileGL's JSON nor Mesa's `traces`. Is it the right file?"
        )
    if not foreign.cases:
        raise UsageError(
            f"{path}: lists no case that swapshot can replay.", *(f"Left out: {x}" for x in foreign.left_out)
        )
    if mistakes := list(_mistakes(path, foreign)):
        raise UsageError(*mistakes)
    return foreign


def _json(path: Path, text: str) -> Any:
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        raise UsageError(f"{path}:{error.lineno}: not JSON ({error.msg}). Correct that line.") from error
    except (RecursionError, ValueError) as error:
        raise UsageError(f"{path}: not JSON that can be read ({error}). Is it the right file?") from error


def _mistakes(path: Path, foreign: Foreign) -> Iterator[str]:
    for case in foreign.cases:
        for cells in case.cells.values():
            try:
                Case.model_validate({"name": case.name} | {key: value for key, value in cells.items() if value != ""})
            except ValidationError as error:
                yield from (f"{path}: {case.name}: {keys[0]}: {text}" for keys, text in sentences(error, Case))


def import_cases(foreign: Foreign, mirror: str) -> list[str]:
    """Write the backends and rows that are new, and give the lines that tell the user about it."""
    data = YamlFile(layout.CONFIG, "Make a workspace with `swapshot init`.").data
    data = data if isinstance(data, dict) else {}
    known = next((data[key] for key in spellings_of("backends", data)), None)
    added = {name: keys for name, keys in foreign.backends.items() if name not in (known or {})}
    config = with_backends(read_text(layout.CONFIG, ""), added)
    if mirror and not spellings_of("mirror", data):
        config = with_key(config, "mirror", mirror)
    # The configuration is replaced before the table, so that no row is ever without its backend.
    with ExitStack() as table, staged_text(layout.CONFIG, config) as scratch:
        settings = YamlFile(scratch, "").data
        before = load_corpus(settings if isinstance(settings, dict) else {})
        if mirror not in ("", before.settings.mirror):
            raise UsageError(f"--mirror: {layout.CONFIG} already has another `mirror`. Change it there.")
        edit, pairs, taken = _new_rows(before, foreign)
        after = table.enter_context(staged_table(before, edit, pairs, settings))
    cases = [entry.case for entry in after.entries if pair_key(entry) in pairs]
    what = f"{counted(len({case.name for case in cases}), 'case')} ({counted(len(pairs), 'pair')})"
    lines = [f"Added {what if pairs else 'no case'} to {before.table.path}."]
    if added:
        lines.append(f"Added the backends {some(added, most=20)} to {layout.CONFIG}. {foreign.backend_advice}")
    if kept := [name for name in foreign.backends if name not in added]:
        lines.append(f"Kept the backends {some(kept)} as they are in {layout.CONFIG}.")
    if taken:
        lines.append(f"Left out, because the table already has them: {some(taken)}")
    lines += [f"Left out: {what}" for what in foreign.left_out]
    lines += [f"Note: {note}" for note in [*foreign.notes, *_side_effects(before, foreign, set(added))]]
    return lines + _missing_files(cases, foreign, before.settings.mirror)


def _new_rows(corpus: Corpus, foreign: Foreign) -> tuple[TableEdit, set[PairKey], list[str]]:
    """Backends with equal cells share a row. Also gives the new pairs, and the names of those that are taken."""
    edit, pairs, taken = TableEdit(corpus.table), set(), []
    listed = {pair_key(entry) for entry in corpus.entries}
    for case in foreign.cases:
        rows: dict[tuple[tuple[str, Any], ...], list[str]] = defaultdict(list)
        for backend, cells in case.cells.items():
            if (case.name, backend) in listed:
                taken.append(f"{case.name} on {backend}")
            else:
                pairs.add((case.name, backend))
                rows[tuple(cells.items())].append(backend)
        for index, (items, backends) in enumerate(rows.items()):
            row: Cells = {"name": case.name, **dict(items), "backends": "|".join(backends)}
            edit.append(row, "" if index else case.comment)
    return edit, pairs, taken


def _side_effects(corpus: Corpus, foreign: Foreign, added: set[str]) -> Iterator[str]:
    if spread := [entry.case.name for entry in corpus.entries if entry.backend in added and not entry.skipped]:
        yield f"rows that name no `backends` now also run on the new ones: {some(spread)}"
    rows = [cells for case in foreign.cases for cells in case.cells.values()]
    defaults = corpus.settings.defaults.model_fields_set
    if inherited := [key for key in _TELLING if key in defaults and any(row.get(key, "") == "" for row in rows)]:
        yield f"imported rows inherit {', '.join(inherited)} from your `defaults`, which may change their verdicts."


def _missing_files(cases: list[Case], foreign: Foreign, mirror: str) -> list[str]:
    paths = dict.fromkeys(path for case in cases if case.expect != "skip" for path in (case.trace, *case.golden))
    fetched = {path for path in paths if is_url(path) or (mirror and sha256_behind(path))}
    lines = [f"`swapshot run` will download {counted(len(fetched), 'file')}."] if fetched else []
    local = (path for path in paths if path not in fetched)
    if missing := [path for path in local if not Path(path).is_file() or kind_of_file(Path(path)) == "lfs"]:
        lines.append(f"{len(missing)} of {len(paths)} files must still be put in {foreign.folder}/: {some(missing)}")
        lines += filter(None, [foreign.source])
    return lines
