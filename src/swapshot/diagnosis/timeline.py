"""The calls that write pixels, up to the target, and which of them feed which."""

import re
from collections import defaultdict, deque
from collections.abc import Iterable
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from swapshot.diagnosis.bindings import Bindings, BoundContext, Image
from swapshot.traces.apitrace import SWAPS
from swapshot.traces.arguments import arguments
from swapshot.traces.index import reader_of
from swapshot.traces.reader import Call

is_draw = re.compile(
    r"gl((Multi)?(Mode)?Draw(Range|Mesh)?(Arrays|Element|Tasks|TransformFeedback|Pixels|Tex)\w*"
    r"|CallLists?|End|Rect[dfis]v?|EvalMesh\d|Bitmap|CopyPixels)"
).fullmatch
_CLEAR = re.compile(r"glClear(Buffer(iv|uiv|fv|fi))?|vkCmd(Clear|BeginRender)\w+").fullmatch
_BLIT = re.compile(r"glBlit(Named)?Framebuffer[A-Z]*").fullmatch
_COPY = re.compile(r"glCopy(Tex(ture)?(Sub)?Image[123]D|ImageSubData)[A-Z]*").fullmatch
_ATTACHES = re.compile(r"gl(BindFramebuffer|FramebufferTexture|FramebufferRenderbuffer)|eglMakeCurrent").match
_PASSES_IN_REACH = 32


@dataclass(slots=True, eq=False, repr=False)
class Write:
    call: int
    name: str
    frame: int
    render_pass: int  # counted from 1 in its frame
    surface: str
    previous: "Write | None"  # the write to the same surface before it
    inputs: "tuple[Write, ...]"  # the latest writes to the other surfaces that it may read
    shot: int  # the call at which to look at its result, nearly always itself
    visible: bool = True  # whether a snapshot there shows it: after a copy, it shows the framebuffer

    @property
    def is_clear(self) -> bool:
        return bool(_CLEAR(self.name))

    @property
    def opens_pass(self) -> bool:
        before = self.previous
        return not before or (before.frame, before.render_pass) != (self.frame, self.render_pass)


Timeline = list[Write]  # in order; the last is the target, whether or not that call writes


def read_timeline(trace: Path, target: int, is_gles: bool, timeout: float) -> Timeline:
    reader = reader_of(trace, timeout=timeout)
    swaps = None
    if reader.format == "patrace":  # which does not count every swap
        with closing(reader.landmarks()) as landmarks:
            swaps = {landmark.number for landmark in landmarks if landmark.is_swap}
    with closing(reader.calls(0, target)) as calls:
        return timeline_of(calls, target, is_gles, swaps)


def timeline_of(calls: Iterable[Call], target: int, is_gles: bool, swaps: set[int] | None = None) -> Timeline:
    """`swaps` are the calls that end a frame, if their names do not tell."""
    builder = _Builder(is_gles)
    compiling = False  # a display list: its calls draw nothing yet, and a snapshot would become part of it
    for call in calls:
        if call.number == target:
            builder.add(call, is_target=True)
            break
        if call.name in ("glNewList", "glEndList"):
            compiling = "mode = GL_COMPILE)" in call.text or "GL_COMPILE_AND_EXECUTE" in call.text
        elif call.name in SWAPS and (swaps is None or call.number in swaps):
            builder.end_frame()
        elif not compiling:
            builder.add(call)
    return builder.writes


