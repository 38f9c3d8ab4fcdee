"""libMobileGL.so for the desktop replayer, which by itself looks only where the dynamic loader does."""

import os
import shutil
from ctypes.util import find_library
from pathlib import Path

from swapshot.records.errors import Finding, Kind
from swapshot.records.specs import Backend

PROGRAM, LIBRARY = "mobilegl_trace_replay", "libMobileGL.so"
HOW_TO_FIND = (
    f"Put the folder of {LIBRARY} into LD_LIBRARY_PATH in the backend's `env`, "
    "or add `--mobilegl-library` and its path to the backend's `args`."
)
_LEVELS_UP = 3  # in a build folder, the replayer lies in tools/trace_replay


def search_path_for_library(backend: Backend) -> dict[str, str]:
    """The folder of the replayer's own build. It comes last, so that a choice of the user or of a wrapper wins."""
    folder = None if _is_chosen(backend) else _folder_of_build(backend)
    return {"LD_LIBRARY_PATH": ":".join([*_search_path(backend), str(folder)])} if folder else {}


def lacking_library(backend: Backend) -> Finding | None:
    if _is_chosen(backend) or _folder_of_build(backend) or find_library("MobileGL"):
        return None
    evidence = f"{LIBRARY} lies neither near the replayer nor on the library path."
    return Finding(kind=Kind.LIBRARY_MISSING, blame="config", evidence=evidence, remedy=HOW_TO_FIND)


def _is_chosen(backend: Backend) -> bool:
    return "--mobilegl-library" in backend.args or any(Path(one, LIBRARY).is_file() for one in _search_path(backend))


def _search_path(backend: Backend) -> list[str]:
    return list(filter(None, (os.environ | backend.env).get("LD_LIBRARY_PATH", "").split(":")))


def _folder_of_build(backend: Backend) -> Path | None:
    program = shutil.which(backend.program or PROGRAM, path=backend.env.get("PATH"))
    above = Path(program).resolve().parents[:_LEVELS_UP] if program else ()
    return next((folder for one in above for folder in (one, one / "lib") if (folder / LIBRARY).is_file()), None)
