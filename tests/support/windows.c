// Draws three frames in a 160x120 window, which it gets as its arguments say, and prints the last one as a PPM file.
#define GL_GLEXT_PROTOTYPES
#include <EGL/egl.h>
#include <GL/glx.h>
#include <stdio.h>
#include <string.h>

enum { WIDTH = 160, HEIGHT = 120 };

static char **words;
static Display *display;
static Window window;
static EGLDisplay egl;
static EGLSurface surface;

static int has(const char *word) {
    for (char **given = words; *given; given++)
        if (!strcmp(*given, word)) return 1;
    return 0;
}

static void open_window(VisualID id) {
    int count;
    XVisualInfo *visual = XGetVisualInfo(display, VisualIDMask, &(XVisualInfo){.visualid = id}, &count);
    Window root = DefaultRootWindow(display);
    XSetWindowAttributes attributes = {.colormap = XCreateColormap(display, root, visual->visual, AllocNone)};
    window = XCreateWindow(display, root, 0, 0, WIDTH, HEIGHT, 0, visual->depth, InputOutput, visual->visual,
                           CWColormap | CWBorderPixel, &attributes);
    XMapWindow(display, window);
    XSync(display, False);
}

static void with_visual(int samples, int single) {
    int asked[] = {GLX_RGBA, GLX_RED_SIZE, 8, GLX_SAMPLES, samples, single ? None : GLX_DOUBLEBUFFER, None};
    XVisualInfo *visual = glXChooseVisual(display, 0, asked);
    open_window(visual->visualid);
    glXMakeCurrent(display, window, glXCreateContext(display, visual, NULL, True));
}

static int attribute(GLXFBConfig config, int name) {
    int value;
    glXGetFBConfigAttrib(display, config, name, &value);
    return value;
}

// As GLFW does.
static GLXFBConfig best_of_all(int samples, int single) {
    int count;
    GLXFBConfig best = NULL, *all = glXGetFBConfigs(display, 0, &count);
    while (count--) {
        int fits = attribute(all[count], GLX_SAMPLES) == samples;
        fits &= attribute(all[count], GLX_DOUBLEBUFFER) != single;
        fits &= attribute(all[count], GLX_RED_SIZE) == 8;
        fits &= attribute(all[count], GLX_VISUAL_ID) != 0;
        for (int name = GLX_GREEN_SIZE; name <= GLX_ACCUM_ALPHA_SIZE; name++) attribute(all[count], name);
        if (fits) best = all[count];
    }
    return best;
}

static void with_config(int samples, int single) {
    // As GLUT does, it does not ask for a single buffer, which comes first by itself.
    int count, asked[] = {GLX_RED_SIZE, 8, GLX_SAMPLES, samples, single ? None : GLX_DOUBLEBUFFER, True, None};
    GLXFBConfig config = has("enumerate") ? best_of_all(samples, single) : *glXChooseFBConfig(display, 0, asked, &count);
    open_window(glXGetVisualFromFBConfig(display, config)->visualid);
    glXMakeCurrent(display, window, glXCreateNewContext(display, config, GLX_RGBA_TYPE, NULL, True));
}

static void with_egl(int samples, int single) {
    EGLConfig config;
    EGLint count, id, asked[] = {EGL_RED_SIZE, 8, EGL_SAMPLES, samples, EGL_RENDERABLE_TYPE, EGL_OPENGL_ES2_BIT, EGL_NONE};
    eglInitialize(egl = eglGetDisplay(display), NULL, NULL);
    eglChooseConfig(egl, asked, &config, 1, &count);
    eglGetConfigAttrib(egl, config, EGL_NATIVE_VISUAL_ID, &id);
    open_window(id);
    EGLint buffer[] = {EGL_RENDER_BUFFER, single ? EGL_SINGLE_BUFFER : EGL_BACK_BUFFER, EGL_NONE};
    EGLint version[] = {EGL_CONTEXT_CLIENT_VERSION, 3, EGL_NONE};
    surface = eglCreateWindowSurface(egl, config, window, buffer);
    eglMakeCurrent(egl, surface, surface, eglCreateContext(egl, config, NULL, version));
}

static void add_shader(GLuint program, GLenum type, const char *source) {
    GLuint shader = glCreateShader(type);
    glShaderSource(shader, 1, &source, NULL);
    glCompileShader(shader);
    glAttachShader(program, shader);
}

static void prepare(void) {
    GLuint program = glCreateProgram();
    add_shader(program, GL_VERTEX_SHADER, "#version 300 es\nvoid main() { float a = float(gl_VertexID) * 2.3;"
                                          "gl_Position = vec4(sin(a), cos(a), 0, 1); }");
    add_shader(program, GL_FRAGMENT_SHADER, "#version 300 es\nout lowp vec4 c; void main() { c = vec4(1, 1, 0, 1); }");
    glLinkProgram(program);
    glUseProgram(program);
    glClearColor(0, 0.2, 0.4, 1);
}

static void draw(void) {
    glClear(GL_COLOR_BUFFER_BIT);
    glDrawArrays(GL_TRIANGLES, 0, 3);
}

// With the viewport set too early, and with samples that are not the window's.
static void draw_offscreen(void) {
    GLuint framebuffer, colour;
    glViewport(0, 0, 256, 256);
    glGenFramebuffers(1, &framebuffer);
    glBindFramebuffer(GL_FRAMEBUFFER, framebuffer);
    glGenRenderbuffers(1, &colour);
    glBindRenderbuffer(GL_RENDERBUFFER, colour);
    glRenderbufferStorageMultisample(GL_RENDERBUFFER, 4, GL_RGBA8, 256, 256);
    glFramebufferRenderbuffer(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_RENDERBUFFER, colour);
    draw();
    glBindFramebuffer(GL_FRAMEBUFFER, 0);
}

static void print_picture(int width, int height) {
    unsigned char row[4 * 2 * WIDTH];
    printf("P6 %d %d 255\n", width, height);
    while (height--) {
        glReadPixels(0, height, width, 1, GL_RGBA, GL_UNSIGNED_BYTE, row);
        for (int x = 0; x < width; x++) fwrite(row + 4 * x, 1, 3, stdout);
    }
}

int main(int argc, char **argv) {
    words = argv + 1;
    display = XOpenDisplay(NULL);
    int samples = has("msaa") ? 4 : 0, single = has("single"), scale = 1;
    if (has("splash")) {  // another window, of the other kind
        with_visual(4 - samples, 0);
        glXSwapBuffers(display, window);
    }
    (has("egl") ? with_egl : has("visual") ? with_visual : with_config)(samples, single);
    prepare();
    for (int frame = 0; frame < 3; frame++) {
        if (has("offscreen")) draw_offscreen();
        glViewport(0, 0, scale * WIDTH, scale * HEIGHT);
        draw();
        if (frame == 2) print_picture(scale * WIDTH, scale * HEIGHT);
        if (has("resize") && frame == 0) {
            scale = 2;
            XResizeWindow(display, window, scale * WIDTH, scale * HEIGHT);
            XSync(display, False);
        }
        if (single && !has("swap")) glFlush();
        else if (has("egl")) eglSwapBuffers(egl, surface);
        else glXSwapBuffers(display, window);
    }
}
