/* Preloaded into a stand-in app's replayer when RenderDoc is in it. Standard input is a socket to the app. */
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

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
