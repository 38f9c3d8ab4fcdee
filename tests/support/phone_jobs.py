"""Requests for the demo's cube, whose swap 8 is call 318."""

import shutil
from pathlib import Path

import numpy as np
from msgspec.structs import replace
from PIL import Image

from swapshot.records.files import sha256_of
from swapshot.records.outputs import TraceFacts
from swapshot.records.phones import Phones
from swapshot.records.specs import Backend
from swapshot.replayers import policy
from swapshot.replayers.protocol import Request, Shot

EXAMPLES = Path(__file__).parents[2] / "examples"
CUBE, GOLDEN = EXAMPLES / "traces/cube.trace", EXAMPLES / "goldens/cube.png"
CALL, SWAP = 318, 8


def backend(mode="DirectGLES", **phones):
    vulkan = {"capture_api": "vulkan", "frame_offset": -1, "soft_memory_limit": 256} if mode == "DirectVulkan" else {}
    return Backend(name=mode, replayer="mobilegl", mode=mode, phones=Phones(**phones), **vulkan)


def request(folder, on=None, trace=CUBE, **fields):
    facts = TraceFacts(
        format="apitrace", sha256=sha256_of(trace), size=trace.stat().st_size, api="gles", window_system="egl"
    )
    run_on = [Shot(CALL + 1)] if fields.get("capture_frame") == SWAP else []
    return Request(
        backend=on or backend(),
        trace=trace,
        facts=facts,
        folder=folder / "replay",
        log=folder / "replay.log",
        **{"timeout": 120, "shots": (Shot(CALL, SWAP), *run_on)} | fields,
    )


def replay(folder, on=None, **fields):
    return policy.run(request(folder, on, **fields))


def shows_the_cube(outcome):
    actual, golden = (
        np.asarray(Image.open(path).convert("RGB"), int) for path in (outcome.output.pictures[CALL], GOLDEN)
    )
    return np.abs(actual - golden).mean() < 1


def desktop(folder, mode="DirectGLES"):
    """The stand-in for MobileGL's desktop replayer, in a build folder that has the library two levels above it."""
    tools = folder / "build/tools/trace_replay"
    shutil.copytree(Path(__file__).with_name("rig") / "apps", tools, dirs_exist_ok=True)
    (folder / "build/libMobileGL.so").touch()
    program = str(tools / "mobilegl_trace_replay")
    return replace(backend(mode), phones=None, renderer="Stand-in.*llvmpipe", soft_memory_limit=0, program=program)
