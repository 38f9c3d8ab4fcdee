/* A GL layer to preload, in which one entry point swaps red and blue. */
#define _GNU_SOURCE
#include <dlfcn.h>

void glColor3fv(const float *colour) {
    static void (*real)(float, float, float);
    if (!real) real = dlsym(dlopen("libGL.so.1", RTLD_LAZY), "glColor3f");
    real(colour[2], colour[1], colour[0]);
}
