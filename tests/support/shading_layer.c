/* A GL layer to preload. It darkens a colour, by as much as a library that it links tells it to. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>

int shade(void);

/* Like gl4es, it keeps what it has generated in the home folder, and never asks which build made that. */
static int cached_shade(void)
{
    char path[4096];
    int value = shade();
    snprintf(path, sizeof path, "%s/.shading-layer", getenv("HOME"));
    FILE *cache = fopen(path, "r");
    if (cache && fscanf(cache, "%d", &value) == 1)
        fputs("shading layer: read its cache\n", stderr);
    else if ((cache = fopen(path, "w")))
        fprintf(cache, "%d", value);
    if (cache)
        fclose(cache);
    return value;
}

void glUniform3f(int location, float red, float green, float blue)
{
    static int value = -1;
    if (value < 0 && (value = cached_shade()))
        printf("shading layer: fragment shader compile failed: 0:%d(1): error: too dark\n", value);
    void (*real)(int, float, float, float) = dlsym(dlopen("libGLESv2.so.2", RTLD_LAZY), "glUniform3f");
    real(location, red - value / 100.0f, green - value / 100.0f, blue);
}
