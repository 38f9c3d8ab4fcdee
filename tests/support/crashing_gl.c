/* Preload this, and the replay segfaults inside glClear, as it would in a broken driver. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <string.h>

static volatile int *volatile nowhere;

#ifdef NAMELESS /* With -O2 this call is a jump, so that glClear leaves no frame. */
__attribute__((noinline)) static void crash(unsigned mask) { *nowhere = (int)mask; }
void glClear(unsigned mask) { crash(mask); }
#else
void glClear(unsigned mask) { *nowhere = (int)mask; }
#endif

/* A replayer that asks for the function by name must get this one too. */
void *eglGetProcAddress(const char *name) {
    void *(*real)(const char *) = dlsym(dlopen("libEGL.so.1", RTLD_LAZY), "eglGetProcAddress");
    return strcmp(name, "glClear") ? real(name) : (void *)glClear;
}
