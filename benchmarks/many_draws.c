/* Usage: many_draws PASSES. Its third frame has 5,000 draws, in a chain of passes that each start from the last one.
   The pictures are noise, which no snapshot can compress. */
#include <stdlib.h>

#include "stage.h"

enum { COLUMNS = 100, ROWS = 50, WIDE = 1920, HIGH = 1080 };

static const char *const TILE = R"(
layout(location = 0) in vec2 corner;
uniform vec4 box;
void main() { gl_Position = vec4((box.xy + corner * box.zw) * 2.0 - 1.0, 0.0, 1.0); })";

static const char *const NOISE = R"(
uniform highp vec4 box;
out vec4 colour;
void main() {
    uint n = uint(gl_FragCoord.x) * 1973u + uint(gl_FragCoord.y) * 9277u + uint(box.z * 1000.0) * 26699u;
    for (int round = 0; round < 3; round++) n = (n ^ n >> 15) * 2246822519u;
    colour = vec4(vec3(uvec3(n >> 8, n >> 16, n >> 24) & 255u) / 255.0, 1.0);
})";

int main(int argc, char **argv) {
    int per_pass = COLUMNS * ROWS / atoi(argv[argc - 1]);
    open_stage(GLES_WINDOW);
    GLuint program = build_program(TILE, NOISE);
    glUseProgram(program);
    GLint box = uniform(program, "box");
    Target targets[] = {new_target(WIDE, HIGH), new_target(WIDE, HIGH)};
    draw_into(WINDOW);
    swap();
    swap();

    draw_into(targets[0]);
    glUniform4f(box, 0, 0, 1, 1);
    draw_quad();
    for (int tile = 0, pass = 0; tile < COLUMNS * ROWS; tile++) {
        if (tile && tile % per_pass == 0) {
            draw_into(targets[++pass % 2]);
            glClear(GL_COLOR_BUFFER_BIT);
            glBindFramebuffer(GL_READ_FRAMEBUFFER, targets[(pass + 1) % 2].framebuffer);
            glBlitFramebuffer(0, 0, WIDE, HIGH, 0, 0, WIDE, HIGH, GL_COLOR_BUFFER_BIT, GL_NEAREST);
            draw_into(targets[pass % 2]);
        }
        glUniform4f(box, (float)(tile % COLUMNS) / COLUMNS, (float)(tile / COLUMNS) / ROWS, 1.0 / COLUMNS, 1.0 / ROWS);
        draw_quad();
    }
    swap();
}
