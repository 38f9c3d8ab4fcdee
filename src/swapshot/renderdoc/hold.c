/* Preloaded into a replayer and whatever wraps it. In a process that turns out to draw, it loads RenderDoc, turns off
 * the overlay and holds the process until its capture is queued. injection.py is the other end.
 *
 * RenderDoc itself cannot be preloaded into a wrapper script, because it takes itself out of LD_PRELOAD at once.
 *
 * SWAPSHOT_RENDERDOC    librenderdoc.so
 * SWAPSHOT_CAPTURE_API  "gl", or "vulkan" to leave GL alone
 * SWAPSHOT_HOLD         the socket of injection.py; without it nothing waits
 */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <limits.h>
#include <link.h>
#include <netinet/in.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

/* The in-application API is a table of functions that only ever grows at its end. */
enum { API_VERSION = 10500, MASK_OVERLAY_BITS = 8, SHOW_REPLAY_UI = 25 };
enum { FIRST_CONTROL_PORT = 38920, LAST_CONTROL_PORT = 38927 };

static void **api;
static char **arguments;
static int watching; /* for the first graphics library */
static int control_port;
static int holder = -1;
static pid_t held;

/* RenderDoc would take one of eight ports for the whole host, open to any network. Give it a free one on loopback. */
int bind(int fd, const struct sockaddr *address, socklen_t size)
{
    int (*next)(int, const struct sockaddr *, socklen_t) = dlsym(RTLD_NEXT, "bind");
    const struct sockaddr_in *asked = (const struct sockaddr_in *)address;
    if (!address || address->sa_family != AF_INET || ntohs(asked->sin_port) < FIRST_CONTROL_PORT ||
        ntohs(asked->sin_port) > LAST_CONTROL_PORT)
        return next(fd, address, size);

    struct sockaddr_in given = {.sin_family = AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    size = sizeof given;
    if (next(fd, (struct sockaddr *)&given, size) || getsockname(fd, (struct sockaddr *)&given, &size))
        return -1;
    control_port = ntohs(given.sin_port);
    return 0;
}

static void await_answer(void)
{
    char answer;
    TEMP_FAILURE_RETRY(read(holder, &answer, 1));
}

/* RenderDoc's control thread passes this request on only when it has nothing else to send, and then reads. */
static void knock(void)
{
    if (getpid() == held && ((uint32_t(*)(void))api[SHOW_REPLAY_UI])())
        await_answer();
}

static void hold(void *renderdoc)
{
    int (*get_api)(int, void ***) = dlsym(renderdoc, "RENDERDOC_GetAPI");
    if (!get_api || !get_api(API_VERSION, &api)) {
        fputs("swapshot: this RenderDoc has no in-application API 1.5\n", stderr);
        return;
    }
    ((void (*)(uint32_t, uint32_t))api[MASK_OVERLAY_BITS])(0, 0);

    const char *name = getenv("SWAPSHOT_HOLD");
    if (!name)
        return;
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    strncpy(address.sun_path, name, sizeof address.sun_path - 1);
    holder = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (connect(holder, (struct sockaddr *)&address, sizeof address))
        return;
    held = getpid();
    dprintf(holder, "%d\n", control_port);
    await_answer(); /* the frame has been sent */
    knock();        /* the control thread is about to read it */
    knock();        /* and has come round again, so the frame is queued */
    atexit(knock);  /* the news of the capture gets out before the process ends */
}

static void bring_in_renderdoc(void)
{
    const char *library = getenv("SWAPSHOT_RENDERDOC"), *capture_api = getenv("SWAPSHOT_CAPTURE_API");
    if (capture_api && !strcmp(capture_api, "vulkan")) {
        /* With local scope it hooks no GL. The Vulkan loader finds this same copy as its layer. */
        void *renderdoc = dlopen(library, RTLD_NOW | RTLD_LOCAL);
        if (renderdoc)
            hold(renderdoc);
        else
            fprintf(stderr, "swapshot: %s\n", dlerror());
        return;
    }
    /* GL is hooked only by a preloaded RenderDoc, so start this program afresh. Being later in the list, RenderDoc is
     * set up before this library is. */
    char *preload, program[PATH_MAX];
    if (realpath("/proc/self/exe", program) && asprintf(&preload, "%s:%s", getenv("LD_PRELOAD"), library) > 0) {
        setenv("LD_PRELOAD", preload, 1);
        unsetenv("SWAPSHOT_RENDERDOC");
        execv(program, arguments);
    }
    perror("swapshot: cannot restart under RenderDoc");
}

static int is_for_graphics(struct dl_phdr_info *library, size_t size, void *unused)
{
    /* Window systems count too, so that most replayers are restarted before they have done anything. */
    static const char *const names[] = {"/libEGL.so",    "/libGL.so",  "/libGLESv2.so", "/libOpenGL.so",
                                        "/libvulkan.so", "/libX11.so", "/libwaffle-1.so"};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++)
        if (strstr(library->dlpi_name, names[i]))
            return 1;
    return 0;
}

static void watch(void)
{
    if (watching && dl_iterate_phdr(is_for_graphics, NULL)) {
        watching = 0;
        bring_in_renderdoc();
    }
}

void *dlopen(const char *file, int mode)
{
    void *(*next)(const char *, int) = dlsym(RTLD_NEXT, "dlopen");
    void *handle = next(file, mode);
    if (handle)
        watch();
    return handle;
}

__attribute__((constructor)) static void start(int argc, char **argv)
{
    arguments = argv;
    if (dlsym(RTLD_DEFAULT, "RENDERDOC_GetAPI")) {
        hold(RTLD_DEFAULT);
        return;
    }
    watching = getenv("SWAPSHOT_RENDERDOC") != NULL;
    watch();
}
