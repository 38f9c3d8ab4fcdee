"""A program that loads its graphics libraries long after it has started.

Arguments: width and height of its window, and then `hidden-window` or `damage` if it is to have that habit.
"""

import random
import sys
from ctypes import CDLL, CFUNCTYPE, byref, c_float, c_int, c_void_p

FRAMES = 4
NONE, RENDERABLE_TYPE, ES2_BIT, RED_SIZE, CLIENT_VERSION = 0x3038, 0x3040, 4, 0x3024, 0x3098
COLOR_BUFFER_BIT, SCISSOR_TEST = 0x4000, 0xC11


def attributes(*values):
    return (c_int * (len(values) + 1))(*values, NONE)


def handle(function, *arguments):
    function.restype = c_void_p
    return c_void_p(function(*arguments))


def main(width, height, habit=""):
    x11, egl, gl = CDLL("libX11.so.6"), CDLL("libEGL.so.1"), CDLL("libGLESv2.so.2")
    server = handle(x11.XOpenDisplay, None)
    root = handle(x11.XDefaultRootWindow, server)
    window = handle(x11.XCreateSimpleWindow, server, root, 0, 0, width, height, 0, None, None)
    display, config = handle(egl.eglGetDisplay, server), c_void_p()
    egl.eglInitialize(display, None, None)
    egl.eglChooseConfig(display, attributes(RENDERABLE_TYPE, ES2_BIT, RED_SIZE, 8), byref(config), 1, byref(c_int()))
    surface = handle(egl.eglCreateWindowSurface, display, config, window, None)
    context = handle(egl.eglCreateContext, display, config, None, attributes(CLIENT_VERSION, 3))
    if habit == "hidden-window":
        helper = handle(x11.XCreateSimpleWindow, server, root, 0, 0, 16, 16, 0, None, None)
        hidden = handle(egl.eglCreateWindowSurface, display, config, helper, None)
        egl.eglMakeCurrent(display, hidden, hidden, context)
        gl.glClear(COLOR_BUFFER_BIT)
        gl.glFinish()
    egl.eglMakeCurrent(display, surface, surface, context)
    gl.glViewport(0, 0, width, height)
    gl.glEnable(SCISSOR_TEST)
    chance = random.Random(0)
    for _ in range(FRAMES):
        for rectangle in [(0, 0), *((chance.randrange(width), chance.randrange(height)) for _ in range(200))]:
            gl.glScissor(*rectangle, *((width, height) if rectangle == (0, 0) else (width // 9, height // 9)))
            gl.glClearColor(*(c_float(chance.random()) for _ in "rgb"), c_float(1))
            gl.glClear(COLOR_BUFFER_BIT)
        if habit == "damage":
            address = handle(egl.eglGetProcAddress, b"eglSwapBuffersWithDamageKHR").value
            CFUNCTYPE(c_int, c_void_p, c_void_p, c_void_p, c_int)(address)(display, surface, None, 0)
        else:
            egl.eglSwapBuffers(display, surface)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:3]), *sys.argv[3:])
