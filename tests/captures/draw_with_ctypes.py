"""A stand-in replayer that loads EGL long after it has started, and clears a pbuffer for three frames."""

import ctypes
from ctypes import byref, c_float, c_int, c_void_p

NONE, RENDERABLE_TYPE, ES2_BIT, SURFACE_TYPE, PBUFFER_BIT = 0x3038, 0x3040, 4, 0x3033, 1
WIDTH, HEIGHT, CLIENT_VERSION, COLOR_BUFFER_BIT = 0x3057, 0x3056, 0x3098, 0x4000


def attributes(*values):
    return (c_int * (len(values) + 1))(*values, NONE)


def handle(function, *arguments):
    function.restype = c_void_p
    return c_void_p(function(*arguments))


def main():
    egl, gl = ctypes.CDLL("libEGL.so.1"), ctypes.CDLL("libGLESv2.so.2")
    display, config = handle(egl.eglGetDisplay, None), c_void_p()
    egl.eglInitialize(display, None, None)
    wanted = attributes(RENDERABLE_TYPE, ES2_BIT, SURFACE_TYPE, PBUFFER_BIT)
    egl.eglChooseConfig(display, wanted, byref(config), 1, byref(c_int()))
    surface = handle(egl.eglCreatePbufferSurface, display, config, attributes(WIDTH, 64, HEIGHT, 64))
    context = handle(egl.eglCreateContext, display, config, None, attributes(CLIENT_VERSION, 3))
    egl.eglMakeCurrent(display, surface, surface, context)
    for frame in range(3):
        gl.glClearColor(c_float(frame / 2), c_float(0), c_float(0), c_float(1))
        gl.glClear(COLOR_BUFFER_BIT)
        egl.eglSwapBuffers(display, surface)


if __name__ == "__main__":
    main()
