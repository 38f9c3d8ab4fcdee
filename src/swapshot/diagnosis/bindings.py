"""Which images a call writes and which it may read, followed through the text of an apitrace dump."""

import re
from collections import defaultdict
from dataclasses import dataclass, field
from typing import NamedTuple

from swapshot.traces.arguments import arguments, items
from swapshot.traces.reader import Call

_VENDOR = re.compile(r"(ARB|EXT|OES|OVR|IMG|NV|ANGLE)$")
_FIRST_COLOUR = "GL_COLOR_ATTACHMENT0"
_FOLLOWED = re.compile(
    r"gl(Bind(Framebuffer|Texture|MultiTexture)|ActiveTexture|DeleteFramebuffers"
    r"|(Named)?Framebuffer(Texture|Renderbuffer|DrawBuffer|ReadBuffer)|DrawBuffers?|ReadBuffer)|(egl|glX|wgl)Make\w*Current"
).match


class Image(NamedTuple):
    owner: str  # such as "texture 3"
    part: str = ""  # its level, face or layer


@dataclass
class Framebuffer:
    name: str
    attachments: dict[str, Image] = field(default_factory=dict)
    draw_buffers: tuple[str, ...] = (_FIRST_COLOUR,)
    read_buffer: str = _FIRST_COLOUR

    @property
    def shown(self) -> Image:
        """What a snapshot reads while this is bound."""
        return self.attachments.get(self.draw_buffers[0], Image(self.name))

    @property
    def written(self) -> set[Image]:
        in_use = (image for at, image in self.attachments.items() if at in self.draw_buffers or "COLOR" not in at)
        return {self.shown, *in_use}

    @property
    def read(self) -> Image:
        return self.attachments.get(self.read_buffer, Image(self.name))


@dataclass
class BoundContext:
    window: str = "the window"
    draw: str = "0"
    read: str = "0"
    unit: str = "0"
    textures: dict[tuple[str, str], str] = field(default_factory=dict)  # by unit and target
    objects: dict[str, Framebuffer] = field(default_factory=dict)

    def framebuffer(self, name: str) -> Framebuffer:
        if name == "0":
            return Framebuffer(self.window)
        return self.objects.setdefault(name, Framebuffer(f"framebuffer {name}"))

    def texture_at(self, target: str) -> str:
        target = re.sub("_(POSITIVE|NEGATIVE)_.*", "", target)
        return self.textures.get((self.unit, target), "texture 0")


class Bindings:
    def __init__(self) -> None:
        self._by_handle: dict[str, BoundContext] = defaultdict(BoundContext)
        self._by_thread: dict[int, BoundContext] = defaultdict(BoundContext)
        self._windows: dict[str, str] = {}

    def of(self, call: Call) -> BoundContext:
        return self._by_thread[call.thread]

    def follow(self, call: Call) -> None:
        if not _FOLLOWED(call.name):
            return
        name, given = _VENDOR.sub("", call.name), arguments(call)
        if "Current" in name:
            self._make_current(call.thread, given)
        elif name.startswith(("glBindTexture", "glBindMultiTexture", "glActiveTexture")):
            _follow_textures(self.of(call), name, given)
        else:
            _follow_framebuffers(self.of(call), name, given)

    def _make_current(self, thread: int, given: dict[str, str]) -> None:
        values = list(given.values())
        if values and values[-1] != "NULL":
            drawable = given.get("draw") or given.get("drawable") or values[0]
            self._by_thread[thread] = context = self._by_handle[values[-1]]
            name = f"window {len(self._windows) + 1}" if self._windows else "the window"
            context.window = self._windows.setdefault(drawable, name)


def _follow_textures(context: BoundContext, name: str, given: dict[str, str]) -> None:
    if name == "glActiveTexture":
        context.unit = given.get("texture", "").removeprefix("GL_TEXTURE")
    elif name == "glBindTextures":
        for number, texture in enumerate(items(given.get("textures", "")), int(given.get("first", 0))):
            context.textures[str(number), "GL_TEXTURE_2D"] = f"texture {texture}"
    else:
        unit = given.get("unit") or given.get("texunit", context.unit).removeprefix("GL_TEXTURE")
        context.textures[unit, given.get("target", "GL_TEXTURE_2D")] = f"texture {given.get('texture')}"


def _follow_framebuffers(context: BoundContext, name: str, given: dict[str, str]) -> None:
    target = given.get("target", "")
    if name == "glBindFramebuffer":
        context.draw = context.draw if "READ" in target else given.get("framebuffer", "0")
        context.read = context.read if "DRAW" in target else given.get("framebuffer", "0")
        return
    if name == "glDeleteFramebuffers":
        for deleted in items(given.get("framebuffers", "")):
            context.objects.pop(deleted, None)
            context.draw, context.read = ("0" if bound == deleted else bound for bound in (context.draw, context.read))
        return
    bound = context.read if "READ" in target or name.endswith("ReadBuffer") else context.draw
    framebuffer, last = context.framebuffer(given.get("framebuffer", bound)), [*given.values(), ""][len(given) - 1]
    if name.endswith("ReadBuffer"):
        framebuffer.read_buffer = last
    elif "DrawBuffer" in name:
        framebuffer.draw_buffers = tuple(items(last)) or ("GL_NONE",)
    elif given.get(kind := "renderbuffer" if "renderbuffer" in given else "texture", "0") == "0":
        framebuffer.attachments.pop(given.get("attachment", ""), None)
    else:
        face = given.get("textarget", "").partition("CUBE_MAP_")[2]
        part = f"{given.get('level', 0)} {face} {given.get('layer', '')}"
        framebuffer.attachments[given.get("attachment", "")] = Image(f"{kind} {given[kind]}", part)
