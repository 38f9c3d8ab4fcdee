"""Faults of real layers: in a texture's mip levels, and in the brightness of some draws."""

import json
import subprocess

import pytest

from swapshot.traces.index import calls
from tests.support import growing_layer
from tests.support.demo import CHECKOUT, CUBE
from tests.support.shading_layer import preloading
from tests.support.workspace import LLVMPIPE, Workspace

pytestmark = pytest.mark.slow

MIPMAPPED = r"""
#include "stage.h"
int main(void) {
    open_stage(GLES_WINDOW);
    glUseProgram(build_program(
        "layout(location = 0) in vec2 at; out vec2 uv; void main() { uv = at; gl_Position = vec4(at - .5, 0, 1); }",
        "in vec2 uv; out vec4 c; uniform sampler2D t;"
        "void main() { c = 1.0 * vec4(uv.x, textureLod(t, uv, 2.).gb, 1); }"));
    unsigned texels[2][64], texture;
    for (int i = 0; i < 64; i++) texels[0][i] = 0xff00ff00, texels[1][i] = 0xffff0000;
    glGenTextures(1, &texture);
    glBindTexture(GL_TEXTURE_2D, texture);
    for (int i = 0; i < 2; i++) {
        glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA, 8, 8, 0, GL_RGBA, GL_UNSIGNED_BYTE, texels[i]);
        glGenerateMipmap(GL_TEXTURE_2D);
    }
    for (int frame = 0; frame < 2; frame++) draw_into(WINDOW), glClear(GL_COLOR_BUFFER_BIT), draw_quad(), swap();
}
"""


@pytest.fixture(scope="module")
def diagnosed(tmp_path_factory, x_display):
    """Each backend's diagnosis, and the last call of each name."""
    workspace, stage = Workspace(tmp_path_factory.mktemp("layers")), CHECKOUT / "examples/programs"
    sources = workspace.write("mipmapped.c", MIPMAPPED), stage / "stage.c"
    for argv in (
        ["gcc", "-std=gnu11", f"-I{stage}", "-o", "mipmapped", *sources, "-lEGL", "-lGL", "-lX11"],
        ["apitrace", "trace", "--api", "egl", "--output", "mips.trace", "./mipmapped"],
    ):
        subprocess.run(argv, cwd=workspace.root, check=True, capture_output=True)
    last = {call.name: call.number for call in calls(workspace / "mips.trace")}
    target = last["eglSwapBuffers"]
    argv = ["eglretrace", "--headless", "-s", "golden", "-S", str(target), "mips.trace"]
    subprocess.run(argv, cwd=workspace.root, check=True, capture_output=True)
    growing_layer.build(workspace / "layer", {"REPLACED": "c = 1.0", "REPLACEMENT": "c = 0.7"})
    stale = LLVMPIPE | {"args": [f"--ignore-calls={last['glGenerateMipmap']}"]}
    backends = {"llvmpipe": LLVMPIPE, "stale": stale, "dark": preloading("layer/build/liblayer.so")}
    workspace.configure(backends, reference="llvmpipe")
    cells = {"name": "mips", "trace": "mips.trace", "golden": f"golden{target:010}.png"}
    workspace.table(cells | {"backends": "llvmpipe|dark"}, cells | {"backends": "stale", "golden": CUBE.golden})
    workspace.swapshot("diagnose", "--repeat", 0)
    records = (workspace / "results/pairs/mips").glob("*/diagnosis/diagnose.json")
    return {record.parts[-3]: json.loads(record.read_text()) for record in records}, last


def test_the_call_that_made_differing_mip_levels_is_named(diagnosed):
    found, last = diagnosed
    assert found["stale"]["first_bad_call"] == last["glDrawArrays"]
    assert f"3 levels from 1 to 3, made by call {last['glGenerateMipmap']}, glGenerateMipmap" in found["stale"]["text"]
    assert "Bound textures" not in found["dark"]["facts"]


def test_brightness_has_a_first_bad_call(diagnosed):
    found, last = diagnosed
    assert (found["dark"]["text"].partition(":")[0], found["dark"]["first_bad_call"]) == (
        "brightness",
        last["glDrawArrays"],
    )


def test_the_reference_is_judged_by_its_own_row(diagnosed):
    assert diagnosed[0]["stale"]["facts"]["Reference"] == "llvmpipe matches its own golden, under its own row's limits."
