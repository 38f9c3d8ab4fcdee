"""Read the traces.yml of Mesa's CI, in its present form and in the list form of before August 2022."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, TypeVar

import msgspec
from msgspec import Struct

from swapshot.corpus.yaml_file import YamlFile
from swapshot.editing.foreign import Foreign
from swapshot.editing.mesa_lists import MesaList
from swapshot.editing.table_edit import Cells
from swapshot.records.errors import UsageError

T = TypeVar("T")

_STOPPING_LABELS = ("skip", "hang", "crash", "fail", "unsupported")  # to piglit, `fail` is no expected failure


class _Expectation(Struct, kw_only=True):
    checksum: str | None = None
    label: list[str] | str | None = None
    text: Any = None


class _OldExpectation(_Expectation, kw_only=True):
    device: str


class _OldTrace(Struct):
    path: str
    expectations: list[_OldExpectation] | None = None


def read_piglit(file: YamlFile, folder: Path | None) -> Foreign:
    database = file.data.get("traces-db")
    url = database.get("download-url") if isinstance(database, dict) else ""
    found = MesaList(str(url or ""), folder)
    for trace, devices in _traces(file):
        if found.takes(trace, bool(devices)):
            found.add(trace, {name: _cells(trace, name, one, found.foreign) for name, one in devices.items()})
    return found.finished()


def _traces(file: YamlFile) -> Iterator[tuple[str, dict[str, _Expectation]]]:
    """Each trace's path, with what each device expects of it."""

    def shaped(value: Any, shape: type[T], *keys: str) -> T:
        try:
            return msgspec.convert(value, shape)
        except msgspec.ValidationError as error:
            raise UsageError(f"{file.place(['traces', *keys])}: {error}. Correct that entry.") from error

    traces = file.data["traces"] or {}
    if not isinstance(traces, list):
        for trace, devices in shaped(traces, dict[str, Any]).items():
            entries = shaped(devices or {}, dict[str, Any], trace).items()
            yield trace, {device: shaped(entry or {}, _Expectation, trace, device) for device, entry in entries}
        return
    merged: dict[str, dict[str, _Expectation]] = {}
    for old in shaped(traces, list[_OldTrace]):
        listed = merged.setdefault(old.path, {})
        for expected in old.expectations or []:
            if listed.setdefault(expected.device, expected) != expected:
                raise UsageError(f"{file.path}: {old.path} has two expectations for {expected.device}. Remove one.")
    yield from merged.items()


def _cells(trace: str, device: str, expected: _Expectation, foreign: Foreign) -> Cells:
    labels = expected.label if isinstance(expected.label, list) else []
    if expected.label and not labels:
        foreign.left_out.append(f"the label of {trace} on {device}: it is not a list, so piglit ignores it too")
    stopping = [label for label in labels if label in _STOPPING_LABELS]
    checksum = (expected.checksum or "").strip()
    if not re.fullmatch(r"[0-9a-fA-F]{32}", checksum):
        if not stopping:
            foreign.notes.append(f"{trace} has no MD5 checksum for {device}, so it is `new` until you accept it.")
        checksum = ""
    reason = [f"Labelled {', '.join(stopping)}." if stopping else "", *str(expected.text or "").split()]
    return {
        "checksum": checksum.lower(),
        "tags": "|".join(labels),
        "expect": "skip" if stopping else "",
        "reason": " ".join(filter(None, reason)),
    }
