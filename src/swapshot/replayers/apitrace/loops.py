"""Play the trace's last frame again and again."""

import re
from itertools import pairwise
from pathlib import Path

from swapshot.replayers.protocol import Loop, Request

NO_VSYNC = {"vblank_mode": "0", "__GL_SYNC_TO_VBLANK": "0"}


def loop_options(loop: Loop, request: Request) -> list[str]:
    """A replay with no picture is a timed one, and the checks for GL errors would be timed with it."""
    return [f"--loop={loop.times}", *([] if request.shots else ["-b"]), *["--pframe-times"] * loop.clocks_frames]


def frames_played(log: Path) -> tuple[int, tuple[float, ...]]:
    """How many, and the seconds from the end of each to the end of the next, if they were clocked."""
    frames, ends = 0, []
    with log.open("rb") as lines:
        for line in lines:
            if line.startswith(b"rendering_finished "):
                ends.append(int(line.split()[1]))
            elif found := re.match(rb"Rendered (\d+) frames", line):
                frames = int(found[1])
    return frames, tuple((later - end) / 1e9 for end, later in pairwise(ends))
