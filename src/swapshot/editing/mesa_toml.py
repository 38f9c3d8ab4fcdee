"""Read the TOML form of Mesa's lists of traces."""

import re
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct

from swapshot.editing.foreign import Foreign
from swapshot.editing.mesa_lists import DIRECT3D, MesaList
from swapshot.editing.wording import some
from swapshot.records.errors import UsageError

# In this form they end in `.trace` too.
_DIRECT3D_NAME = re.compile(r"(?<![a-z0-9])(d3d\d*|dx(\d+|gi))(?![a-z0-9]).*\.trace$", re.IGNORECASE)
_WITHOUT_EFFECT = {"path", "devices", "checksum", "nonloopable"}  # the last is for timing


class _Database(Struct):
    download_url: str = ""


class _TomlTrace(Struct):
    path: str
    devices: dict[str, dict[str, Any]] = {}


class _TomlList(Struct):
    traces: list[_TomlTrace]
    traces_db: _Database = msgspec.field(default_factory=_Database)


def is_toml(path: Path, text: str) -> bool:
    return path.suffix.lower() == ".toml" or bool(re.search(r"^\[(\[traces\]|traces_db)\]", text, re.MULTILINE))


def read_mesa_toml(path: Path, text: str, folder: Path | None) -> Foreign:
    import tomlkit  # Mesa writes TOML 1.1, which tomllib does not read

    try:
        data = tomlkit.loads(text).unwrap()
        listed = msgspec.convert(data, _TomlList)
    except (tomlkit.exceptions.TOMLKitError, msgspec.ValidationError, RecursionError) as error:
        raise UsageError(f"{path}: not Mesa's TOML list of traces ({error}). Correct that entry.") from error
    found, seen = MesaList(listed.traces_db.download_url, folder), set()
    for trace in listed.traces:
        if trace.path in seen:
            raise UsageError(f"{path}: {trace.path} is listed twice. Join the two entries.")
        seen.add(trace.path)
        if _DIRECT3D_NAME.search(trace.path):
            found.leave_out(trace.path, f"{DIRECT3D}, going by their names")
        elif found.takes(trace.path, bool(trace.devices)):
            found.add(trace.path, {device: {} for device in trace.devices})
    foreign = found.finished()
    foreign.left_out.append(
        "the checksums, because their algorithm is not the MD5 of piglit and swapshot. Every pair is `new` until you "
        "look at its picture and use `swapshot accept`."
    )
    keys = [key for trace in data["traces"] for table in (trace, *trace.get("devices", {}).values()) for key in table]
    if unread := [key for key in keys if key not in _WITHOUT_EFFECT]:
        foreign.left_out.append(f"the keys that swapshot does not know: {some(unread, most=20)}")
    return foreign
