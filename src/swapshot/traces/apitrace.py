"""apitrace's `.trace` files: their swaps, draws, contexts and windows.

`apitrace dump` picks draws, swaps and framebuffer bindings by a flag, at next to no cost. Any other call has to be
picked by --grep, which doubles the time, so contexts are followed only over as little of the trace as will do.
"""

import re
from collections.abc import Generator
from contextlib import closing
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import Any, cast

from swapshot.records.errors import StepError
from swapshot.records.outputs import Api, Size, Target, Window, WindowSystem
from swapshot.traces.arguments import has_failed, result
from swapshot.traces.drawables import GL_CALLS, Drawable, Windows, drawable_of
from swapshot.traces.dump import Dump
from swapshot.traces.faults import damaged, unsupported
from swapshot.traces.packings import check_packing
from swapshot.traces.reader import DAMAGE_SWAPS, Call, Contexts, Landmark

# Every OpenGL call that apitrace flags as the end of a frame (lib/trace/trace_parser_flags.cpp).
SWAPS = frozenset(
    {
        "CGLFlushDrawable",
        "eglSwapBuffers",
        *DAMAGE_SWAPS,
        "glFrameTerminatorGREMEDY",
        "glXSwapBuffers",
        "glXSwapBuffersMscOML",
        "wglSwapBuffers",
        "wglSwapLayerBuffers",
        "wglSwapMultipleBuffers",
    }
)

_SWAPS_AND_BINDINGS = "--calls=*/fbo"
_LANDMARKS = f"{_SWAPS_AND_BINDINGS},*/draw"
_CONTEXT_CALLS = "--grep=^(?:egl|wgl|CGL|glX|gl(?:Bind|Delete)?Frame)"
_USEFUL = "(?!GetProcAddress|QueryExtensionsString)"  # programs make thousands of these
_WINDOW_CALLS = ("--verbose", f"--grep=^(?:(?:egl|wgl|glX){_USEFUL}|CGL|gl(?:(?:Bind|Delete)?Frame|{GL_CALLS}))")
# What only --verbose shows. Programs make such calls also to a window system that they go on not to use.
_ENQUIRY = re.compile(
    "egl(GetConfigAttrib|QueryString)|wgl(Describe|Get)"
    "|glX(Get(ClientString|Config|Current|FBConfigAttrib)|IsDirect|Query(Extension|Version))"
)
# A program may probe with one context before it makes the one that it uses.
_START_UP_CALLS = 5000
_MAX_CALL = 2**32 - 1