class _Builder:
    def __init__(self, is_gles: bool) -> None:
        self._is_gles = is_gles
        self.writes: Timeline = []
        self._bindings = Bindings()
        self._frame = self._pass = 0
        self._surface: Image | None = None  # of the open pass
        self._unseen: dict[Image, Write] = {}  # the latest write to a surface, if no snapshot could show it so far
        self._latest_on: dict[Image, Write] = {}
        self._last_written: dict[str, dict[str, Write]] = defaultdict(dict)  # by an image's owner and part
        # A .pat file tells no arguments. Each binding then starts a new surface, which may read any recent one.
        self._unknown_surfaces = deque([Image("surface 0")], _PASSES_IN_REACH)

    def end_frame(self) -> None:
        self._frame, self._pass, self._surface = self._frame + 1, 0, None
        self._unseen.clear()

    def add(self, call: Call, is_target: bool = False) -> None:
        name = call.name
        if call.text:
            self._bindings.follow(call)
            if self._unseen and name.startswith("glBindFramebuffer"):
                self._show_unseen(call, self._bindings.of(call))
        elif _ATTACHES(name) and self._unknown_surfaces[-1] in self._latest_on:
            self._unknown_surfaces.append(Image(f"the surface bound at call {call.number}"))
        if is_draw(name) or _CLEAR(name) or _BLIT(name) or is_target:
            self._add_to_framebuffer(call, self._bindings.of(call), is_target)
        elif call.text and _COPY(name):
            self._add_copy(call, self._bindings.of(call))

    def _show_unseen(self, binding: Call, context: BoundContext) -> None:
        if not self._is_misread(context) and (write := self._unseen.pop(context.framebuffer(context.draw).shown, None)):
            write.shot, write.visible = binding.number, True

    def _is_misread(self, context: BoundContext) -> bool:
        """In GLES, apitrace's snapshot shows the framebuffer that is bound for reading."""
        return self._is_gles and context.draw != context.read

    def _add_to_framebuffer(self, call: Call, context: BoundContext, is_target: bool) -> None:
        given = arguments(call) if _BLIT(call.name) else {}
        framebuffer = context.framebuffer(given.get("drawFramebuffer", context.draw))
        surface, written = framebuffer.shown, framebuffer.written
        sources = list(context.textures.values()) if is_draw(call.name) else []
        misread = self._is_misread(context)
        if not call.text:
            surface = self._unknown_surfaces[-1]
            written, sources = {surface}, [image.owner for image in self._unknown_surfaces]
        elif given or (is_target and misread):
            sources += [context.framebuffer(given.get("readFramebuffer", context.read)).read.owner]
        if surface != self._surface:
            self._pass, self._surface = self._pass + 1, surface
        previous = self._latest_on.get(surface)
        inputs = self._writes_to(sources, surface)
        write = Write(call.number, call.name, self._frame, self._pass, surface.owner, previous, inputs, call.number)
        write.visible = is_target or (given.get("drawFramebuffer", context.draw) == context.draw and not misread)
        if write.visible:
            self._unseen.pop(surface, None)
        else:
            self._unseen[surface] = write
        self._latest_on[surface] = write
        self._record(write, written)

    def _add_copy(self, call: Call, context: BoundContext) -> None:
        given = arguments(call)
        if "srcName" in given:
            source, owner = _copied_object(given, "src"), _copied_object(given, "dst")
        else:
            source = context.framebuffer(context.read).read.owner
            owner = f"texture {given['texture']}" if "texture" in given else context.texture_at(given.get("target", ""))
        # Copies of one frame may each fill a part of the texture.
        earlier = [write for write in self._last_written[owner].values() if write.frame == self._frame]
        inputs = (*self._last_written[source].values(), *earlier)
        write = Write(call.number, call.name, self._frame, max(self._pass, 1), owner, None, inputs, call.number, False)
        self._record(write, [Image(owner, f"{given.get('level', given.get('dstLevel', 0))}  ")])

    def _writes_to(self, owners: list[str], own: Image) -> tuple[Write, ...]:
        found = [write for owner in owners for write in self._last_written.get(owner, {}).values()]
        # What was copied into the surface, or drawn into it as a second attachment, comes through as well.
        if underneath := self._last_written.get(own.owner, {}).get(own.part):
            found.append(underneath)
        return tuple(dict.fromkeys(write for write in found if write is not self._latest_on.get(own)))

    def _record(self, write: Write, images: Iterable[Image]) -> None:
        self.writes.append(write)
        for image in images:
            self._last_written[image.owner][image.part] = write


def _copied_object(given: dict[str, str], end: str) -> str:
    kind = "renderbuffer" if "RENDERBUFFER" in given[f"{end}Target"] else "texture"
    return f"{kind} {given[f'{end}Name']}"
