/* A textured, lit cube with five small ones in orbit: one draw each, after its own uniforms. */
#include <math.h>
#include <stdlib.h>

#include "stage.h"

static const char *const BACKDROP = R"(
in vec2 uv;
out vec4 colour;
uniform float angle;
void main() {
    vec2 p = (uv - 0.5) * vec2(4.0 / 3.0, 1.0);
    float ray = smoothstep(-0.15, 0.15, sin(9.0 * atan(p.y, p.x) + 5.0 * angle));
    vec3 glow = mix(vec3(0.13, 0.42, 0.55), vec3(0.03, 0.07, 0.18), smoothstep(0.0, 0.8, length(p)));
    colour = vec4(glow * (0.8 + 0.35 * ray), 1.0);
})";

/* Each instance turns the quad into one of the six faces. */
static const char *const CUBE_VERTEX = R"(
layout(location = 0) in vec2 corner;
out vec2 uv;
out vec3 normal;
uniform float angle;
uniform vec4 place; // centre and half the edge
mat2 turn(float a) { return mat2(cos(a), sin(a), -sin(a), cos(a)); }
vec3 orient(vec3 v) {
    v = gl_InstanceID < 2 ? v : gl_InstanceID < 4 ? v.yzx : v.zxy;
    v.xz *= turn(angle + 2.0 * place.x);
    v.yz *= turn(-0.55 + place.y);
    return v;
}
void main() {
    float side = gl_InstanceID % 2 == 0 ? 1.0 : -1.0;
    vec3 p = place.xyz + place.w * orient(vec3(corner * 2.0 - 1.0, side));
    uv = corner;
    normal = orient(vec3(0.0, 0.0, side));
    gl_Position = vec4(p.xy * vec2(2.25, 3.0), -p.z, 6.0 - p.z);
})";

static const char *const CUBE_FRAGMENT = R"(
in vec2 uv;
in vec3 normal;
out vec4 colour;
uniform sampler2D tile;
uniform vec3 tint;
void main() {
    float light = 0.4 + 0.75 * max(dot(normal, normalize(vec3(-0.4, 0.5, 0.8))), 0.0);
    colour = vec4(mix(tint, vec3(1.0, 0.97, 0.9), texture(tile, uv).r) * light, 1.0);
})";

static const float TINTS[][3] = {
    {0.95, 0.2, 0.35}, {0.2, 0.8, 0.45}, {0.65, 0.35, 1.0}, {1.0, 0.8, 0.1}, {0.15, 0.6, 1.0}};
enum { MOONS = sizeof TINTS / sizeof *TINTS, TILE = 64 };

/* A frame around nested diamonds. */
static void bind_tile(void) {
    static GLubyte texels[TILE][TILE][4];
    for (int y = 0; y < TILE; y++)
        for (int x = 0; x < TILE; x++) {
            int dx = abs(2 * x + 1 - TILE) / 2, dy = abs(2 * y + 1 - TILE) / 2;
            int frame = dx > 28 || dy > 28, diamond = dx + dy < 26 && (dx + dy) / 5 % 2 == 0;
            texels[y][x][0] = frame ? 255 : diamond ? 190 : 0;
        }
    new_texture(TILE, TILE, texels);
}

int main(void) {
    open_stage(GLES_WINDOW);
    GLuint backdrop = build_program(FULL_SCREEN, BACKDROP), cube = build_program(CUBE_VERTEX, CUBE_FRAGMENT);
    GLint rays = uniform(backdrop, "angle");
    GLint spin = uniform(cube, "angle"), place = uniform(cube, "place"), tint = uniform(cube, "tint");
    bind_tile();

    for (int frame = 0; frame < FRAMES; frame++) {
        float angle = 0.29f * frame;
        draw_into(WINDOW);
        glClear(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT);

        glDisable(GL_DEPTH_TEST);
        glUseProgram(backdrop);
        glUniform1f(rays, angle);
        draw_quad();

        glEnable(GL_DEPTH_TEST);
        glUseProgram(cube);
        glUniform1f(spin, angle);
        glUniform4f(place, 0, 0, 0, 0.72);
        glUniform3f(tint, 1.0, 0.42, 0.1);
        glDrawArraysInstanced(GL_TRIANGLE_STRIP, 0, 4, 6);
        for (int moon = 0; moon < MOONS; moon++) {
            float orbit = angle + 2 * M_PI * moon / MOONS;
            glUniform4f(place, 1.9 * cosf(orbit), 1.35 * sinf(orbit), -0.4 * sinf(orbit), 0.26);
            glUniform3fv(tint, 1, TINTS[moon]);
            glDrawArraysInstanced(GL_TRIANGLE_STRIP, 0, 4, 6);
        }
        swap();
    }
}
