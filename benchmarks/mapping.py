"""The whole `map_swap` step, as a process of its own, against `apitrace dump --grep` and against a replay."""

import os
import subprocess
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from time import perf_counter

from swapshot.host.display import display
from swapshot.records.files import read_json, sha256_of
from swapshot.records.outputs import MapRecord
from swapshot.records.specs import MapSpec, TraceSource
from tests.support.scripts import command_for

ROUNDS = 3
FRAMES = 2000
CALLS_PER_FRAME = 1001
# Each frame has 50 draws, with 19 changes of state before each.
PROGRAM = r"""
#include <EGL/egl.h>
#include <GLES2/gl2.h>
int main(void) {
    EGLDisplay display = eglGetDisplay(EGL_DEFAULT_DISPLAY);
    EGLConfig config;
    EGLint count;
    eglInitialize(display, 0, 0);
    eglChooseConfig(display, (EGLint[]){EGL_SURFACE_TYPE, EGL_PBUFFER_BIT, EGL_NONE}, &config, 1, &count);
    EGLint size[] = {EGL_WIDTH, 256, EGL_HEIGHT, 256, EGL_NONE};
    EGLSurface surface = eglCreatePbufferSurface(display, config, size);
    EGLContext context = eglCreateContext(display, config, 0, (EGLint[]){EGL_CONTEXT_CLIENT_VERSION, 2, EGL_NONE});
    if (!eglMakeCurrent(display, surface, surface, context)) return 1;
    for (int frame = 0; frame < FRAMES; frame++) {
        for (int draw = 0; draw < 50; draw++) {
            for (int change = 0; change < 19; change++) glClearColor(change / 19.f, draw / 50.f, 0, 1);
            glClear(GL_COLOR_BUFFER_BIT);
        }
        eglSwapBuffers(display, surface);
    }
}
"""


def measure() -> list[tuple[str, str, str]]:
    with TemporaryDirectory() as name, display():
        trace = _record(Path(name))
        early, last = _spec(trace, FRAMES * CALLS_PER_FRAME // 10), _spec(trace, None)
        commands = {
            "early": _step(early),
            "last": _step(last),
            "grep": ["apitrace", "dump", "--grep=SwapBuffers", str(trace)],
            "replay": ["eglretrace", "-b", str(trace)],
        }
        rounds = [{key: _seconds(argv) for key, argv in commands.items()} for _ in range(ROUNDS)]
        found = [read_json(spec.record, MapRecord).target.swap for spec in (early, last)]
        assert found == [FRAMES // 10 - 1, FRAMES - 1], found
    seconds = {key: median(times[key] for times in rounds) for key in commands}

    def ratio(ours: str, theirs: str) -> str:
        return f"{seconds[ours] / seconds[theirs]:.2f} ({seconds[ours]:.2f} s against {seconds[theirs]:.2f} s)"

    return [
        ("Mapping the call a tenth into 2 million", "at most 0.3 of `apitrace dump --grep`", ratio("early", "grep")),
        ("Mapping the last swap, against `apitrace dump --grep`", "none", ratio("last", "grep")),
        ("Mapping the last swap, against a replay that only clears", "none", ratio("last", "replay")),
    ]


def _record(folder: Path) -> Path:
    program, trace = folder / "frames", folder / "frames.trace"
    compiler = ["gcc", f"-DFRAMES={FRAMES}", "-xc", "-", "-o", str(program), "-lEGL", "-lGLESv2"]
    subprocess.run(compiler, input=PROGRAM.encode(), check=True)
    tracer = ["apitrace", "trace", "--api=egl", f"--output={trace}", str(program)]
    subprocess.run(tracer, env=os.environ | {"EGL_PLATFORM": "surfaceless"}, capture_output=True, check=True)
    return trace


def _spec(trace: Path, call: int | None) -> MapSpec:
    source = TraceSource(path=str(trace), sha256=sha256_of(trace))
    return MapSpec(digest="", record=str(trace.with_name(f"{call}.json")), source=source, target_call=call)


def _step(spec: MapSpec) -> list[str]:
    return list(command_for("map_swap", spec))


def _seconds(argv: list[str]) -> float:
    start = perf_counter()
    subprocess.run(argv, capture_output=True, check=True)
    return perf_counter() - start


if __name__ == "__main__":
    for row in measure():
        print(*row, sep=" | ")
