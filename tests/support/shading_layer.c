/* A GL layer to preload. It adds red to the clear colour: as much as a library that it links tells it to. */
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

void glClearColor(float red, float green, float blue, float alpha)
{
    static int value = -1;
    if (value < 0 && (value = cached_shade()))
        printf("shading layer: fragment shader compile failed: 0:%d(1): error: too red\n", value);
    void (*real)(float, float, float, float) = dlsym(dlopen("libGLESv2.so.2", RTLD_LAZY), "glClearColor");
    real(red + value / 100.0f, green, blue, alpha);
}
