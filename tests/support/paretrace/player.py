"""What paretrace r5p2 does with its parameters: the checks, the counting of frames, the snapshots and the result."""

import json
import os
import re
import resource
import signal
import struct
import sys
import time
import zlib
from pathlib import Path

from scenes import Scene

SAMPLES = json.loads((Path(__file__).parents[2] / "samples/patrace/expected.json").read_text())
BEFORE_ANY_CALL, NO_END = 2**32 - 1, 2**31 - 1
SAMPLE_COUNTS = (0, 4)  # llvmpipe's
NO_FBO = "Offscreen Framebuffer incomplete: FBO1, 0 x 0, status=8CD6"
NO_MSAA = (
    "The pat file requires MSAA = {}. However, the current GPU doesn't support GL_EXT_multisampled_render_to_texture "
    "extension. So it cannot be retraced under offscreen mode."
)


def log(text):
    print(f"{time.strftime('%H:%M:%S')}.000000: stand_in.cpp,1: {text}", file=sys.stderr, flush=True)


def die(number):
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    signal.signal(number, signal.SIG_DFL)
    os.kill(os.getpid(), number)


def sample_in(path):
    """The sample's facts, and as many of its calls as the file holds: the tracer ended a chunk at each swap."""
    if not path.is_file():
        log(f"Failed to open {path}")
        sys.exit(255)
    data = path.read_bytes()
    length, start, at = struct.unpack_from("<Iqq", data, 12)
    count = json.loads(data[start : start + length])["callCnt"]
    (sample,) = (sample for sample in SAMPLES.values() if sample["header"]["callCnt"] == count)
    chunks = 0
    while at + 4 <= len(data) and (at := at + 4 + struct.unpack_from("<I", data, at)[0]) <= len(data):
        chunks += 1
    cut = len(data) < sample["bytes"]
    return sample, sample["call_names"][: sample["swaps"][chunks - 2]["call"] + 1 if cut else None]


def png(width, height, bottom_up):
    def chunk(kind, body):
        return struct.pack(">I", len(body)) + kind + body + struct.pack(">I", zlib.crc32(kind + body))

    rows = b"".join(b"\0" + bottom_up[4 * width * y : 4 * width * (y + 1)] for y in reversed(range(height)))
    head = struct.pack(">IIBBBBB", width, height, 8, 6, 0, 0, 0)
    return b"\x89PNG\r\n\x1a\n" + chunk(b"IHDR", head) + chunk(b"IDAT", zlib.compress(rows)) + chunk(b"IEND", b"")


class Player:
    def __init__(self, parameters, result):
        self.option, self.result = parameters.get, result
        self.sample, self.calls = sample_in(Path(parameters["file"]))
        self.thread = next(iter(self.sample["header"]["threads"]), {})
        self.first, self.end = map(int, self.option("frames", f"1-{NO_END}").split("-"))
        self.wanted = re.findall(r"(\d+)(?:-(\d+))?(/frame)?", self.option("snapshotCallset", ""))
        self.call, self.frame = BEFORE_ANY_CALL, 0
        self.samples = self.option("msaa", -1)
        if self.samples < 0:
            self.samples = self.thread["EGLConfig"]["msaaSamples"] if self.thread else -1

    def play(self):
        self.check_display()
        overridden = self.option("overrideResolution")
        size = (self.option("overrideWidth"), self.option("overrideHeight")) if overridden else (64, 48)
        presented = not (self.option("noscreen") or self.option("offscreen"))
        scene = Scene(self.sample, size, presented)
        log(f"Renderer: {scene.renderer}")
        frame_ends = {swap["call"] for swap in self.sample["swaps"] if swap["frame"] is not None}
        for call, name in enumerate(self.calls):
            self.call = call
            if self.call in frame_ends:
                self.snapshot(scene, self.frame, name, self.call - 1)
                scene.swap()
                self.frame += 1
                if self.frame == self.end:
                    break
            else:
                scene.play(self.call, name, self.frame)
                if name == "eglMakeCurrent" and self.option("offscreen") and not self.thread.get("winW"):
                    self.abort(NO_MSAA.format(self.samples) if self.samples else NO_FBO)
                self.snapshot(scene, self.call, name, self.call)
        self.finish()

    def check_display(self):
        if not self.thread:
            log("No stored EGL config for this tid: 0")
        if not (self.option("noscreen") or os.environ.get("DISPLAY")):
            self.abort("Unable to open display ")
        samples = 0 if self.option("offscreen") else self.samples
        log(f"EGL Configurations:\nSpecified EGL configuration:\nEGL_SAMPLES:        {samples}")
        if samples not in SAMPLE_COUNTS:
            self.abort("Failed EGL sanity check")

    def snapshot(self, scene, number, name, file_number):
        """`number` is a frame's at the end of a frame, and otherwise a call's."""
        fitting = [(low, high) for low, high, swaps_only in self.wanted if name == "eglSwapBuffers" or not swaps_only]
        if not any(int(low) <= number <= int(high or low) for low, high in fitting):
            return
        path = Path(f"{self.option('snapshotPrefix', '')}{file_number:010}_c0.png")
        if not scene.has_context:
            die(signal.SIGSEGV)
        if picture := scene.picture():
            path.write_bytes(png(*picture))
            log(f"Snapshot (frame {self.frame}, call {file_number}) : {path}")
        else:
            log(f"Failed to write snapshot : {path}")

    def finish(self):
        if self.frame < self.first:
            log("Never rendered anything.")
            self.write(None)
        else:
            log(f"Frame cnt = {self.frame - self.first}, FPS = 60.000000")
            self.write(
                {"result": [{"frames": self.frame - self.first, "start_frame": self.first, "end_frame": self.end}]}
            )

    def abort(self, text):
        description = f"[c{self.call},f{self.frame}] {text}"
        log(description)
        self.write({"error": ["TRACE_ERROR_GENERIC"], "error_description": [description]})
        die(signal.SIGABRT)

    def write(self, result):
        self.result.write_text(json.dumps(result))
        log(f"Results written to {self.result}")
