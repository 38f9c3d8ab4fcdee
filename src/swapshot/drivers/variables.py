"""The variables by which loaders find a driver. A loader that finds nothing there takes the system's, in silence."""

import os
import re
from collections.abc import Iterator, Mapping
from pathlib import Path

_FOLDER_LISTS = (
    "LD_LIBRARY_PATH",
    "LIBGL_DRIVERS_PATH",
    "GBM_BACKENDS_PATH",
    "__EGL_VENDOR_LIBRARY_DIRS",
    "VK_LAYER_PATH",
    "VK_ADD_LAYER_PATH",
    "VK_IMPLICIT_LAYER_PATH",
    "VK_ADD_IMPLICIT_LAYER_PATH",
    "PATH",
)
MANIFEST_LISTS = ("__EGL_VENDOR_LIBRARY_FILENAMES", "VK_ICD_FILENAMES", "VK_DRIVER_FILES", "VK_ADD_DRIVER_FILES")
_LIBRARIES = (
    "LD_PRELOAD",
    "LD_AUDIT",
    "TRACE_LIBGL",
    "LIBGL_GLES",
    "LIBGL_EGL",
)  # each a path, or a name to search for
HOME_FOLDERS = {
    "HOME": "",
    "XDG_CACHE_HOME": ".cache",
    "XDG_CONFIG_HOME": ".config",
    "XDG_DATA_HOME": ".local/share",
    "XDG_STATE_HOME": ".local/state",
}
SHADER_CACHES = ("MESA_SHADER_CACHE_DIR", "MESA_GLSL_CACHE_DIR", "__GL_SHADER_DISK_CACHE_PATH", "LIBGL_PSA_FOLDER")
DRIRC_FOLDER = "DRIRC_CONFIGDIR"
_EXPANDED = {*_FOLDER_LISTS, *MANIFEST_LISTS, *_LIBRARIES, *HOME_FOLDERS, *SHADER_CACHES, DRIRC_FOLDER}

_LOADERS_OWN = re.compile(r"\$\{?(ORIGIN|LIB|PLATFORM)\b")
_REFERENCE = re.compile(r"\$(\w+)|\$\{(\w+)\}")


def expanded(env: Mapping[str, str]) -> dict[str, str]:
    """A backend's `env`, with `~` and `$NAME` replaced as a shell would. An unset name stays, and so finds nothing."""
    values = {name: _expand_list(name, value) if name in _EXPANDED else value for name, value in env.items()}
    return {name: value for name, value in values.items() if value or not env[name]}  # to a loader, empty is not unset


def _expand_list(name: str, value: str) -> str:
    unset = () if os.environ.get(name) else (f"${name}", f"${{{name}}}")  # an empty entry would mean the workspace
    entries = (entry for entry in value.split(":") if entry not in unset)
    if name == "LD_PRELOAD":
        return ":".join(
            " ".join(expand_path(word) for word in entry.split(" ") if word not in unset) for entry in entries
        )
    return ":".join(map(expand_path, entries))


def expand_path(entry: str) -> str:
    def value_of(reference: re.Match[str]) -> str:
        return (not _LOADERS_OWN.match(reference[0]) and os.environ.get(reference[1] or reference[2])) or reference[0]

    if os.path.isabs(entry) and os.path.exists(entry):  # noqa: PTH110, PTH117 (a folder's name may hold a $)
        return entry
    path = _REFERENCE.sub(value_of, os.path.expanduser(entry))  # noqa: PTH111 (it leaves an unknown user's ~ alone)
    return os.fsencode(path).decode(errors="replace")  # a spec holds only UTF-8


def entries_of(name: str, env: Mapping[str, str]) -> list[str]:
    separators = {"LD_PRELOAD": "[: ]", "LD_LIBRARY_PATH": "[:;]"}.get(name, ":")
    return list(filter(None, re.split(separators, env.get(name, ""))))


def folders_by_variable(env: Mapping[str, str]) -> dict[str, list[Path]]:
    """The folders that each variable points into, in the order in which they are searched."""
    lists = {
        name: [Path(entry).absolute() for entry in entries_of(name, env)] for name in (*_FOLDER_LISTS, DRIRC_FOLDER)
    }
    for name in (*MANIFEST_LISTS, *_LIBRARIES):
        lists[name] = [Path(entry).absolute().parent for entry in entries_of(name, env) if "/" in entry]
    return {name: folders for name, folders in lists.items() if folders}


def added_entries(env: Mapping[str, str], before: Mapping[str, str]) -> dict[str, list[str]]:
    """For each of the loaders' variables, what `env` has in it and `before` has not."""
    return {
        name: [entry for entry in entries_of(name, env) if entry not in entries_of(name, before)]
        for name in (*_FOLDER_LISTS, *MANIFEST_LISTS, *_LIBRARIES)
    }


def own_entries(env: Mapping[str, str]) -> dict[str, list[str]]:
    """What a backend adds to the inherited variables, or all of one to which it adds nothing."""
    return {name: added or entries_of(name, env) for name, added in added_entries(env, os.environ).items()}


def dead_ends(entries: Mapping[str, list[str]]) -> Iterator[tuple[str, str]]:
    """Each variable that would leave the choice to the system, with what is wrong."""
    for name, own in entries.items():
        absent = [entry for entry in own if is_absent(name, entry)]
        if absent and (name in _LIBRARIES or absent == own):
            yield name, f"nothing is at {' or '.join(map(repr, absent))}{_hint(' '.join(absent))}"


def _hint(absent: str) -> str:
    if unset := _REFERENCE.search(absent):
        return f", and {unset[0]} is not set"
    return " (a name that is not UTF-8 cannot be used here)" if "\ufffd" in absent else ""


def is_absent(name: str, entry: str) -> bool:
    is_for_the_loader = _LOADERS_OWN.search(entry) or (name in _LIBRARIES and "/" not in entry)
    return not is_for_the_loader and not os.path.exists(entry)  # noqa: PTH110 (it raises nothing)
