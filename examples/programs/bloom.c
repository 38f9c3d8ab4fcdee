/* A sun circles a planet, in four passes a frame. The planet's map is rendered once, in frame 1. */
#include "stage.h"

static const char *const MAP = R"(
in vec2 uv;
out vec4 colour;
void main() {
    float longitude = 6.2831853 * uv.x, latitude = 3.1415927 * (uv.y - 0.5);
    vec3 p = 2.6 * vec3(cos(latitude) * vec2(cos(longitude), sin(longitude)), sin(latitude));
    float height = 0.0;
    for (float scale = 1.0; scale < 20.0; scale *= 2.0) {
        height += dot(sin(p * scale), cos(p.yzx * scale * 0.8)) / scale;
        p = p.zxy + 1.7;
    }
    vec3 sea = mix(vec3(0.03, 0.15, 0.45), vec3(0.1, 0.5, 0.7), smoothstep(-0.8, 0.2, height));
    vec3 land = mix(vec3(0.2, 0.55, 0.2), vec3(0.75, 0.6, 0.35), smoothstep(0.3, 1.3, height));
    float ice = smoothstep(1.1, 1.2, abs(latitude) + 0.1 * height);
    colour = vec4(mix(mix(sea, land, smoothstep(0.15, 0.25, height)), vec3(0.9), ice), 1.0);
})";

static const char *const SPACE = R"(
in vec2 uv;
out vec4 colour;
uniform float angle;
void main() {
    vec2 p = (uv - 0.5) * vec2(4.0 / 3.0, 1.0);
    float cloud = sin(5.0 * p.x + 3.0 * angle + 2.0 * sin(4.0 * p.y)) * sin(3.0 * p.y - 2.0 * angle);
    vec3 sky = mix(vec3(0.02, 0.02, 0.08), vec3(0.2, 0.07, 0.3), 0.4 + 0.4 * cloud);
    vec2 grid = (p + 1.0) * 6.0 + vec2(1.7 * angle, 0.0), cell = floor(grid); // one star to a cell
    vec3 star = fract(cell.x * cell.x * vec3(0.137, 0.519, 0.853) + cell.x * cell.y * vec3(0.731, 0.291, 0.377));
    sky += 1.0 - smoothstep(0.005, 0.02 + 0.03 * star.z, distance(fract(grid), 0.1 + 0.8 * star.xy));
    float sun = distance(p, vec2(0.47, 0.38) * vec2(cos(angle), sin(angle)));
    sky += vec3(1.0, 0.5, 0.2) * exp(-9.0 * sun) + 1.0 - smoothstep(0.06, 0.07, sun);
    colour = vec4(sky, 1.0);
})";

static const char *const PLANET = R"(
in vec2 uv;
out vec4 colour;
uniform sampler2D map;
uniform float angle;
void main() {
    vec2 p = (uv - 0.5) * vec2(4.0 / 3.0, 1.0) / 0.34;
    float radius = length(p);
    if (radius >= 1.0) discard;
    vec3 normal = vec3(p, sqrt(1.0 - radius * radius));
    vec2 spot = vec2(fract(atan(normal.x, normal.z) / 6.2831853 + 0.3 * angle), asin(normal.y) / 3.1415927 + 0.5);
    float day = max(dot(normal, normalize(vec3(cos(angle), sin(angle), 0.7))), 0.0);
    vec3 air = vec3(0.4, 0.7, 1.0) * pow(radius, 14.0) * (0.25 + day);
    colour = vec4(texture(map, spot).rgb * (0.2 + day) + air, 1.0 - smoothstep(0.98, 1.0, radius));
})";

static const char *const BLUR = R"(
in vec2 uv;
out vec4 colour;
uniform sampler2D source;
uniform vec2 stride;
uniform float cutoff;
void main() {
    vec3 sum = vec3(0.0);
    for (float i = -7.0; i <= 7.0; i++)
        sum += max(texture(source, uv + i * stride).rgb - cutoff, 0.0) * exp(-i * i / 24.0);
    colour = vec4(sum / (8.4 * (1.0 - cutoff)), 1.0);
})";

static const char *const COPY = R"(
in vec2 uv;
out vec4 colour;
uniform sampler2D source;
void main() { colour = texture(source, uv); })";

static void draw_from(Target source) {
    glBindTexture(GL_TEXTURE_2D, source.texture);
    draw_quad();
}

static void blend_from(Target source, GLenum over, GLenum under) {
    glEnable(GL_BLEND);
    glBlendFuncSeparate(over, under, GL_ZERO, GL_ONE);
    draw_from(source);
    glDisable(GL_BLEND);
}

int main(void) {
    open_stage(DESKTOP_WINDOW);
    GLuint paint_map = build_program(FULL_SCREEN, MAP), space = build_program(FULL_SCREEN, SPACE);
    GLuint planet = build_program(FULL_SCREEN, PLANET);
    GLuint blur = build_program(FULL_SCREEN, BLUR), copy = build_program(FULL_SCREEN, COPY);
    GLint sun = uniform(space, "angle"), daylight = uniform(planet, "angle");
    GLint stride = uniform(blur, "stride"), cutoff = uniform(blur, "cutoff");
    Target map = new_target(512, 256), scene = new_target(WIDTH, HEIGHT);
    Target streaks = new_target(WIDTH / 4, HEIGHT / 4), glow = new_target(WIDTH / 4, HEIGHT / 4);

    for (int frame = 0; frame < FRAMES; frame++) {
        float angle = 0.3f * frame;
        if (frame == 1) {
            draw_into(map);
            glUseProgram(paint_map);
            draw_quad();
        }

        draw_into(scene);
        glUseProgram(space);
        glUniform1f(sun, angle);
        draw_quad();
        glUseProgram(planet);
        glUniform1f(daylight, angle);
        blend_from(map, GL_SRC_ALPHA, GL_ONE_MINUS_SRC_ALPHA);

        draw_into(streaks);
        glUseProgram(blur);
        glUniform1f(cutoff, 0.6);
        glUniform2f(stride, 1.0 / streaks.width, 0);
        draw_from(scene);

        draw_into(glow);
        glUniform1f(cutoff, 0);
        glUniform2f(stride, 0, 1.0 / glow.height);
        draw_from(streaks);

        draw_into(WINDOW);
        glUseProgram(copy);
        draw_from(scene);
        blend_from(glow, GL_ONE, GL_ONE);
        swap();
    }
}
