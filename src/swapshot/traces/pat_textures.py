"""The sizes of the textures that a .pat file draws into, and of its viewport."""

import re
import struct
from collections import defaultdict
from collections.abc import Collection
from contextlib import closing, suppress
from dataclasses import dataclass, field
from typing import NamedTuple

from swapshot.records.outputs import Size
from swapshot.traces.patrace import CallRecord, PatraceReader

_FOLLOWED = re.compile(
    r"egl(CreateContext|MakeCurrent)|gl(Viewport|ActiveTexture|Bind(Texture|Framebuffer(OES)?)|DeleteFramebuffers(OES)?"
    r"|Framebuffer(Texture|Renderbuffer)\w*|(Copy)?TexImage[23]D(OES)?|TexStorage[23]D\w*|EGLImageTargetTex\w+)"
).fullmatch
_GL_READ_FRAMEBUFFER, _GL_TEXTURE0 = 0x8CA8, 0x84C0
_GL_TEXTURE_CUBE_MAP, _CUBE_FACES = 0x8513, range(0x8515, 0x851B)


class Surfaces(NamedTuple):
    viewport: Size
    textures: dict[int, Size]  # by attachment point, as far as their sizes are known


@dataclass
class _TextureState:
    sizes: dict[int, dict[int, Size]] = field(default_factory=dict)  # by texture and level; contexts may share it
    unit: int = _GL_TEXTURE0
    bound: dict[tuple[int, int], int] = field(default_factory=dict)  # by unit and target
    draw: int = 0
    read: int = 0
    # The texture and its level, by framebuffer and attachment point.
    attached: dict[int, dict[int, tuple[int, int]]] = field(default_factory=lambda: defaultdict(dict))

    def drawn_textures(self) -> dict[int, Size]:
        found = {}
        for point, (texture, level) in self.attached[self.draw].items():
            levels = self.sizes.get(texture, {})
            if level in levels:
                found[point] = levels[level]
            elif 0 in levels:
                found[point] = max(levels[0][0] >> level, 1), max(levels[0][1] >> level, 1)
        return found

    def follow_texture(self, call: CallRecord) -> None:
        word, name = call.word, call.name
        target = _GL_TEXTURE_CUBE_MAP if word(0) in _CUBE_FACES else word(0)
        if name == "glActiveTexture":
            self.unit = word(0)
        elif name == "glBindTexture":
            self.bound[self.unit, target] = word(1)
        elif "EGLImage" in name:
            self.sizes.pop(self.bound.get((self.unit, target), 0), None)
        else:
            first = 5 if "Copy" in name else 3
            levels, size = (
                self.sizes.setdefault(self.bound.get((self.unit, target), 0), {}),
                (word(first), word(first + 1)),
            )
            if (level := 0 if "Storage" in name else word(1)) == 0 and levels.get(0) != size:
                levels.clear()
            levels[level] = size

    def follow_framebuffer(self, call: CallRecord) -> None:
        word, name = call.word, call.name
        if name.startswith("glDelete"):  # a count, the array's bytes, the array
            for (deleted,) in struct.iter_unpack("<I", call.body[8:]):
                self.attached.pop(deleted, None)
                self.draw, self.read = (0 if bound == deleted else bound for bound in (self.draw, self.read))
        elif name.startswith("glBind"):
            self.draw = self.draw if word(0) == _GL_READ_FRAMEBUFFER else word(1)
            self.read = self.read if word(0) == _GL_READ_FRAMEBUFFER + 1 else word(1)
        else:
            first = 3 if re.search("Texture[23]D", name) else 2  # those name the texture's target too
            texture = (0, 0) if "Renderbuffer" in name else (word(first), word(first + 1))
            self.attached[self.read if word(0) == _GL_READ_FRAMEBUFFER else self.draw][word(1)] = texture


def surfaces_at(reader: PatraceReader, numbers: Collection[int]) -> dict[int, Surfaces]:
    """After each of these calls, on its thread."""
    by_handle: dict[int, _TextureState] = defaultdict(_TextureState)
    by_thread: dict[int, _TextureState] = defaultdict(_TextureState)
    viewports: dict[int, Size] = {}  # paretrace keeps one for each thread
    found: dict[int, Surfaces] = {}
    with closing(reader.records(_FOLLOWED, also=numbers)) as records, suppress(struct.error):
        for call in records:
            context = by_thread[call.thread]
            if call.name == "eglCreateContext":
                by_handle[call.word(-1)] = _TextureState(by_handle[call.word(2)].sizes if call.word(2) else {})
            elif call.name == "eglMakeCurrent":
                by_thread[call.thread] = by_handle[call.word(3)]
            elif call.name == "glViewport":
                viewports[call.thread] = call.word(2), call.word(3)
            elif _FOLLOWED(call.name):
                (context.follow_framebuffer if "Framebuffer" in call.name else context.follow_texture)(call)
            if call.number in numbers:
                found[call.number] = Surfaces(
                    viewports.get(call.thread, (0, 0)), by_thread[call.thread].drawn_textures()
                )
                if len(found) == len(numbers):
                    break
    return found
