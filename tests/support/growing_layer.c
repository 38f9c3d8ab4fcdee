/* A GL layer to preload. The commits of its history set the macros in settings.h. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "settings.h"

#define REAL(name) ((__typeof__(&name))dlsym(dlopen("libGLESv2.so.2", RTLD_LAZY), #name))

/* It rewrites shaders, as a translation layer does. */
void glShaderSource(unsigned shader, int count, const char *const *strings, const int *lengths) {
    char *copies[count];
    for (int i = 0; i < count; i++) {
        copies[i] = lengths && lengths[i] >= 0 ? strndup(strings[i], lengths[i]) : strdup(strings[i]);
        char *found = *REPLACED ? strstr(copies[i], REPLACED) : NULL;
        if (found) memcpy(found, REPLACEMENT, strlen(REPLACEMENT));
    }
    REAL(glShaderSource)(shader, count, (const char *const *)copies, NULL);
    for (int i = 0; i < count; i++) free(copies[i]);
}

static volatile int *volatile nowhere;

__attribute__((noinline)) static void count_draw(void) {
    static int draws;
    if (CRASHING_DRAW && ++draws == CRASHING_DRAW) *nowhere = draws; /* the crash */
}

void glDrawArrays(unsigned mode, int first, int count) {
    static __typeof__(&glDrawArrays) real;
    if (!real) real = REAL(glDrawArrays);
    count_draw();
    for (volatile int turn = 0; turn < WASTED_TURNS; turn++) {}
    if (IDLE_MICROSECONDS) usleep(IDLE_MICROSECONDS);
    real(mode, first, count);
}
