"""Read a workspace's configuration and table into pairs, or list every mistake in them."""

import functools
from collections import Counter
from collections.abc import Container, Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from difflib import get_close_matches
from pathlib import Path
from typing import Any

import yaml
from pydantic import ValidationError

from swapshot.corpus.case import COLUMNS, Case, CaseDefaults
from swapshot.corpus.cells import key_of
from swapshot.corpus.mistakes import sentences, unknown
from swapshot.corpus.pairing import Entry, Listing, pair_up
from swapshot.corpus.settings import Settings
from swapshot.corpus.spellings import keys_spelt_twice
from swapshot.corpus.table import Table, TableRow, read_table
from swapshot.corpus.yaml_file import YamlFile, spellings_of
from swapshot.records import layout
from swapshot.records.errors import UsageError
from swapshot.replayers.registry import all_replayers, replayer_named, runs_on_phones

_KEYS = Settings.model_fields.keys() - {"custom"}  # a near miss is refused like any mistyped key


@dataclass(frozen=True)
class Corpus:
    settings: Settings
    table: Table
    entries: list[Entry]  # sorted by case and backend


def load_settings() -> Settings:
    mistakes: list[str] = []
    settings = _read_settings({}, mistakes)
    if mistakes:
        raise UsageError(*mistakes)
    return settings


def load_corpus(overrides: Mapping[str, Any] | None = None, required: Container[str] = ()) -> Corpus:
    """`overrides` replace top-level keys, as Snakemake's `--config` does. No `required` backend is `optional`."""
    mistakes: list[str] = []
    settings = _read_settings(overrides or {}, mistakes)
    firm = {
        name: own.model_copy(update={"optional": False}) for name, own in settings.backends.items() if name in required
    }
    settings = settings.model_copy(update={"backends": settings.backends | firm})
    try:
        table = read_table(Path(settings.cases))
    except UsageError as error:
        raise UsageError(*mistakes, *error.args) from error
    listings = _read_rows(table, settings.defaults, mistakes)
    entries = pair_up(listings, settings, mistakes)
    if mistakes:
        raise UsageError(*mistakes)
    return Corpus(settings, table, entries)


def overrides_in(config: Mapping[str, Any]) -> dict[str, Any]:
    """Our keys in Snakemake's `config`, unless they came from config.yaml itself. The others are for a user's rules."""
    ours = {key: value for key, value in config.items() if get_close_matches(key_of(str(key)), _KEYS, cutoff=0.85)}
    with suppress(OSError, ValueError, AttributeError, yaml.YAMLError):  # reading it in earnest tells what is wrong
        in_file = yaml.safe_load(layout.CONFIG.read_bytes()) if ours else {}
        return {key: value for key, value in ours.items() if value != in_file.get(key)}
    return ours


def _read_settings(overrides: Mapping[str, Any], mistakes: list[str]) -> Settings:
    """The settings, without the keys that are wrong, so that the table's mistakes can be listed with theirs."""
    file = YamlFile(layout.CONFIG, "This folder is no workspace: make one with `swapshot init DIR`, or pass `-C DIR`.")
    if not isinstance(file.data or {}, dict):
        raise UsageError(f"{file.path}:1: needs `key: value` lines, such as `backends:`.")
    if twice := list(keys_spelt_twice(file, Settings)):
        raise UsageError(*twice)  # other mistakes would only follow from the lost key
    data = {**(file.data or {}), **overrides}
    while True:
        try:
            settings = Settings.model_validate(data)
            break
        except ValidationError as error:
            found = sentences(error, Settings)
            mistakes += [f"{file.place(keys)}: {sentence}" for keys, sentence in found]
            rest = functools.reduce(_without, (keys for keys, _ in found), data)
            if rest == data:
                raise UsageError(*mistakes) from error
            data = rest
    mistakes += [f"{file.place(keys)}: {sentence}" for keys, sentence in _contradictions(settings)]
    return settings


def _without(data: Any, keys: tuple[str, ...]) -> Any:
    """A copy that lacks the value at `keys`, or the nearest mapping entry above it."""
    kept, meant = {}, spellings_of(keys[0], data)
    for key, value in data.items():
        if key not in meant:
            kept[key] = value
        elif len(keys) > 1 and isinstance(value, dict) and (rest := _without(value, keys[1:])) != value:
            kept[key] = rest
    return kept


def _contradictions(settings: Settings) -> Iterator[tuple[tuple[str, ...], str]]:
    if not settings.backends:
        yield ("backends",), "needs at least one backend, such as `llvmpipe: {env: {GALLIUM_DRIVER: llvmpipe}}`."
    elif settings.reference and settings.reference not in settings.backends:
        yield ("reference",), unknown("backend", settings.reference, settings.backends)
    for name, backend in settings.backends.items():
        if "|" in name or not name.strip():
            yield ("backends", name), "a backend needs a name, and one without `|`."
        replayer = replayer_named(backend.replayer)
        if (modes := replayer.TRAITS.modes) and (backend.mode or name) not in modes:
            yield ("backends", name, "mode"), unknown(f"{replayer.TRAITS.title} backend", backend.mode or name, modes)
        if backend.devices is not None and not runs_on_phones(replayer):
            apps = " or ".join(f"`replayer: {app}`" for app, one in all_replayers().items() if runs_on_phones(one))
            yield ("backends", name, "devices"), f"{backend.replayer} does not run on phones: use {apps}."


def _read_rows(table: Table, defaults: CaseDefaults, mistakes: list[str]) -> list[Listing]:
    header = f"{table.path}:{table.header_line}"
    for column, count in Counter(filter(None, table.columns)).items():
        if column not in COLUMNS:
            mistakes.append(f"{header}: {unknown('column', column, COLUMNS)}")
        elif count > 1:
            mistakes.append(f"{header}: the column {column!r} stands twice: remove one.")
    if "trace" not in table.columns and not defaults.trace:
        mistakes.append(f"{header}: the column 'trace' is missing: add it.")
        return []
    inherited = {key: getattr(defaults, key) for key in defaults.model_fields_set}
    return [_read_row(table, row, inherited, mistakes) for row in table.rows]


def _read_row(table: Table, row: TableRow, inherited: dict[str, object], mistakes: list[str]) -> Listing:
    place = f"{table.path}:{row.line}"
    cells = {column: cell for column, cell in zip(table.columns, row.cells, strict=False) if cell and column in COLUMNS}
    if stray := _cells_without_column(table.columns, row.cells):
        mistakes.append(f"{place}: {stray[0]!r} is under no column: quote cells that hold {table.separator!r}.")
    values = {**inherited, **cells}
    if absent := [column for column in ("name", "trace") if not values.get(column)]:
        mistakes.append(f"{place}: has no {' and no '.join(absent)}: fill it in, or start the row with # as a comment.")
        values = {"trace": "", "name": place, **values}
    try:
        case = Case.model_validate(values)
    except ValidationError as error:
        found = sentences(error, Case)
        mistakes += [f"{place}: {keys[0]}: {sentence}" for keys, sentence in found]
        wrong = {keys[0] for keys, _ in found}
        case = Case.model_validate({key: value for key, value in values.items() if key not in wrong})
    if case.expect == "error" and not values.get("expect_kind"):
        mistakes.append(f"{place}: `expect: error` needs `expect_kind`: copy it from `kind` in {layout.SUMMARY}.")
    return Listing(case, row, place, names_backends="backends" in cells)


def _cells_without_column(columns: list[str], cells: Iterable[str]) -> list[str]:
    return [cell for index, cell in enumerate(cells) if cell and not (index < len(columns) and columns[index])]
