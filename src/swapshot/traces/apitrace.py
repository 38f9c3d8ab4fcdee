"""apitrace's `.trace` files, read through `apitrace dump`."""

import re
import shutil
import subprocess
import tempfile
import threading
import time
from collections.abc import Generator
from contextlib import closing
from pathlib import Path
from typing import Any, cast

from swapshot.host.processes import child
from swapshot.records.errors import StepError, step_error
from swapshot.records.outputs import TraceFormat
from swapshot.traces.faults import damaged, missing_program, unsupported
from swapshot.traces.kinds import kind_of_file
from swapshot.traces.packings import check_packing
from swapshot.traces.reader import DAMAGE_SWAPS, DRAWS, Api, Call, Contexts, Landmark, WindowSystem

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

_WINDOW_SYSTEMS = "egl|glX|wgl|CGL"
_NEEDED = rf"^(?:{_WINDOW_SYSTEMS}|glBindFramebuffer|glDeleteFramebuffers|glFrameTerminator|{DRAWS}$)"
_IS_DRAW = re.compile(DRAWS).fullmatch
_LINE = re.compile(r"(\d+) @([0-9a-f]+) (([^(]*)\(.*)")
_MAX_CALL = 2**32 - 1
_MAX_PLAUSIBLE_VERSION = 20


class ApitraceReader:
    format: TraceFormat = "apitrace"

    def __init__(self, path: Path, name: str, timeout: float) -> None:
        self._path = path
        self._name = name
        self._timeout = timeout
        self.header: dict[str, Any] = {}
        self.api: Api = "gl"
        self.window_system: WindowSystem = "egl"
        self.in_order = True
        self._contexts = Contexts()
        self._egl_api: Api = "gles"

    def check_whole(self) -> None:
        check_packing(self._path, self._name)

    def calls(self, first: int = 0, last: int | None = None) -> Generator[Call, None, None]:
        # Given the end of the range, apitrace would stop at the first later call, and miss another thread's slow one.
        with closing(self._dump("--verbose", f"--calls={min(first, _MAX_CALL)}-")) as calls:
            wanted = None if last is None else last - first + 1
            for call in calls:
                if last is None or call.number <= last:
                    yield call
                    if wanted is not None and (wanted := wanted - 1) == 0:
                        return

    def landmarks(self) -> Generator[Landmark, None, None]:
        is_opengl = False
        with closing(self._dump(f"--grep={_NEEDED}")) as calls:
            for call in calls:
                if _IS_DRAW(call.name):
                    yield Landmark(call.number)
                    continue
                if not is_opengl and (prefix := re.match(_WINDOW_SYSTEMS, call.name)):
                    is_opengl = True
                    self.window_system = cast(WindowSystem, prefix[0].lower())
                if call.name in SWAPS:
                    fbo_bound = self._contexts.of(call.thread).draw_framebuffer != 0
                    yield Landmark(call.number, True, call.name in DAMAGE_SWAPS, fbo_bound)
                else:
                    self._follow(call)
        if not is_opengl:
            raise self._not_opengl()

    def _follow(self, call: Call) -> None:
        """Keep track of contexts and of the framebuffers bound in them."""
        arguments, _, result = call.text.partition(")")
        last_argument = arguments.rpartition(" = ")[2]
        result = result.removeprefix(" = ").partition(" ")[0]
        if call.name.startswith("glBindFramebuffer"):
            if "GL_READ_FRAMEBUFFER" not in arguments and last_argument.isdecimal():
                self._contexts.of(call.thread).draw_framebuffer = int(last_argument)
        elif call.name.startswith("glDeleteFramebuffers"):
            self._contexts.of(call.thread).delete_framebuffers(map(int, re.findall(r"\d+", last_argument)))
        elif result.upper().endswith(("FALSE", "NULL")):
            return
        elif call.name == "eglBindAPI":
            self._egl_api = "gl" if last_argument == "EGL_OPENGL_API" else "gles"
        elif re.search("Create(New|Layer)?Context", call.name):
            is_es = re.search("CONTEXT_ES2?_PROFILE_BIT", arguments)
            self._contexts.create(result, "gles" if is_es else self._default_api())
        elif re.search("Make(Context)?Current|SetCurrentContext", call.name) and last_argument != "NULL":
            self._contexts.make_current(call.thread, last_argument, self._default_api())
            self.api = self._contexts.of(call.thread).api
            self.in_order = len(self._contexts.by_thread) == 1

    def _default_api(self) -> Api:
        return self._egl_api if self.window_system == "egl" else "gl"

    def _dump(self, *options: str) -> Generator[Call, None, None]:
        if not shutil.which("apitrace"):
            raise missing_program("apitrace", self._name)
        # With --multiline=no a call is one line, whatever its strings hold.
        argv = ["apitrace", "dump", "--color=never", "--multiline=no", "--thread-ids", *options]
        deadline = time.monotonic() + self._timeout
        with (
            tempfile.TemporaryFile() as log,
            child([*argv, str(self._path.absolute())], stdout=subprocess.PIPE, stderr=log) as dump,
        ):
            assert dump.stdout
            watchdog = threading.Timer(self._timeout, dump.kill)
            watchdog.daemon = True
            watchdog.start()
            try:
                for line in dump.stdout:
                    if found := _LINE.match(line.decode(errors="replace")):
                        yield Call(int(found[1]), int(found[2], 16), found[4], found[3])
                exit_code = dump.wait()
            finally:
                watchdog.cancel()
                dump.kill()  # it has no children, and this is quicker than looking for them
                dump.wait()
            if exit_code and time.monotonic() >= deadline:
                raise self._timed_out()
            log.seek(0)
            complaint = log.read(2000).decode(errors="replace").strip()
            if exit_code or "error: " in complaint:
                raise self._refused(complaint or f"apitrace dump ended with code {exit_code}")

    def _timed_out(self) -> StepError:
        cause = f"apitrace took more than {self._timeout:g} s to read {self._name}."
        return step_error(cause, kind="timeout", blame="config", remedy="Raise the case's `timeout`.")

    def _refused(self, complaint: str) -> StepError:
        version = re.search(r"unsupported trace format version (\d+)", complaint)
        is_trace = kind_of_file(self._path) in ("snappy", "gzip")
        if is_trace and version and int(version[1]) <= _MAX_PLAUSIBLE_VERSION:
            cause = f"{self._name} has trace format {version[1]}, which is too new for this apitrace."
            remedy = "Install a newer apitrace."
            return step_error(cause, kind="replayer-too-old", blame="replayer", remedy=remedy, evidence=complaint)
        return damaged(self._name, "is damaged" if is_trace else "is not a trace, or is a damaged one", complaint)

    def _not_opengl(self) -> StepError:
        with closing(self.calls()) as calls:
            first = next(calls, None)
        if first is None:
            return damaged(self._name, "is not a trace, or holds no calls")
        how = f"makes no OpenGL context: it starts with {first.name}"
        return unsupported(self._name, how, "Record an OpenGL or OpenGL ES program from its start.")
