#include "stage.h"

#include <EGL/egl.h>
#include <GL/glx.h>
#include <stdio.h>
#include <stdlib.h>

const Target WINDOW = {.width = WIDTH, .height = HEIGHT};

const char *const FULL_SCREEN = R"(
layout(location = 0) in vec2 corner;
out vec2 uv;
void main() {
    uv = corner;
    gl_Position = vec4(corner * 2.0 - 1.0, 0.0, 1.0);
})";

static Stage stage;
static Display *x11;
static Window window;
static EGLDisplay egl;
static EGLSurface surface;

static void require(int ok, const char *problem) {
    if (!ok) {
        fprintf(stderr, "%s\n", problem);
        exit(1);
    }
}

static void open_window(void) {
    window = XCreateSimpleWindow(x11, DefaultRootWindow(x11), 0, 0, WIDTH, HEIGHT, 0, 0, 0);
    XMapWindow(x11, window);
}

static void open_egl(void) {
    const EGLint wanted[] = {EGL_RENDERABLE_TYPE, EGL_OPENGL_ES3_BIT, EGL_SURFACE_TYPE, EGL_WINDOW_BIT | EGL_PBUFFER_BIT,
                             EGL_RED_SIZE, 8, EGL_DEPTH_SIZE, 24, EGL_NONE};
    EGLConfig config;
    EGLint found = 0;
    egl = eglGetDisplay(x11);
    require(eglInitialize(egl, NULL, NULL) && eglChooseConfig(egl, wanted, &config, 1, &found) && found, "no EGL config");
    eglBindAPI(EGL_OPENGL_ES_API);
    if (stage == GLES_WINDOW) {
        open_window();
        surface = eglCreateWindowSurface(egl, config, window, NULL);
    } else {
        surface = eglCreatePbufferSurface(egl, config, (EGLint[]){EGL_WIDTH, 16, EGL_HEIGHT, 16, EGL_NONE});
    }
    EGLContext context = eglCreateContext(egl, config, NULL, (EGLint[]){EGL_CONTEXT_CLIENT_VERSION, 3, EGL_NONE});
    require(context && eglMakeCurrent(egl, surface, surface, context), "no GLES 3 context");
}

static void open_glx(void) {
    const int wanted[] = {GLX_DOUBLEBUFFER, True, GLX_RED_SIZE, 8, None};
    const int core[] = {GLX_CONTEXT_MAJOR_VERSION_ARB, 3, GLX_CONTEXT_MINOR_VERSION_ARB, 3,
                        GLX_CONTEXT_PROFILE_MASK_ARB, GLX_CONTEXT_CORE_PROFILE_BIT_ARB, None};
    int found = 0;
    GLXFBConfig *configs = glXChooseFBConfig(x11, DefaultScreen(x11), wanted, &found);
    require(found, "no GLX config");
    open_window();
    PFNGLXCREATECONTEXTATTRIBSARBPROC create = (void *)glXGetProcAddress((const GLubyte *)"glXCreateContextAttribsARB");
    GLXContext context = create(x11, configs[0], NULL, True, core);
    require(context && glXMakeCurrent(x11, window, context), "no GL 3.3 core context");
}

static void bind_quad(void) {
    const float corners[] = {0, 0, 1, 0, 0, 1, 1, 1};
    GLuint array, buffer;
    glGenVertexArrays(1, &array);
    glBindVertexArray(array);
    glGenBuffers(1, &buffer);
    glBindBuffer(GL_ARRAY_BUFFER, buffer);
    glBufferData(GL_ARRAY_BUFFER, sizeof corners, corners, GL_STATIC_DRAW);
    glVertexAttribPointer(0, 2, GL_FLOAT, GL_FALSE, 0, NULL);
    glEnableVertexAttribArray(0);
}

void open_stage(Stage wanted) {
    stage = wanted;
    x11 = XOpenDisplay(NULL);
    require(x11 != NULL, "no X display");
    if (stage == DESKTOP_WINDOW)
        open_glx();
    else
        open_egl();
    bind_quad();
}

void swap(void) {
    if (stage == DESKTOP_WINDOW)
        glXSwapBuffers(x11, window);
    else
        eglSwapBuffers(egl, surface);
}

static void attach_shader(GLuint program, GLenum type, const char *source) {
    const char *version = stage == DESKTOP_WINDOW ? "#version 330 core\n"
                                                  : "#version 300 es\nprecision highp float;\nprecision highp int;\n";
    GLuint shader = glCreateShader(type);
    glShaderSource(shader, 2, (const char *[]){version, source}, NULL);
    glCompileShader(shader);
    GLint compiled;
    char log[1024];
    glGetShaderiv(shader, GL_COMPILE_STATUS, &compiled);
    glGetShaderInfoLog(shader, sizeof log, NULL, log);
    require(compiled, log);
    glAttachShader(program, shader);
}

GLuint build_program(const char *vertex, const char *fragment) {
    GLuint program = glCreateProgram();
    attach_shader(program, GL_VERTEX_SHADER, vertex);
    attach_shader(program, GL_FRAGMENT_SHADER, fragment);
    glLinkProgram(program);
    GLint linked;
    glGetProgramiv(program, GL_LINK_STATUS, &linked);
    require(linked, "the shaders do not link");
    return program;
}

GLint uniform(GLuint program, const char *name) {
    GLint location = glGetUniformLocation(program, name);
    require(location >= 0, name);
    return location;
}

GLuint new_texture(int width, int height, const void *rgba) {
    GLuint texture;
    glGenTextures(1, &texture);
    glBindTexture(GL_TEXTURE_2D, texture);
    glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA8, width, height, 0, GL_RGBA, GL_UNSIGNED_BYTE, rgba);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_LINEAR);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_S, GL_CLAMP_TO_EDGE);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_T, GL_CLAMP_TO_EDGE);
    return texture;
}

Target new_target(int width, int height) {
    Target target = {.texture = new_texture(width, height, NULL), .width = width, .height = height};
    glGenFramebuffers(1, &target.framebuffer);
    glBindFramebuffer(GL_FRAMEBUFFER, target.framebuffer);
    glFramebufferTexture2D(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_TEXTURE_2D, target.texture, 0);
    /* Undefined contents would differ from driver to driver when a draw is dropped. */
    glClearColor(0, 0, 0, 1);
    glClear(GL_COLOR_BUFFER_BIT);
    return target;
}

void draw_into(Target target) {
    glBindFramebuffer(GL_FRAMEBUFFER, target.framebuffer);
    glViewport(0, 0, target.width, target.height);
}

void draw_quad(void) { glDrawArrays(GL_TRIANGLE_STRIP, 0, 4); }