class ApitraceReader:
    format = "apitrace"
    lists_calls = True

    def __init__(self, path: Path, name: str, timeout: float) -> None:
        self._dump = Dump(path, name, timeout)
        self.header: dict[str, Any] = {}
        self.api: Api = "gl"
        self.window_system: WindowSystem = "egl"
        self.in_order = True
        self._swapped: list[tuple[int, str]] = []  # the drawable, from which swap on

    def check_whole(self) -> None:
        check_packing(self._dump.path, self._dump.name)

    def calls(self, first: int = 0, last: int | None = None) -> Generator[Call, None, None]:
        # Given the end of the range, apitrace would stop at the first later call, and miss another thread's slow one.
        with closing(self._dump.calls("--verbose", f"--calls={min(first, _MAX_CALL)}-")) as calls:
            wanted = None if last is None else max(last - first + 1, 0)
            yield from islice((call for call in calls if last is None or call.number <= last), wanted)

    def landmarks(self, draws: bool = True) -> Generator[Landmark, None, None]:
        self._learn_api()
        threads = set()
        on_an_fbo: set[int] = set()  # threads, going by their last binding alone
        with closing(self._dump.calls(_LANDMARKS if draws else _SWAPS_AND_BINDINGS)) as calls:
            for call in calls:
                threads.add(call.thread)
                self.in_order = len(threads) == 1
                if call.name in SWAPS:
                    self._note_drawable(call)
                    yield Landmark(call.number, True, call.name in DAMAGE_SWAPS, bool(on_an_fbo))
                elif not call.name.startswith("glBindFramebuffer"):
                    yield Landmark(call.number)
                elif (framebuffer := _draw_framebuffer(call)) == 0:
                    on_an_fbo.discard(call.thread)
                elif framebuffer:
                    on_an_fbo.add(call.thread)

    def is_fbo_bound(self, swap: Landmark) -> bool:
        """The framebuffer may since have been deleted, or belong to another context."""
        if not swap.may_show_fbo:
            return False
        state = _ContextTracker()
        with closing(self._dump.calls(_CONTEXT_CALLS)) as calls:
            for call in calls:
                if call.number == swap.number:
                    return state.contexts.of(call.thread).draw_framebuffer != 0
                state.follow(call)
        return False

    def window(self, target: Target | None) -> Window:
        windows = self._start_up.windows
        if not target or target.call is None:
            return windows.in_use_at(_MAX_CALL).window(swaps_later=not target or target.swap is not None)
        drawable = windows.in_use_at(target.call) if target.call <= self._start_up.covered else self._swapped_at(target)
        if not drawable:  # it came after the start-up, as behind a splash screen, or is not swapped
            drawable = self._state_at(target.call).windows.in_use_at(_MAX_CALL)
        return drawable.window(swaps_later=target.swap is not None)

    def window_size_at(self, number: int) -> Size | None:
        """If a picture at that call shows a window, and the trace leaves no doubt about its size."""
        state = self._state_at(number)
        with closing(self.calls(number, number)) as calls:
            call = next(calls, None)
        if not call or state.contexts.of(call.thread).draw_framebuffer:
            return None
        drawable = state.windows.of_thread(call.thread)
        return drawable.certain_size() if drawable else None

    def _note_drawable(self, swap: Call) -> None:
        handle = drawable_of(swap)
        if not self._swapped or self._swapped[-1][1] != handle:
            self._swapped.append((swap.number, handle))

    def _swapped_at(self, target: Target) -> Drawable | None:
        """The drawable of the target's swap, if the start-up shows it."""
        if target.swap_call is None:
            return None
        windows = self._start_up.windows
        handle = next((handle for since, handle in reversed(self._swapped) if since <= target.swap_call), None)
        if handle == "":  # the call names none
            return windows.in_use_at(_MAX_CALL)
        return windows.drawables.get(handle) if handle else None

    def _state_at(self, number: int) -> "_ContextTracker":
        state = _ContextTracker()
        with closing(self._dump.calls(*_WINDOW_CALLS, f"--calls=0-{number}")) as calls:
            for call in calls:
                state.follow(call)
        return state

    @cached_property
    def _start_up(self) -> "_ContextTracker":
        state = self._state_at_first_swap(_START_UP_CALLS)
        return state if state.api else self._state_at_first_swap(_MAX_CALL)

    def _learn_api(self) -> None:
        state = self._start_up
        if state.window_system is None:
            raise self._not_opengl()
        self.api, self.window_system = state.api or state.default_api(), state.window_system

    def _state_at_first_swap(self, last: int) -> "_ContextTracker":
        state = _ContextTracker()
        state.covered = last
        with closing(self._dump.calls(*_WINDOW_CALLS, f"--calls=0-{last}")) as calls:
            for call in calls:
                state.follow(call)
                if call.name in SWAPS and state.api:
                    state.covered = call.number
                    break
        return state

    def _not_opengl(self) -> StepError:
        with closing(self.calls()) as calls:
            first = next(calls, None)
        if first is None:
            return damaged(self._dump.name, "is not a trace, or holds no calls")
        how = f"makes no OpenGL context: it starts with {first.name}"
        return unsupported(self._dump.name, how, "Record an OpenGL or OpenGL ES program from its start.")


class _ContextTracker:
    """Contexts, the framebuffers bound in them, and their windows."""

    def __init__(self) -> None:
        self.contexts = Contexts()
        self.windows = Windows()
        self.covered = 0  # up to which call the trace was followed
        self.window_system: WindowSystem | None = None
        self.api: Api | None = None  # of the context that was last made current
        self._egl_api: Api = "gles"

    def default_api(self) -> Api:
        return self._egl_api if self.window_system == "egl" else "gl"

    def follow(self, call: Call) -> None:
        self.windows.follow(call, on_fbo=self.contexts.of(call.thread).draw_framebuffer != 0)
        if _ENQUIRY.match(call.name):
            return
        if prefix := re.match("egl|glX|wgl|CGL", call.name):
            self.window_system = self.window_system or cast(WindowSystem, prefix[0].lower())
            self._follow_window_system(call)
        elif call.name.startswith("glDeleteFramebuffers"):
            self.contexts.of(call.thread).delete_framebuffers(map(int, re.findall(r"\d+", _last_argument(call))))
        elif call.name.startswith("glBindFramebuffer") and (framebuffer := _draw_framebuffer(call)) is not None:
            self.contexts.of(call.thread).draw_framebuffer = framebuffer

    def _follow_window_system(self, call: Call) -> None:
        if has_failed(call):
            return
        if call.name == "eglBindAPI":
            self._egl_api = "gl" if _last_argument(call) == "EGL_OPENGL_API" else "gles"
        elif re.search("Create(New|Layer)?Context", call.name):
            is_es = re.search("CONTEXT_ES2?_PROFILE_BIT", call.text)
            self.contexts.create(result(call), "gles" if is_es else self.default_api())
        elif re.search("Make(Context)?Current|SetCurrentContext", call.name) and _last_argument(call) != "NULL":
            self.contexts.make_current(call.thread, _last_argument(call), self.default_api())
            self.api = self.contexts.of(call.thread).api


def _last_argument(call: Call) -> str:
    return call.text.partition(")")[0].rpartition(" = ")[2]


def _draw_framebuffer(binding: Call) -> int | None:
    """What a glBindFramebuffer binds for drawing, if anything."""
    framebuffer = _last_argument(binding)
    return int(framebuffer) if framebuffer.isdecimal() and "GL_READ_FRAMEBUFFER" not in binding.text else None


def open_reader(path: Path, name: str, timeout: float) -> ApitraceReader:
    return ApitraceReader(path, name, timeout)
