/* Two frames in which some faults reach the picture and others do not. A marker names the call that follows it. */
#include <GLES3/gl32.h>

#include "stage.h"

static const char *const BOX = R"(
layout(location = 0) in vec2 corner;
uniform vec4 box;
out vec2 uv;
void main() {
    uv = corner;
    gl_Position = vec4((box.xy + corner * box.zw) * 2.0 - 1.0, 0.0, 1.0);
})";

static const char *const PAINT = R"(
in vec2 uv;
uniform sampler2D source;
uniform vec4 ink; /* its alpha is the share of the texture */
out vec4 colour;
void main() { colour = vec4(ink.rgb * (0.6 + 0.4 * uv.x) + ink.a * texture(source, uv).rgb, 1.0); })";

static GLint box, ink;

static void mark(const char *name) { glObjectLabel(GL_TEXTURE, 1, -1, name); }

static void paint(const char *name, float x, float y, float size, float r, float g, float b, GLuint texture) {
    glBindTexture(GL_TEXTURE_2D, texture);
    glUniform4f(box, x, y, size, size);
    glUniform4f(ink, r, g, b, texture != 0);
    mark(name);
    draw_quad();
}

static void clear(const char *name, float grey) {
    glClearColor(grey, grey, grey, 1);
    mark(name);
    glClear(GL_COLOR_BUFFER_BIT);
}

int main(void) {
    open_stage(GLES_WINDOW);
    GLuint program = build_program(BOX, PAINT);
    glUseProgram(program);
    box = uniform(program, "box"), ink = uniform(program, "ink");
    Target unused = new_target(64, 64), badge = new_target(64, 64), stamp = new_target(64, 64);
    Target copy = new_target(64, 64), scene = new_target(WIDTH, HEIGHT);
    draw_into(WINDOW);
    swap();

    for (int count = 1; count <= 3; count++) {
        int frame = count < 3 ? count : 2; /* the scene stands still at the end */
        draw_into(unused);
        clear("", 0);
        paint("unused", 0, 0, 1, 1, 1, 0, 0);

        draw_into(badge);
        clear("", 0.2);
        paint("badge", 0.2, 0.2, 0.6, 0, 1, 1, 0);

        draw_into(stamp);
        clear("", 0.3);
        paint("stamp", 0.1, 0.1, 0.5, frame - 1, 0, 1, 0);
        glBindTexture(GL_TEXTURE_2D, copy.texture);
        mark("copy");
        glCopyTexSubImage2D(GL_TEXTURE_2D, 0, 0, 0, 0, 0, 64, 64);

        draw_into(scene);
        clear("clear", 0.25 * frame);
        paint("hidden", 0.1, 0.1, 0.2, 1, 0, 0, 0);
        paint("seen", 0.6, 0.1, 0.3, 0, 1, 0, 0);
        paint("cover", 0.05, 0.05, 0.3, 0, 0, 1, 0);
        paint("", 0.1, 0.6, 0.3, 0, 0, 0, copy.texture);

        draw_into(WINDOW); /* never cleared */
        paint("", 0, 0, 1, 0, 0, 0, scene.texture);
        glBindFramebuffer(GL_READ_FRAMEBUFFER, badge.framebuffer);
        mark("blit");
        glBlitFramebuffer(0, 0, 64, 64, 200, 150, 264, 214, GL_COLOR_BUFFER_BIT, GL_NEAREST);
        glBindFramebuffer(GL_READ_FRAMEBUFFER, 0); /* until then, a snapshot shows the badge */
        mark("swap");
        swap();
    }
}
