"""Signs that a replay drew with the system's driver in place of the build under test."""

import os
import re
from collections.abc import Iterator, Mapping
from pathlib import Path

from swapshot.drivers.dependencies import was_scratch
from swapshot.drivers.home import users_folder
from swapshot.drivers.variables import MANIFEST_LISTS, added_entries, dead_ends, is_absent, own_entries
from swapshot.escapes import printable
from swapshot.host.witness import Sighting
from swapshot.records.errors import Kind, StepError, step_error
from swapshot.records.specs import Backend

_SOURCED = re.compile(
    rb"""^[^#\n]*?(?<![^\s;&|])(?:\.|source) +"?(?:~|\$HOME|\$\{HOME\})"?/([^\s"';&|]+)""", re.MULTILINE
)
_SCRIPT_BYTES = 2**16
_OWN_HOME = "Set the variables that select the driver in the backend's `env`, or set `HOME: $HOME` there."


def driver_not_found(cause: str, remedy: str = "Build the driver, or correct the path.") -> StepError:
    cause += " The system's driver would be tested in its place."
    return step_error(printable(cause), kind=Kind.DRIVER_NOT_FOUND, blame="config", remedy=remedy)


def check_wrapper(program: Path) -> None:
    """For a replay with a home of its own. A shell may go on without a file that it cannot source."""
    if not os.access(program, os.R_OK):
        return
    with program.open("rb") as file:
        text = file.read(_SCRIPT_BYTES)
    for name in map(os.fsdecode, _SOURCED.findall(text) if text.startswith(b"#!") else ()):
        if os.path.isfile(users_folder("HOME") / name):  # noqa: PTH113 (it raises nothing)
            raise driver_not_found(f"{program} reads ~/{name}, but swapshot gives each replay another HOME.", _OWN_HOME)


def wrappers_mistakes(sighting: Sighting, env: Mapping[str, str], home: Path) -> Iterator[StepError]:
    """In the variables that the program had, and the `env` that we gave had not."""
    for name, added in added_entries(sighting.variables, env).items():
        entries = [str(sighting.folder / entry) if "/" in entry or name.endswith("PATH") else entry for entry in added]
        unused = [entry for entry in entries if not _was_used(entry, sighting)]
        for entry in (entry for entry in unused if Path(entry).is_relative_to(home) and is_absent(name, entry)):
            meant = Path("~", Path(entry).relative_to(home))
            cause = f"The replayer's wrapper puts {meant} into {name}, but swapshot gives each replay another HOME."
            yield driver_not_found(cause, _OWN_HOME)
        was_removed = name in MANIFEST_LISTS and any(was_scratch(entry, env) for entry in entries)
        for _, problem in dead_ends({name: unused} if unused == entries and not was_removed else {}):
            yield driver_not_found(f"The replayer's wrapper sets {name}, but {problem}.")


def unused_paths(backend: Backend, sightings: list[Sighting]) -> Iterator[str]:
    """Warnings. A folder may hold a library that only some traces need, so they are no errors."""
    own = own_entries(backend.env)
    for name in ("LD_LIBRARY_PATH", "LIBGL_DRIVERS_PATH") if sightings else ():
        folders = {Path(entry).absolute() for entry in own[name] if "$" not in entry}
        if folders and not any(_was_used(str(folder), sighting) for folder in folders for sighting in sightings):
            yield f"The replay loaded nothing from {name}, which is {backend.env[name]}. Check which driver drew it."


def _was_used(entry: str, sighting: Sighting) -> bool:
    return any(path == entry or path.startswith(f"{entry}/") for path in sighting.loaded)
