"""A program that makes a GL context in each way that replayers do, and tells what was loaded and what renders.

Its arguments name the stages. It prints a line of JSON after each, so that a crash loses only that one.
"""

import contextlib
import json
import os
import sys
from collections.abc import Callable
from ctypes import CDLL, POINTER, byref, c_char_p, c_int, c_ulong, c_void_p
from pathlib import Path
from typing import Any

GL_RENDERER = 0x1F01
EGL_NONE, EGL_SURFACE_TYPE, EGL_RENDERABLE_TYPE, EGL_CONTEXT_CLIENT_VERSION = 0x3038, 0x3033, 0x3040, 0x3098
EGL_OPENGL_ES_API, EGL_OPENGL_API, EGL_PLATFORM_SURFACELESS = 0x30A0, 0x30A2, 0x31DD
EGL_PBUFFER_BIT, EGL_OPENGL_ES2_BIT, EGL_OPENGL_BIT = 1, 4, 8
EGL_WIDTH, EGL_HEIGHT = 0x3057, 0x3056
GLX_DRAWABLE_TYPE, GLX_PBUFFER_BIT, GLX_RGBA_TYPE = 0x8010, 4, 0x8014
GLX_PBUFFER_WIDTH, GLX_PBUFFER_HEIGHT = 0x8041, 0x8040


def libraries() -> set[str]:
    mapped = (line.split(maxsplit=5)[-1] for line in os.fsdecode(Path("/proc/self/maps").read_bytes()).splitlines())
    return {path for path in mapped if path.startswith("/") and ".so" in Path(path).name}


def ints(*values: int) -> Any:
    return (c_int * len(values))(*values)


def call(function: Any, result: Any, *arguments: Any) -> Any:
    """Call a function that returns a handle, and stop the stage if it gives none."""
    function.restype = result
    value = function(*arguments)
    if not value:
        raise OSError(function.__name__)
    return result(value) if result in (c_void_p, c_ulong) else value


def display_name() -> str:
    return "" if "surfaceless" in os.environ.get("WAFFLE_PLATFORM", "") else os.environ.get("DISPLAY", "")


def open_display() -> Any:
    return call(CDLL("libX11.so.6").XOpenDisplay, c_void_p, None)


def dead_display() -> str:
    try:
        if display_name():
            open_display()
    except OSError:
        return display_name()
    return ""


def egl_renderer(gl: CDLL, api: int, renderable: int) -> bytes:
    egl = CDLL("libEGL.so.1")
    if display_name():
        display = call(egl.eglGetDisplay, c_void_p, None)
    else:
        display = call(egl.eglGetPlatformDisplay, c_void_p, EGL_PLATFORM_SURFACELESS, None, None)
    call(egl.eglInitialize, c_int, display, None, None)
    call(egl.eglBindAPI, c_int, api)
    config, wanted = c_void_p(), ints(EGL_SURFACE_TYPE, EGL_PBUFFER_BIT, EGL_RENDERABLE_TYPE, renderable, EGL_NONE)
    call(egl.eglChooseConfig, c_int, display, wanted, byref(config), 1, byref(c_int()))
    surface = call(egl.eglCreatePbufferSurface, c_void_p, display, config, ints(EGL_WIDTH, 1, EGL_HEIGHT, 1, EGL_NONE))
    context = call(egl.eglCreateContext, c_void_p, display, config, None, ints(EGL_CONTEXT_CLIENT_VERSION, 2, EGL_NONE))
    call(egl.eglMakeCurrent, c_int, display, surface, surface, context)
    try:
        return bytes(call(gl.glGetString, c_char_p, GL_RENDERER))
    finally:
        egl.eglMakeCurrent(display, None, None, None)


def glx_renderer(gl: CDLL) -> bytes:
    display = open_display()
    wanted = ints(GLX_DRAWABLE_TYPE, GLX_PBUFFER_BIT, 0)
    config = c_void_p(call(gl.glXChooseFBConfig, POINTER(c_void_p), display, 0, wanted, byref(c_int()))[0])
    surface = call(gl.glXCreatePbuffer, c_ulong, display, config, ints(GLX_PBUFFER_WIDTH, 1, GLX_PBUFFER_HEIGHT, 1, 0))
    context = call(gl.glXCreateNewContext, c_void_p, display, config, GLX_RGBA_TYPE, None, 1)
    call(gl.glXMakeContextCurrent, c_int, display, surface, surface, context)
    return bytes(call(gl.glGetString, c_char_p, GL_RENDERER))


STAGES: dict[str, tuple[str, Callable[[CDLL], bytes]]] = {
    "egl-gles": ("libGLESv2.so.2", lambda gl: egl_renderer(gl, EGL_OPENGL_ES_API, EGL_OPENGL_ES2_BIT)),
    "egl-gl": ("libGL.so.1", lambda gl: egl_renderer(gl, EGL_OPENGL_API, EGL_OPENGL_BIT)),
    "glx-gl": ("libGL.so.1", glx_renderer),
}


def main() -> None:
    own = libraries()
    dead = dead_display()
    renderers: dict[str, str] = {}
    for name in sys.argv[1:]:
        library, renderer = STAGES[name]
        with contextlib.suppress(OSError, AttributeError):
            renderers[name] = renderer(CDLL(library)).decode(errors="replace")
        report = {"renderers": renderers, "libraries": sorted(libraries() - own), "dead_display": dead}
        print("\n" + json.dumps(report), flush=True)
    os._exit(0)  # some drivers crash in their exit handlers


if __name__ == "__main__":
    main()
