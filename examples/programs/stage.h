/* What every scene needs: a context, shaders, render targets and a swap. */
#pragma once

/* The scenes keep to what GLES 3.0 and desktop GL 3.3 share, so one header serves both. */
#include <GLES3/gl3.h>

enum { WIDTH = 320, HEIGHT = 240, FRAMES = 12 };

typedef enum { GLES_WINDOW, GLES_OFFSCREEN, DESKTOP_WINDOW } Stage;

typedef struct {
    GLuint framebuffer, texture;
    int width, height;
} Target;

extern const Target WINDOW;

/* A vertex shader for draw_quad() that covers the target, with `uv` from 0 to 1. */
extern const char *const FULL_SCREEN;

void open_stage(Stage stage);
void swap(void);

/* The sources carry no #version line: the stage adds its own. */
GLuint build_program(const char *vertex, const char *fragment);
GLint uniform(GLuint program, const char *name);

/* Binds a new texture with linear filtering. */
GLuint new_texture(int width, int height, const void *rgba);
Target new_target(int width, int height);
void draw_into(Target target);

/* Attribute 0 runs from (0, 0) to (1, 1). */
void draw_quad(void);
