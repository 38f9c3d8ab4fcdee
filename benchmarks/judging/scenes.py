"""The scenes, as traces. Those of Debian's programs are recorded anew each time."""

import os
import subprocess
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

from swapshot.traces.index import calls
from tests.support import demo

CORPORA = Path(os.environ.get("SWAPSHOT_TEST_CORPORA", "corpora"))
_GTK_SECONDS = 8
_GTK_ON_GLX = {"GSK_RENDERER": "gl", "GSK_DEBUG": "full-redraw", "GDK_DEBUG": "gl-glx", "GTK_A11Y": "none"}


class Recording(NamedTuple):
    trace: Path
    target: int
    is_gles: bool = False


Recorder = Callable[[Path], Recording]  # is given an empty folder


def _demo(case: demo.Demo, folder: Path) -> Recording:
    return Recording(case.unpack(folder), case.target, is_gles=case is not demo.BLOOM)


def _gl4es(name: str, target: int, folder: Path) -> Recording:
    subprocess.run(["tar", "-xzf", CORPORA / f"gl4es/{name}.tgz", "-C", folder, f"{name}.trace"], check=True)
    return Recording(folder / f"{name}.trace", target)


def _glmark2(scene: str, size: str, folder: Path) -> Recording:
    """It animates by the clock, so no two recordings are quite the same."""
    trace, swaps = _record(folder, "glmark2", "--size", size, "--benchmark", scene)
    return Recording(trace, swaps[len(swaps) // 2])


def _gtk(program: str, folder: Path) -> Recording:
    """It runs until it is stopped. An early frame spares softpipe the rest."""
    trace, swaps = _record(folder, "timeout", str(_GTK_SECONDS), program)
    return Recording(trace, swaps[:5][-1])


def _record(folder: Path, *command: str) -> tuple[Path, list[int]]:
    trace = folder / "recorded.trace"
    env = os.environ | _GTK_ON_GLX | {"GALLIUM_DRIVER": "llvmpipe", "HOME": str(folder)}
    done = subprocess.run(["apitrace", "trace", "-o", str(trace), *command], env=env, capture_output=True, text=True)
    swaps = [call.number for call in calls(trace) if call.name == "glXSwapBuffers"] if trace.exists() else []
    if not swaps:
        raise RuntimeError(f"{' '.join(command)} drew no frame:\n{done.stderr}")
    return trace, swaps


# The limits in swapshot.images were chosen on these.
TUNING: dict[str, Recorder] = {
    "cube": partial(_demo, demo.CUBE),
    "skyline": partial(_demo, demo.MISSING_TOWER),
    "glxgears": partial(_gl4es, "glxgears", 8203),
    "neverball": partial(_gl4es, "neverball", 78750),
    "glmark2 build": partial(_glmark2, "build:model=horse:nframes=3", "1280x720"),
    "glmark2 jellyfish": partial(_glmark2, "jellyfish:nframes=3", "800x600"),
    "glmark2 bump": partial(_glmark2, "bump:bump-render=high-poly:nframes=3", "640x480"),
    "glmark2 buffer": partial(_glmark2, "buffer:nframes=3", "800x600"),
    "glmark2 desktop": partial(_glmark2, "desktop:effect=shadow:nframes=3", "1280x720"),
    "glmark2 refract": partial(_glmark2, "refract:nframes=1", "640x480"),
    "gtk4-node-editor": partial(_gtk, "gtk4-node-editor"),
    "bloom": partial(_demo, demo.BLOOM),
    "fractal": partial(_demo, demo.FRACTAL),
    "glthreads": lambda _: Recording(CORPORA / "apitrace-tests/glthreads.trace", 239),
    "glmark2 shading": partial(_glmark2, "shading:shading=phong:model=cat:nframes=3", "1280x720"),
    "glmark2 refract horse": partial(_glmark2, "refract:model=horse:nframes=3", "800x600"),
    "glmark2 refract glass horse": partial(_glmark2, "refract:model=horse:index=1.5:nframes=3", "1280x720"),
    "glmark2 blur": partial(_glmark2, "desktop:effect=blur:nframes=1", "640x480"),
    "glmark2 shadow": partial(_glmark2, "shadow:nframes=3", "800x600"),
    "glmark2 texture": partial(_glmark2, "texture:texture-filter=mipmap:nframes=9", "800x600"),
    "glmark2 effect2d": partial(_glmark2, "effect2d:kernel=0,1,0;1,-4,1;0,1,0;:nframes=1", "1280x720"),
    "glmark2 conditionals": partial(_glmark2, "conditionals:fragment-steps=5:nframes=1", "640x480"),
    "glmark2 ideas": partial(_glmark2, "ideas:speed=duration:duration=2", "800x600"),
    "gtk4-widget-factory": partial(_gtk, "gtk4-widget-factory"),
}
# A scene whose results lead to a change of the gates must move to the others, and a new one take its place.
HELD_OUT: dict[str, Recorder] = {
    "glxsimple": lambda _: Recording(CORPORA / "apitrace-tests/glxsimple.trace", 920),
    "gtk4-icon-browser": partial(_gtk, "gtk4-icon-browser"),
    "gtk4-print-editor": partial(_gtk, "gtk4-print-editor"),
}
HELD_OUT |= {
    f"glmark2 {scene}": partial(_glmark2, f"{scene}:nframes=3", size)
    for scene, size in {
        "build:model=angel": "800x600",
        "build:model=bunny": "640x480",
        "build:model=asteroid-low": "320x240",
        "shading:shading=gouraud:model=bunny": "1280x720",
        "shading:shading=cel": "800x600",
        "shading:shading=blinn-phong-inf:model=angel": "640x480",
        "shading:shading=phong:num-lights=3:model=horse": "320x240",
        "bump:bump-render=normals": "800x600",
        "bump:bump-render=normals-tangent": "1280x720",
        "texture:texture-filter=nearest": "640x480",
        "texture:texture-filter=linear:model=cat:texgen=true": "800x600",
        "effect2d:kernel=1,1,1,1,1;1,1,1,1,1;1,1,1,1,1;": "640x480",
        "function:fragment-complexity=medium": "640x480",
        "loop:fragment-steps=5:vertex-steps=5": "800x600",
        "pulsar:texture=true:light=true": "800x600",
        "refract:model=angel": "800x600",
        "refract:model=bunny:index=1.5": "800x600",
        "desktop:effect=shadow:windows=9": "640x480",
        "buffer:columns=60:rows=40": "640x480",
    }.items()
}
# Correct drivers draw these so differently that SSIM fails them under any tolerance, so they are reported apart.
DISPUTED: dict[str, Recorder] = {
    "glmark2 terrain": partial(_glmark2, "terrain:nframes=1", "640x480"),
    "glmark2 refract cat": partial(_glmark2, "refract:model=cat:nframes=3", "640x480"),
    "tri_glsl": lambda _: Recording(CORPORA / "apitrace-tests/tri_glsl.trace", 6935),
}
