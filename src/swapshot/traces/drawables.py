"""The windows of a recorded program. apitrace records no call of X11 or Win32, so they are inferred from GL's."""

import re
from collections import defaultdict
from dataclasses import dataclass, field

from swapshot.records.outputs import Size, Window
from swapshot.traces.arguments import arguments, has_failed, is_fake, numbers, result
from swapshot.traces.configs import Config, Configs
from swapshot.traces.reader import Call

_DRAWS = (
    "(?:Multi)?Draw(?:Arrays|Elements|Range|Pixels|Transform|Mesh|Tex)|End$|CallList|Rect|Bitmap"
    "|Blit(?:Named)?Frame|Clear(?:$|Buffer[fiu])"
)
# What `Windows` needs to see besides the window system's calls, after the prefix `gl`.
GL_CALLS = f"Viewport(?:$|Indexed|Array)|(?:Push|Pop)Attrib|{_DRAWS}"

_DRAW = re.compile(f"gl(?:{_DRAWS})")
_DRAWABLE = re.compile(r"\b(?:drawable|draw|surface|hdc|hDrawDC) = (\w+)")
_SIDES = {"GLX_WIDTH": 0, "EGL_WIDTH": 0, "GLX_HEIGHT": 1, "EGL_HEIGHT": 1}


@dataclass
class Drawable:
    config: Config | None = None
    shown: Size = (0, 0)  # the size that the trace last stated
    reached: Size = (0, 0)  # how far right and up it has been drawn on since
    drawn: bool = False
    swapped: bool = False

    def window(self, swaps_later: bool) -> Window:
        config, size = self.config or Config(), _covering(self.shown, self.reached)
        if self.swapped or swaps_later:
            single = config.double_buffered is False
        else:  # GLX offers a single buffer first to a program that leaves it open, as GLUT does
            single = self.drawn and not config.double_buffered
        return Window(size=size if all(size) else None, samples=config.samples, single_buffered=single)

    def certain_size(self) -> Size | None:
        """A program that draws beyond the stated size may have been resized, which leaves no other sign."""
        return self.shown if all(self.shown) and _covering(self.shown, self.reached) == self.shown else None


@dataclass
class _ContextState:
    config: Config | None = None
    drawable: Drawable | None = None
    viewport: Size = (0, 0)  # its top right corner
    viewport_served_an_fbo: bool = False
    pushed: list[Size | None] = field(default_factory=list)


class Windows:
    def __init__(self) -> None:
        self.drawables: dict[str, Drawable] = defaultdict(Drawable)
        self._configs = Configs()
        self._contexts: dict[str, _ContextState] = defaultdict(_ContextState)
        self._current: dict[int, _ContextState] = defaultdict(_ContextState)  # by thread
        self._uses: list[tuple[int, Drawable]] = []  # from which call on

    def of_thread(self, thread: int) -> Drawable | None:
        return self._current[thread].drawable

    def in_use_at(self, number: int) -> Drawable:
        """The one that had last been made current, drawn on or swapped."""
        return next((drawable for since, drawable in reversed(self._uses) if since <= number), Drawable())

    def follow(self, call: Call, on_fbo: bool) -> None:
        context = self._current[call.thread]
        if call.name.startswith(("egl", "glX", "wgl")):
            self._configs.follow(call)
            if not has_failed(call):
                self._follow_window_system(call)
        elif call.name.startswith("glViewport"):
            _follow_viewport(call, context)
        elif call.name == "glPushAttrib":
            context.pushed.append(context.viewport if re.search("VIEWPORT|ALL_ATTRIB|0x", call.text) else None)
        elif call.name == "glPopAttrib":
            context.viewport = (context.pushed.pop() if context.pushed else None) or context.viewport
        elif _DRAW.match(call.name) and context.drawable:
            _follow_draw(call, context, context.drawable, on_fbo)
            self._use(call, context.drawable)

    def _use(self, call: Call, drawable: Drawable) -> None:
        if not self._uses or self._uses[-1][1] is not drawable:
            self._uses.append((call.number, drawable))

    def _follow_window_system(self, call: Call) -> None:
        name = call.name
        if "SwapBuffers" in name:
            self.drawables[drawable_of(call)].swapped = True
            self._use(call, self.drawables[drawable_of(call)])
        elif re.search("Make(Context)?Current", name):
            self._make_current(call)
        elif re.match("glXCreate(New)?Context", name):
            self._contexts[result(call)] = _ContextState(self._configs.named_in(arguments(call)))
        elif re.match("eglCreate.*Surface", name):
            config = self._configs.named_in(arguments(call))
            # EGL has this in the surface, not in the config. No other kind of surface is ever swapped.
            double = "EGL_SINGLE_BUFFER" not in call.text if "Window" in name else None
            self.drawables[result(call)] = Drawable(Config(config.samples, double))
        elif name == "eglDestroySurface":  # the next one is likely to get the same address
            self.drawables.pop(drawable_of(call), None)
        elif name == "wglSetPixelFormat":
            self.drawables[drawable_of(call)] = Drawable(self._configs.named_in(arguments(call)))
        elif name in ("glXQueryDrawable", "eglQuerySurface"):
            _follow_size_query(arguments(call), self.drawables[drawable_of(call)])

    def _make_current(self, call: Call) -> None:
        context = self._current[call.thread] = self._contexts[next(reversed(arguments(call).values()), "")]
        handle = drawable_of(call)
        context.drawable = None if handle in ("", "0", "NULL") else self.drawables[handle]
        if context.drawable:
            context.drawable.config = context.drawable.config or context.config  # GLX demands that they agree
            self._use(call, context.drawable)


def drawable_of(call: Call) -> str:
    return found[1] if (found := _DRAWABLE.search(call.text)) else ""


def _covering(one: Size, other: Size) -> Size:
    return max(one[0], other[0]), max(one[1], other[1])


def _follow_viewport(call: Call, context: _ContextState) -> None:
    given = arguments(call)
    if given.pop("index", "0") != "0" or given.pop("first", "0") != "0":
        return
    given.pop("count", None)
    if len(box := numbers(*given.values())) < 4:
        return
    context.viewport, context.viewport_served_an_fbo = (box[0] + box[2], box[1] + box[3]), False
    if is_fake(call) and context.drawable:  # the tracer notes a new context's viewport, which fills the window
        context.drawable.shown, context.drawable.reached = context.viewport, (0, 0)


def _follow_draw(call: Call, context: _ContextState, drawable: Drawable, on_fbo: bool) -> None:
    corner = context.viewport
    if call.name.startswith("glBlit"):
        given = arguments(call)
        on_fbo = given.get("drawFramebuffer", "0") != "0" if "Named" in call.name else on_fbo
        right, top = (numbers(given.get(f"dst{axis}0", ""), given.get(f"dst{axis}1", "")) for axis in "XY")
        corner = max(right, default=0), max(top, default=0)
    elif on_fbo:
        context.viewport_served_an_fbo = True
    elif call.name.startswith("glClear") and context.viewport_served_an_fbo:
        corner = (0, 0)  # a clear ignores the viewport, so programs often set the window's only after it
    if not on_fbo:
        drawable.drawn, drawable.reached = True, _covering(drawable.reached, corner)


def _follow_size_query(given: dict[str, str], drawable: Drawable) -> None:
    side, value = _SIDES.get(given.get("attribute", "")), numbers(given.get("value", ""))
    if side is not None and value and value[0] != drawable.shown[side]:
        shown, reached = list(drawable.shown), list(drawable.reached)
        shown[side], reached[side] = value[0], 0
        drawable.shown, drawable.reached = (shown[0], shown[1]), (reached[0], reached[1])
