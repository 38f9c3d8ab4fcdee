"""A window like the recorded one. By themselves, the replayers make one with two buffers and, mostly, no samples."""

import os
import re
import shutil
from pathlib import Path
from typing import NamedTuple

from swapshot.drivers.vendors import mesa_variables
from swapshot.records.outputs import TraceFacts, Window
from swapshot.records.specs import Backend
from swapshot.replayers.apitrace.platforms import platform
from swapshot.replayers.logs import logged

_SELECTS_A_LIBRARY = re.compile("^LD_|EGL")
_USE_GLRETRACE = "To get that window, use a backend whose `program` is glretrace."


class Visual(NamedTuple):
    program: str
    options: dict[str, str] = {}  # besides the user's
    warnings: tuple[str, ...] = ()


def choose_visual(facts: TraceFacts, backend: Backend, options: dict[str, str], capturing: bool = False) -> Visual:
    on_egl = facts.window_system == "egl" or "WAFFLE_PLATFORM" in backend.env or platform(backend) != "x11"
    program, window = backend.program or ("eglretrace" if on_egl else "glretrace"), facts.window or Window()
    own = {*options, *(word.lstrip("-").partition("=")[0] for word in backend.args if word.startswith("-"))}
    wanted = {}
    if window.samples and "samples" not in own:
        wanted["samples"] = str(window.samples)
    # With --sb, swaps are left out, and RenderDoc would see no frame.
    if window.single_buffered and not own & {"sb", "db"} and not capturing:
        wanted["sb"] = ""
    name = Path(program).name
    if not wanted or name.startswith("glretrace") or not (on_egl or name.startswith("eglretrace")):
        return Visual(program, wanted)
    if _is_free_to_use_glx(backend):
        return Visual("glretrace", wanted)
    return Visual(program, warnings=_beyond_eglretrace(wanted, backend))


def shortfall(visual: Visual, log: Path) -> tuple[str, ...]:
    """glretrace takes fewer samples until the driver has a visual for them."""
    got = "samples" in visual.options and logged(log, rb"warning: Using (\d+) samples instead of the requested")
    if not got:
        return ()
    offer = "no multisampled window" if got == "1" else f"only {got}"
    recorded = f"The trace's window had {visual.options['samples']} samples"
    return (f"{recorded}, but this driver offers {offer}, so edges may differ.",)


def _is_free_to_use_glx(backend: Backend) -> bool:
    """glretrace replays EGL's calls too, but it must not pass by a library or a platform that is being tested."""
    env = os.environ | dict(backend.env.items() - mesa_variables().items())  # those give GLX the same Mesa
    is_plain = env.get("WAFFLE_PLATFORM", "glx") == "glx" and not any(map(_SELECTS_A_LIBRARY.search, env))
    return is_plain and not backend.program and bool(shutil.which("glretrace", path=env.get("PATH")))


def _beyond_eglretrace(wanted: dict[str, str], backend: Backend) -> tuple[str, ...]:
    lacks = [f"{wanted['samples']} samples"] if "samples" in wanted else []
    if "sb" in wanted and platform(backend) != "surfaceless":
        lacks.append("a single buffer")  # which a pbuffer has anyway
    if not lacks:
        return ()
    recorded = f"The trace's window had {' and '.join(lacks)}"
    return (f"{recorded}, which eglretrace cannot ask for, so the picture may differ. {_USE_GLRETRACE}",)
