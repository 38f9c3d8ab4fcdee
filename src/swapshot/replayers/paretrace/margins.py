"""A snapshot of a texture has the viewport's size. Where that is larger, the margin is uninitialised."""

import re
from pathlib import Path

from swapshot.records.specs import Region
from swapshot.traces.pat_textures import surfaces_at
from swapshot.traces.patrace import PatraceReader

_GL_COLOR_ATTACHMENT0, _GL_DEPTH_ATTACHMENT = 0x8CE0, 0x8D00


def blacken_margins(trace: Path, pictures: dict[int, Path]) -> dict[int, Region]:
    """Gives the texture's part of each picture that had a margin. The size stays, so that older goldens still fit."""
    parts = {}
    for call, surfaces in surfaces_at(PatraceReader(trace, trace.name), pictures.keys()).items():
        colour = re.search(r"_c(\d+)", pictures[call].name)
        texture = surfaces.textures.get(_GL_COLOR_ATTACHMENT0 + int(colour[1]) if colour else _GL_DEPTH_ATTACHMENT)
        viewport = surfaces.viewport
        if texture and all(viewport) and (texture[0] < viewport[0] or texture[1] < viewport[1]):
            from PIL import Image

            with Image.open(pictures[call]) as picture:
                # A format of more than four bytes takes several of the PNG's pixels for each of its own.
                width = min(texture[0], viewport[0]) * max(picture.width // viewport[0], 1)
                top = max(picture.height - texture[1], 0)
                clean = Image.new(picture.mode, picture.size)
                clean.paste(picture.crop((0, top, width, picture.height)), (0, top))
            clean.save(pictures[call])
            parts[call] = Region(width, clean.height - top, 0, top)
    return parts
