"""libMobileGL.so for the desktop replayer, which by itself looks only where the dynamic loader does."""

import os
import shutil
from pathlib import Path

from swapshot.records.specs import Backend

PROGRAM, LIBRARY = "mobilegl_trace_replay", "libMobileGL.so"
HOW_TO_FIND = (
    f"Put the folder of {LIBRARY} into LD_LIBRARY_PATH in the backend's `env`, "
    "or add `--mobilegl-library` and its path to the backend's `args`."
)
_LEVELS_UP = 3  # in a build folder, the replayer lies in tools/trace_replay


def search_path_for_library(backend: Backend) -> dict[str, str]:
    """The folder of the replayer's own build. It comes last, so that a choice of the user or of a wrapper wins."""
    env = os.environ | backend.env
    program = shutil.which(backend.program or PROGRAM, path=env.get("PATH"))
    chosen = list(filter(None, env.get("LD_LIBRARY_PATH", "").split(":")))
    if not program or "--mobilegl-library" in backend.args or any(Path(one, LIBRARY).is_file() for one in chosen):
        return {}
    near = (folder for above in Path(program).resolve().parents[:_LEVELS_UP] for folder in (above, above / "lib"))
    found = next((folder for folder in near if (folder / LIBRARY).is_file()), None)
    return {"LD_LIBRARY_PATH": ":".join([*chosen, str(found)])} if found else {}
