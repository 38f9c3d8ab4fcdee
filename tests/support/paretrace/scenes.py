"""What the sample traces draw, drawn again with real GL, so that the real RenderDoc has frames to capture."""

import os
from ctypes import CDLL, byref, c_char_p, c_float, c_int, c_uint, c_ulong, c_void_p, create_string_buffer

RED, GREEN, BLUE, SURFACE_TYPE, RENDERABLE_TYPE, NONE = 0x3024, 0x3023, 0x3022, 0x3033, 0x3040, 0x3038
WIDTH, HEIGHT, CLIENT_VERSION, PBUFFER_BIT, WINDOW_BIT, ES3_BIT, SURFACELESS = 0x3057, 0x3056, 0x3098, 1, 4, 64, 0x31DD
VERTEX, FRAGMENT, RENDERER, ARRAY_BUFFER, STATIC_DRAW = 0x8B31, 0x8B30, 0x1F01, 0x8892, 0x88E4
FLOAT, UNSIGNED_BYTE, RGBA, COLOR_BUFFER_BIT, TRIANGLES = 0x1406, 0x1401, 0x1908, 0x4000, 4

SHADERS = {
    VERTEX: b"""#version 300 es
        layout(location = 0) in vec2 at; uniform float shift; out vec2 uv;
        void main() { uv = at + .5; gl_Position = vec4(at.x + shift, at.y, 0, 1); }""",
    FRAGMENT: b"""#version 300 es
        precision mediump float; in vec2 uv; out vec4 colour;
        void main() { colour = vec4(1, uv, 1); }""",
}
# The compute traces have no frame to capture, so their 16 x 16 texture needs no GL.
CLEARED = bytes(4 * 16 * 16)
COMPUTED = bytes(value for y in range(16) for x in range(16) for value in (17 * x, 17 * y, 128, 255))


def ints(*values):
    return (c_int * len(values))(*values)


def handle(function, *arguments, kind=c_void_p):
    function.restype = kind
    value = function(*arguments)
    assert value, function.__name__
    return kind(value)


class Scene:
    def __init__(self, sample, size, presented):
        self._size, self._presented, self._windowed = size, presented, bool(sample["frames"])
        self._currents = self._what_is_made_current(sample["call_names"])
        self._current, self._texture = None, None
        self._egl, self._gl = CDLL("libEGL.so.1"), CDLL("libGLESv2.so.2")
        self._make_context()
        self.renderer = handle(self._gl.glGetString, RENDERER, kind=c_char_p).value.decode()
        if self._windowed:
            self._prepare_triangle()

    @property
    def has_context(self):
        return self._current is not None

    def play(self, call, name, frame):
        gl = self._gl
        if name == "eglMakeCurrent":
            self._current = self._currents[call]
        elif name == "glClearColor":
            self._current = "window"  # the second thread's calls are over
            gl.glClearColor(*map(c_float, (0, 0.1 * frame, 0.3, 1)))
        elif name == "glClear":
            gl.glClear(COLOR_BUFFER_BIT)
        elif name == "glUniform1f":
            gl.glUniform1f(self._shift, c_float(0.2 * frame - 0.4))
        elif name == "glDrawArrays":
            gl.glDrawArrays(TRIANGLES, 0, 3)
        elif name in ("glViewport", "glDispatchCompute") and not self._windowed:
            self._texture = CLEARED if name == "glViewport" else COMPUTED

    def swap(self):
        if self._presented:
            self._egl.eglSwapBuffers(self._display, self._surface)

    def picture(self):
        """Width, height and rows from the bottom. paretrace takes a pbuffer to be empty."""
        if self._texture:
            return 16, 16, self._texture
        if self._current != "window":
            return None
        pixels = create_string_buffer(4 * self._size[0] * self._size[1])
        self._gl.glReadPixels(0, 0, *self._size, RGBA, UNSIGNED_BYTE, pixels)
        return *self._size, pixels.raw

    def _what_is_made_current(self, names):
        calls = [call for call, name in enumerate(names) if name == "eglMakeCurrent"]
        order = ["pbuffer", "window", "pbuffer"][: len(calls) - 1] if self._windowed else ["pbuffer"]
        return dict.fromkeys(calls) | dict(zip(calls, order, strict=False))

    def _make_context(self):
        egl, (width, height) = self._egl, self._size
        on_screen = self._windowed and self._presented
        if os.environ.get("DISPLAY"):
            x11 = CDLL("libX11.so.6")
            server = handle(x11.XOpenDisplay, None)
            display = handle(egl.eglGetDisplay, server)
        else:
            display = handle(egl.eglGetPlatformDisplay, SURFACELESS, None, None)
        egl.eglInitialize(display, None, None)
        kind, config = WINDOW_BIT if on_screen else PBUFFER_BIT, c_void_p()
        wanted = ints(SURFACE_TYPE, kind, RENDERABLE_TYPE, ES3_BIT, RED, 8, GREEN, 8, BLUE, 8, NONE)
        egl.eglChooseConfig(display, wanted, byref(config), 1, byref(c_int()))
        if on_screen:
            root, black = handle(x11.XDefaultRootWindow, server, kind=c_ulong), c_ulong(0)
            window = handle(x11.XCreateSimpleWindow, server, root, 0, 0, width, height, 0, black, black, kind=c_ulong)
            x11.XSync(server, 0)
            surface = handle(egl.eglCreateWindowSurface, display, config, window, None)
        else:
            surface = handle(egl.eglCreatePbufferSurface, display, config, ints(WIDTH, width, HEIGHT, height, NONE))
        context = handle(egl.eglCreateContext, display, config, None, ints(CLIENT_VERSION, 3, NONE))
        assert egl.eglMakeCurrent(display, surface, surface, context)
        self._display, self._surface = display, surface

    def _prepare_triangle(self):
        gl, buffer = self._gl, c_uint()
        program = gl.glCreateProgram()
        for stage, text in SHADERS.items():
            shader = gl.glCreateShader(stage)
            gl.glShaderSource(shader, 1, byref(c_char_p(text)), None)
            gl.glCompileShader(shader)
            gl.glAttachShader(program, shader)
        gl.glLinkProgram(program)
        gl.glUseProgram(program)
        self._shift = gl.glGetUniformLocation(program, b"shift")
        gl.glGenBuffers(1, byref(buffer))
        gl.glBindBuffer(ARRAY_BUFFER, buffer)
        gl.glBufferData(ARRAY_BUFFER, c_ulong(24), (c_float * 6)(-0.5, -0.5, 0.5, -0.5, 0, 0.5), STATIC_DRAW)
        gl.glVertexAttribPointer(0, 2, FLOAT, 0, 0, None)
        gl.glEnableVertexAttribArray(0)
        gl.glViewport(0, 0, *self._size)
