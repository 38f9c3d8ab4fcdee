/* Preloaded into a stand-in app's replayer when RenderDoc is in it. Standard input is a socket to the app.
 *
 * It also stands in for the app's own user interface, which Android draws with GLES from another thread.
 * RIG_UI_SWAPS lists the replay's swaps before which that window is swapped; -1 is before the replay starts.
 */
#define _GNU_SOURCE
#include <EGL/egl.h>
#include <GLES2/gl2.h>
#include <dlfcn.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

void *XOpenDisplay(const char *);
unsigned long XDefaultRootWindow(void *);
unsigned long XCreateSimpleWindow(void *, unsigned long, int, int, int, int, int, unsigned long, unsigned long);

static void *draw_interface(void *unused)
{
    static EGLDisplay display;
    static EGLSurface surface;
    static EGLContext context;
    if (!display) {
        void *server = XOpenDisplay(NULL);
        unsigned long window = XCreateSimpleWindow(server, XDefaultRootWindow(server), 0, 0, 320, 240, 0, 0, 0);
        EGLint count, wanted[] = {EGL_RENDERABLE_TYPE, EGL_OPENGL_ES2_BIT, EGL_RED_SIZE, 8, EGL_NONE};
        EGLint version[] = {EGL_CONTEXT_CLIENT_VERSION, 3, EGL_NONE};
        EGLConfig config;
        display = eglGetDisplay(server);
        eglInitialize(display, NULL, NULL);
        eglChooseConfig(display, wanted, &config, 1, &count);
        surface = eglCreateWindowSurface(display, config, window, NULL);
        context = eglCreateContext(display, config, NULL, version);
    }
    eglMakeCurrent(display, surface, surface, context);
    glClearColor(0.2, 0.2, 0.2, 1);
    glClear(GL_COLOR_BUFFER_BIT);
    eglSwapBuffers(display, surface);
    eglMakeCurrent(display, NULL, NULL, NULL);
    return NULL;
}

static void swap_interface_before(int swap)
{
    char *list = getenv("RIG_UI_SWAPS"), *rest;
    for (; list; list = rest) {
        pthread_t thread;
        int listed = strtol(list, &rest, 10);
        if (rest == list)
            return;
        if (listed == swap && !pthread_create(&thread, NULL, draw_interface, NULL))
            pthread_join(thread, NULL);
    }
}

/* eglretrace does all with windows through waffle. */
bool waffle_init(const int *attributes)
{
    bool (*next)(const int *) = dlsym(RTLD_NEXT, "waffle_init");
    swap_interface_before(-1);
    return next(attributes);
}

bool waffle_window_swap_buffers(void *window)
{
    static int swaps;
    bool (*next)(void *) = dlsym(RTLD_NEXT, "waffle_window_swap_buffers");
    swap_interface_before(swaps++);
    usleep(16000); /* a phone's display sets the pace */
    return next(window);
}

/* An Android process outlasts its activity, and so RenderDoc has time to report its capture. */
static void linger(int status, void *unused)
{
    fflush(NULL);
    dprintf(0, "%d\n", status);
    for (;;)
        pause();
}

/* Before the handlers that were registered after ours, one of which shuts RenderDoc down. */
void exit(int status)
{
    linger(status, NULL);
    abort();
}

__attribute__((constructor)) static void start(void)
{
    char go;
    unsetenv("LD_PRELOAD");
    /* With local scope RenderDoc hooks no GL, and the Vulkan loader finds this copy as its layer. */
    if (getenv("ENABLE_VULKAN_RENDERDOC_CAPTURE"))
        dlopen("librenderdoc.so", RTLD_NOW | RTLD_LOCAL);
    if (read(0, &go, 1) == 1)
        on_exit(linger, NULL);
}
