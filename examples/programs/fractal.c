/* A Julia set, rendered offscreen in bands. Nothing is ever swapped. */
#include "stage.h"

static const char *const JULIA = R"(
out vec4 colour;
vec3 shade(vec2 pixel) {
    vec2 z = (pixel - vec2(160.0, 120.0)) / 104.0;
    for (float i = 0.0; i < 60.0; i++) {
        z = vec2(z.x * z.x - z.y * z.y, 2.0 * z.x * z.y) + vec2(-0.76, 0.2);
        if (dot(z, z) > 256.0) {
            float depth = clamp((i - log2(log2(dot(z, z))) + 2.0) / 50.0, 0.0, 1.0);
            vec3 outer = mix(vec3(0.02, 0.03, 0.12), vec3(0.1, 0.55, 0.75), smoothstep(0.0, 0.3, depth));
            return mix(outer, vec3(1.0, 0.8, 0.35), smoothstep(0.25, 0.7, depth));
        }
    }
    return vec3(0.85, 0.25, 0.2);
}
void main() {
    vec2 p = gl_FragCoord.xy, d = vec2(0.25, -0.25);
    colour = vec4((shade(p + d.xx) + shade(p + d.xy) + shade(p + d.yx) + shade(p + d.yy)) / 4.0, 1.0);
})";

enum { BANDS = 6 };

int main(void) {
    open_stage(GLES_OFFSCREEN);
    glUseProgram(build_program(FULL_SCREEN, JULIA));
    draw_into(new_target(WIDTH, HEIGHT));
    glEnable(GL_SCISSOR_TEST);
    for (int band = 0; band < BANDS; band++) {
        glScissor(0, band * HEIGHT / BANDS, WIDTH, HEIGHT / BANDS);
        draw_quad();
    }
    glFinish();
}
