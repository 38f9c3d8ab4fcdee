"""Run one of `programs` in a child process: RenderDoc's API suits one interpreter only, prints, and can crash."""

import json
import os
import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from swapshot.host.display import display, has_display
from swapshot.host.processes import child, fatal_signal, wait
from swapshot.host.system import REPLAYS_HERE
from swapshot.host.user_cache import cache_root, own_cache
from swapshot.records.errors import step_error
from swapshot.records.files import write_json
from swapshot.renderdoc.install import GET_IT, Install

_BOOTSTRAP = Path(__file__).with_name("programs") / "bootstrap.py"
_TAIL_BYTES = 4096
_START_SECONDS = 60
_QUIET_UI = {"rdocConfigData": 1, "Analytics_TotalOptOut": True, "CheckUpdate_AllowChecks": False}
# qrenderdoc sets these as it starts, while its other threads call getenv. To add a variable moves the whole
# environment, which now and then crashes the reader. To change one that is already there does not.
_SET_AT_START = {
    # By RenderDoc's search for GPUs, which turns off Vulkan layers that it distrusts.
    "ENABLE_VULKAN_RENDERDOC_CAPTURE": "0",
    "DISABLE_GAMEPP_LAYER": "1",
    "DISABLE_LAYER": "1",
    "DISABLE_LAYER_AMD_SWITCHABLE_GRAPHICS_1": "1",
    "DISABLE_LAYER_NV_OPTIMUS_1": "",
    "DISABLE_RTSS_LAYER": "1",
    "DISABLE_SAMPLE_LAYER": "1",
    "DISABLE_VULKAN_OBS_CAPTURE": "1",
    "DISABLE_VULKAN_OW_OBS_CAPTURE": "1",
    "NODEVICE_SELECT": "1",
    "VK_LAYER_bandicam_helper_DEBUG_1": "1",
    # By its Python's readline.
    "COLUMNS": "80",
    "LINES": "24",
}


def version(install: Install) -> str:
    """RenderDoc's version, such as "1.24", from really starting it. Raises StepError if it cannot start."""
    if not (cause := install.cannot_examine()):
        with display(needed=not install.module):
            facts = run_program(install, "start", {}, {}, _START_SECONDS)
        if "finished" in facts:
            return str(facts["version"])
        cause = cannot_start(install, facts["fate"])
    raise step_error(cause, kind="renderdoc-unusable", blame="config", remedy="")


def cannot_start(install: Install, fate: str) -> str:
    if install.module:
        return (
            f"RenderDoc's module {install.module} {fate} as it started in {install.python}, so it may have been built "
            f"for another Python. Set renderdoc.python to that one, or do without the module. {GET_IT}"
        )
    hint = (
        "Start it by hand to see more, and answer what it asks."
        if has_display({})
        else "It needs an X display or Xvfb."
    )
    return f"{install.qrenderdoc} {fate} as it started. {hint}"


def run_program(
    install: Install, function: str, arguments: Mapping[str, object], env: Mapping[str, str], timeout: float
) -> dict[str, Any]:
    """The facts that it told. One that has not `finished` has a `fate`, such as "was killed by SIGSEGV"."""
    with tempfile.TemporaryDirectory(prefix="swapshot-", ignore_cleanup_errors=True) as folder:
        scratch = Path(folder)
        argv, added = program_command(install, function, arguments, str(scratch / "facts"), env, scratch)
        variables = {**os.environ, **_home(install), **env, **added}
        try:
            with (
                (scratch / "printed").open("wb") as printed,
                child(argv, variables, stdout=printed, stderr=printed) as process,
            ):
                exit_code = wait(process, timeout)
        except OSError as error:  # an archive for another processor, or on a disk that is mounted noexec
            return {"timed_out": False, "fate": f"failed ({error.strerror})"}
        if "finished" in (facts := facts_in(scratch / "facts")):
            return facts
        return facts | {"timed_out": exit_code is None, "fate": _fate(exit_code, scratch / "printed")}


def program_command(
    install: Install,
    function: str,
    arguments: Mapping[str, object],
    facts: str,
    env: Mapping[str, str],
    scratch: Path,
) -> tuple[list[str], dict[str, str]]:
    """The command, and the variables to put on top of `env`. It writes to the file `facts`."""
    job = {"folder": str(_BOOTSTRAP.parent), "facts": facts, "function": function, "arguments": arguments}
    added = {"SWAPSHOT_JOB": json.dumps(job | {"module": str(install.module or "")})}
    if install.module:
        return [str(install.python), "-I", "-S", str(_BOOTSTRAP)], added
    added |= {
        # It looks for phones, and would forward ports on those that other jobs hold. With these, adb stops at once.
        "ANDROID_ADB_SERVER_PORT": "none",
        "ADB_SERVER_SOCKET": "none",
        # It has a Python of its own.
        "PYTHONHOME": "",
        "PYTHONPATH": "",
        **(_own_settings({**os.environ, **env}, scratch) if REPLAYS_HERE else {}),
    }
    return [str(install.qrenderdoc), "--python", str(_BOOTSTRAP)], added


def _own_settings(given: Mapping[str, str], scratch: Path) -> dict[str, str]:
    """With these, qrenderdoc opens no dialog before the script. On Windows no variable moves its settings."""
    write_json(scratch / "qrenderdoc/UI.config", _QUIET_UI)
    users_data = given.get("XDG_DATA_HOME") or f"{given.get('HOME', '')}/.local/share"  # may hold a Vulkan driver
    return {
        **_SET_AT_START,
        "XDG_DATA_HOME": str(scratch.absolute()),
        "XDG_DATA_DIRS": f"{users_data}:{given.get('XDG_DATA_DIRS') or '/usr/local/share:/usr/share'}",
        "QT_QPA_PLATFORM": "xcb",
    }


def facts_in(path: Path) -> dict[str, Any]:
    """A crash may have cut the last line."""
    lines = path.read_bytes().split(b"\n")[:-1] if path.is_file() else []
    return {key: value for line in lines for key, value in json.loads(line).items()}


def _home(install: Install) -> dict[str, str]:
    """qrenderdoc would rewrite the user's ~/.renderdoc."""
    if install.module or not REPLAYS_HERE:
        return {}
    (home := own_cache() / "qrenderdoc").mkdir(parents=True, exist_ok=True)
    authority = os.environ.get("XAUTHORITY") or f"{os.environ.get('HOME', '')}/.Xauthority"
    return {"HOME": str(home), "XAUTHORITY": authority, "XDG_CACHE_HOME": str(cache_root())}


def _fate(exit_code: int | None, printed: Path) -> str:
    if exit_code is None:
        return "timed out"
    if name := fatal_signal(exit_code):
        return f"was killed by {name}"
    with printed.open("rb") as stream:
        stream.seek(max(printed.stat().st_size - _TAIL_BYTES, 0))
        last_line = stream.read().decode(errors="replace").strip().rpartition("\n")[2]
    return f"exited with code {exit_code}" + (f" ({last_line})" if last_line else "")
