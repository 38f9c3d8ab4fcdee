/* A city at sunset, seen from a passing ship. Every star and building is a draw of its own. */
#include "stage.h"

/* In the order of the fragment shader's branches. */
typedef enum { SKY, DISC, BUILDING, TOWER, RIVER, BOAT } Shape;

static const char *const VERTEX = R"(
layout(location = 0) in vec2 corner;
out vec2 uv;
uniform vec4 box; // left, bottom, width and height in pixels
void main() {
    uv = corner;
    gl_Position = vec4((box.xy + corner * box.zw) / vec2(160.0, 120.0) - 1.0, 0.0, 1.0);
})";

static const char *const FRAGMENT = R"(
in vec2 uv;
out vec4 colour;
uniform vec4 box;
uniform int shape;
uniform vec3 tint;
uniform float time;
// How much of a pixel a shape covers, from the distance to its outline.
float inside(float outline) { return clamp(0.5 - outline, 0.0, 1.0); }

vec4 sky(vec2 p) {
    vec3 low = mix(tint, vec3(0.75, 0.27, 0.45), smoothstep(0.2, 0.6, uv.y));
    return vec4(mix(low, vec3(0.1, 0.09, 0.32), smoothstep(0.45, 1.0, uv.y)), 1.0);
}
vec4 disc(vec2 p) { return vec4(tint, inside(length(p - vec2(0.0, 0.5 * box.w)) - 0.5 * box.w + 0.5)); }
vec4 building(vec2 p) {
    ivec2 pixel = ivec2(uv * box.zw), room = pixel / ivec2(5, 7);
    bool pane = pixel.x % 5 > 2 && pixel.y % 7 > 3 && p.y < box.w - 4.0;
    bool lit = (room.x * 7 + room.y * room.y * 3 + room.x * room.y + int(box.w)) % 5 < 2;
    return vec4(pane && lit ? mix(vec3(1.0, 0.85, 0.45), tint, 1.6 * tint.r) : tint, 1.0);
}
vec4 tower(vec2 p) {
    float shaft = abs(p.x) - (0.6 + 19.0 * pow(1.0 - uv.y, 1.8));
    float pod = length(p - vec2(0.0, 0.68 * box.w)) - 15.0;
    vec3 paint = mix(tint, vec3(0.95, 0.97, 1.0), smoothstep(-0.3, 0.3, sin(0.45 * p.y)));
    return vec4(paint * clamp(0.8 + 0.025 * p.x, 0.4, 1.0), inside(min(shaft, pod)));
}
vec4 river(vec2 p) {
    float ripple = 0.5 + 0.5 * sin(1.3 * p.y + 2.0 * sin(0.06 * p.x + 0.4 * p.y + 2.0 * time));
    float glitter = exp(-abs(p.x - 75.0) / (60.0 - 30.0 * uv.y));
    return vec4(tint * (0.6 + 0.5 * uv.y) + vec3(1.0, 0.6, 0.25) * ripple * (0.08 + glitter), 1.0);
}
vec4 boat(vec2 p) {
    float hull = max(p.y - 8.0, abs(p.x) - 17.0 - p.y);
    float sails = max(max(10.0 - p.y, 1.0 - abs(p.x)), abs(p.x) - (box.w - p.y) * (p.x < 0.0 ? 0.5 : 0.35));
    return vec4(p.y < 9.0 ? tint : vec3(1.0, 0.96, 0.88), inside(min(hull, sails)));
}
void main() {
    vec2 p = (uv - vec2(0.5, 0.0)) * box.zw;
    colour = shape == 0 ? sky(p) : shape == 1 ? disc(p) : shape == 2 ? building(p)
           : shape == 3 ? tower(p) : shape == 4 ? river(p) : boat(p);
})";

enum { SHORE = 52, STARS = 16, BLOCKS = 13, BLOCK_PITCH = 28 };

static GLint box, shape, tint;

static void draw(Shape kind, int left, int bottom, int width, int height, float red, float green, float blue) {
    glUniform1i(shape, kind);
    glUniform4f(box, left, bottom, width, height);
    glUniform3f(tint, red, green, blue);
    draw_quad();
}

/* Fixed numbers below `limit` that look random. */
static int scatter(int index, int limit) { return (index * index * 7919 + index * 104729) % 1009 % limit; }

/* A row of buildings that wraps around as it scrolls. Haze lightens it. */
static void draw_row(int scroll, int height, float haze) {
    for (int i = 0; i < BLOCKS; i++) {
        int left = (i * BLOCK_PITCH + scroll) % (BLOCKS * BLOCK_PITCH) - BLOCK_PITCH;
        draw(BUILDING, left, SHORE, 18 + 5 * scatter(i + height, 3), height / 2 + scatter(i + height, height),
             0.08 + 0.4 * haze, 0.07 + 0.15 * haze, 0.18 + 0.25 * haze);
    }
}

int main(void) {
    open_stage(GLES_WINDOW);
    GLuint program = build_program(VERTEX, FRAGMENT);
    GLint time = uniform(program, "time");
    box = uniform(program, "box");
    shape = uniform(program, "shape");
    tint = uniform(program, "tint");
    glUseProgram(program);
    glEnable(GL_BLEND);
    glBlendFuncSeparate(GL_SRC_ALPHA, GL_ONE_MINUS_SRC_ALPHA, GL_ZERO, GL_ONE);
    glClearColor(0, 0, 0, 1);

    for (int frame = 0; frame < FRAMES; frame++) {
        draw_into(WINDOW);
        glClear(GL_COLOR_BUFFER_BIT);
        glUniform1f(time, frame);
        draw(SKY, 0, 0, WIDTH, HEIGHT, 1.0, 0.85 - 0.025 * frame, 0.35);
        for (int i = 1; i <= STARS; i++)
            draw(DISC, scatter(i, WIDTH), 185 + scatter(i + STARS, 50), 3, 3, 1, 1, 1);
        draw(DISC, 203, 155 - 6 * frame, 64, 64, 1.0, 0.92, 0.6);
        draw_row(5 * frame, 58, 1);
        draw_row(11 * frame, 43, 0);
        /* examples/record counts these three back from the swap. */
        draw(TOWER, 10 + 9 * frame, SHORE, 44, 176, 0.1, 0.75, 0.85);
        draw(RIVER, 0, 0, WIDTH, SHORE, 0.16, 0.14, 0.4);
        draw(BOAT, 260 - 15 * frame, 14, 56, 58, 0.85, 0.2, 0.2);
        swap();
    }
}
