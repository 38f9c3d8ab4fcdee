"""The flags of gfxrecon-replay, which differ between its releases. Its own `--help` says which it has."""

import os
import subprocess
from contextlib import suppress
from functools import cache

from swapshot.host.display import has_display
from swapshot.replayers.protocol import Request

PROGRAM = "gfxrecon-replay"
_HELP_SECONDS = 30


def flags_for(request: Request) -> list[str]:
    """gfxrecon-replay counts frames from 1, so its frame N is swap N - 1."""
    backend = request.backend
    offered = _help(backend.program or PROGRAM, tuple(backend.env.items()))
    users = [*backend.args, *(word for key, value in request.options.items() for word in _flag(key, value))]
    frames = [shot.swap + 1 for shot in request.shots if shot.swap is not None]
    flags = ["--screenshots", ",".join(map(str, frames)), "--screenshot-dir", str(request.folder)] if frames else []
    if request.capture_frame is not None:
        frames.append(request.aim().last + 1)
    if frames and "--quit-after-frame" in offered:
        flags += ["--quit-after-frame", str(max(frames))]
    elif frames:  # some releases stop before the range's last frame
        flags += ["--measurement-frame-range", f"1-{max(frames) + 1}", "--quit-after-measurement-range"]
    if "--measurement-file" in offered:  # or it lands in the workspace
        flags += ["--measurement-file", str(request.folder / "measurements.json")]
    # Another GPU has other extensions and memory types than the recorded one, and RenderDoc hides some extensions.
    flags.append("--remove-unsupported")
    if not {"-m", "--memory-translation"}.intersection(users):
        flags += ["-m", "remap"]
    if not {"--wsi", "--swapchain"}.intersection(users):
        flags += _surface(request, offered)
    return flags + users


def _surface(request: Request, offered: str) -> list[str]:
    if "offscreen" in offered and "--swapchain" in offered and request.capture_frame is None:
        return ["--swapchain", "offscreen"]  # a GPU cannot present to an Xvfb
    if not has_display(request.backend.env):
        return ["--wsi", "headless"]
    return ["--wsi", "xlib"] if "xlib" in offered else []  # with xcb, a window of 320x240 waits for ever


def _flag(key: str, value: str) -> list[str]:
    return [f"-{key}" if len(key) == 1 else f"--{key}", *([value] if value else [])]


@cache
def _help(program: str, env: tuple[tuple[str, str], ...]) -> str:
    """A program that cannot start is reported when it is to replay."""
    with suppress(OSError, subprocess.TimeoutExpired):
        asked = subprocess.run(
            [program, "--help"], env=os.environ | dict(env), capture_output=True, timeout=_HELP_SECONDS
        )
        return asked.stdout.decode(errors="replace")
    return ""
