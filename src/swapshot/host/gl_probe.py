"""A program that makes a GL context in each way that replayers do, and tells what was loaded and what renders.

Its arguments name the platform and the stages. A line of JSON follows each, so that a crash loses only that one.
"""

import contextlib
import json
import os
import sys
from collections.abc import Callable
from ctypes import CDLL, POINTER, Structure, byref, c_char_p, c_int, c_ulong, c_void_p
from pathlib import Path
from typing import Any

GL_RENDERER = 0x1F01
EGL_NONE, EGL_SURFACE_TYPE, EGL_RENDERABLE_TYPE, EGL_CONTEXT_CLIENT_VERSION = 0x3038, 0x3033, 0x3040, 0x3098
EGL_OPENGL_ES_API, EGL_OPENGL_API, EGL_PLATFORM_SURFACELESS = 0x30A0, 0x30A2, 0x31DD
EGL_PLATFORM_GBM, EGL_PLATFORM_WAYLAND = 0x31D7, 0x31D8
EGL_PBUFFER_BIT, EGL_WINDOW_BIT, EGL_OPENGL_ES2_BIT, EGL_OPENGL_BIT = 1, 4, 4, 8
EGL_WIDTH, EGL_HEIGHT = 0x3057, 0x3056
GLX_DRAWABLE_TYPE, GLX_PBUFFER_BIT, GLX_RGBA_TYPE = 0x8010, 4, 0x8014
GLX_PBUFFER_WIDTH, GLX_PBUFFER_HEIGHT = 0x8041, 0x8040
DRM_NODE_RENDER, DRM_DEVICES = 2, 64


class DrmDevice(Structure):
    """The start of libdrm's drmDevice."""

    _fields_ = [("nodes", POINTER(c_char_p)), ("available_nodes", c_int)]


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


def display_name(platform: str) -> str:
    """The X display that is to be used, if any."""
    on_x = platform == "x11" or (platform == "any" and "surfaceless" not in os.environ.get("WAFFLE_PLATFORM", ""))
    return os.environ.get("DISPLAY", "") if on_x else ""


def open_display() -> Any:
    return call(CDLL("libX11.so.6").XOpenDisplay, c_void_p, None)


def dead_display(platform: str) -> str:
    try:
        if display_name(platform):
            open_display()
    except OSError:
        return display_name(platform)
    return ""


def first_render_node() -> bytes:
    """In libdrm's order, as waffle takes it."""
    devices = (POINTER(DrmDevice) * DRM_DEVICES)()
    count = max(CDLL("libdrm.so.2").drmGetDevices2(0, devices, DRM_DEVICES), 0)
    found = [device.contents for device in devices[:count]]
    nodes = (device.nodes[DRM_NODE_RENDER] for device in found if device.available_nodes >> DRM_NODE_RENDER & 1)
    return next((node for node in nodes if os.access(node, os.R_OK | os.W_OK)), b"")


def egl_display(egl: CDLL, platform: str) -> Any:
    if display_name(platform):
        return call(egl.eglGetDisplay, c_void_p, None)
    kind, native = EGL_PLATFORM_SURFACELESS, None
    if platform == "gbm":
        node = os.open(os.environ.get("WAFFLE_GBM_DEVICE") or first_render_node(), os.O_RDWR)
        kind, native = EGL_PLATFORM_GBM, call(CDLL("libgbm.so.1").gbm_create_device, c_void_p, node)
    elif platform == "wayland":
        kind, native = EGL_PLATFORM_WAYLAND, call(CDLL("libwayland-client.so.0").wl_display_connect, c_void_p, None)
    return call(egl.eglGetPlatformDisplay, c_void_p, kind, native, None)


def egl_renderer(gl: CDLL, platform: str, api: int, renderable: int) -> bytes:
    egl = CDLL("libEGL.so.1")
    display = egl_display(egl, platform)
    call(egl.eglInitialize, c_int, display, None, None)
    call(egl.eglBindAPI, c_int, api)
    has_pbuffers = platform not in ("gbm", "wayland")  # there, the context goes without a surface
    surface_type = EGL_PBUFFER_BIT if has_pbuffers else EGL_WINDOW_BIT
    config, wanted = c_void_p(), ints(EGL_SURFACE_TYPE, surface_type, EGL_RENDERABLE_TYPE, renderable, EGL_NONE)
    call(egl.eglChooseConfig, c_int, display, wanted, byref(config), 1, byref(c_int()))
    size = ints(EGL_WIDTH, 1, EGL_HEIGHT, 1, EGL_NONE)
    surface = call(egl.eglCreatePbufferSurface, c_void_p, display, config, size) if has_pbuffers else None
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


STAGES: dict[str, tuple[str, Callable[[CDLL, str], bytes]]] = {
    "egl-gles": (
        "libGLESv2.so.2",
        lambda gl, platform: egl_renderer(gl, platform, EGL_OPENGL_ES_API, EGL_OPENGL_ES2_BIT),
    ),
    "egl-gl": ("libGL.so.1", lambda gl, platform: egl_renderer(gl, platform, EGL_OPENGL_API, EGL_OPENGL_BIT)),
    "glx-gl": ("libGL.so.1", lambda gl, _: glx_renderer(gl)),
}


def main() -> None:
    platform, *stages = sys.argv[1:]
    if platform == "x11":  # the replayer asks EGL for X11 by name, so this variable does not lead it elsewhere
        os.environ.pop("EGL_PLATFORM", None)
    own = libraries()
    dead = dead_display(platform)
    renderers: dict[str, str] = {}
    for name in stages:
        library, renderer = STAGES[name]
        with contextlib.suppress(OSError, AttributeError):
            renderers[name] = renderer(CDLL(library), platform).decode(errors="replace")
        report = {"renderers": renderers, "libraries": sorted(libraries() - own), "dead_display": dead}
        print("\n" + json.dumps(report), flush=True)
    os._exit(0)  # some drivers crash in their exit handlers


if __name__ == "__main__":
    main()
