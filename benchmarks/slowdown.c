/* A GL layer to preload. At each glViewport it burns a tenth of the CPU time that the process has used since the last. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <time.h>

static double cpu_seconds(clockid_t clock) {
    struct timespec now;
    clock_gettime(clock, &now);
    return now.tv_sec + now.tv_nsec / 1e9;
}

void glViewport(int x, int y, int width, int height) {
    static void (*real)(int, int, int, int);
    static double last;
    if (!real) real = dlsym(dlopen("libGLESv2.so.2", RTLD_LAZY), "glViewport");
    double used = cpu_seconds(CLOCK_PROCESS_CPUTIME_ID), start = cpu_seconds(CLOCK_THREAD_CPUTIME_ID);
    while (last && cpu_seconds(CLOCK_THREAD_CPUTIME_ID) - start < (used - last) / 10) {}
    last = used + cpu_seconds(CLOCK_THREAD_CPUTIME_ID) - start;
    real(x, y, width, height);
}
