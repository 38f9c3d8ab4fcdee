"""Real replays and captures, made without the pipeline around them. Files go into the working directory."""

import subprocess
import sys
from pathlib import Path

from msgspec import convert, to_builtins
from msgspec.structs import replace

from swapshot.captures.capture import capture as capture_step
from swapshot.captures.pull import pull as pull_step
from swapshot.captures.validate import validate
from swapshot.host.machine import this_machine
from swapshot.images.files import open_rgb
from swapshot.records.files import read_json, sha256_of, write_json
from swapshot.records.outputs import CaptureRecord, MapRecord
from swapshot.records.specs import Backend, CaptureSpec, PullSpec, TraceSource, ValidateSpec
from swapshot.records.step import run_step
from swapshot.replayers.protocol import Request, Shot
from swapshot.traces.index import facts_of, reader_of
from swapshot.traces.mapping import find_target

DRAW_WITH_CTYPES = Path(__file__).with_name("draw_with_ctypes.py")
APIS = ("egl-gles", "egl-gl", "glx-gl")
LLVMPIPE = Backend(
    name="llvmpipe",
    replayer="apitrace",
    env={"GALLIUM_DRIVER": "llvmpipe"},
    renderers={api: f"llvmpipe by {api}" for api in APIS},
    probed_on=this_machine(),
)
ZINK = replace(
    LLVMPIPE,
    name="zink",
    env={"MESA_LOADER_DRIVER_OVERRIDE": "zink", "LIBGL_ALWAYS_SOFTWARE": "1", "WAFFLE_PLATFORM": "x11_egl"},
    capture_api="vulkan",
    renderers={api: f"zink (llvmpipe) by {api}" for api in APIS},
)


def aim(trace, call=None, swap=None):
    reader = reader_of(trace)
    target = find_target(reader, trace.name, call, swap)
    return facts_of(reader, trace, sha256_of(trace), target), target


def request_for(trace, backend=LLVMPIPE, *, call=None, swap=None, capture=False, folder="pair", **changes):
    facts, target = aim(trace, call, swap)
    calls = {target.call, target.swap_call if capture else None} - {None}
    request = Request(
        backend=backend,
        trace=trace,
        facts=facts,
        shots=tuple(Shot(number) for number in sorted(calls)),
        folder=Path(folder, "replay"),
        log=Path(folder, "replay.log"),
        capture_frame=target.swap if capture else None,
        stop_call=target.stop_call if capture else None,
        timeout=240,
    )
    return replace(request, **changes)


def capture(trace, backend=LLVMPIPE, *, call=None, swap=None, folder="pair", **changes):
    """The capture step. Returns the spec of its validation."""
    facts, target = aim(trace, call, swap)
    write_json(Path(folder, "map_swap.json"), MapRecord(trace=facts, target=target))
    spec = CaptureSpec(
        digest="",
        record=f"{folder}/capture.json",
        case=trace.stem,
        source=TraceSource(path=str(trace), sha256=sha256_of(trace)),
        map_record=f"{folder}/map_swap.json",
        picture=f"{folder}/capture/target.png",
        log=f"{folder}/capture.log",
        backend=backend,
        **{"timeout": 240} | changes,
    )
    run_step(spec, capture_step)
    paths = {"record": f"{folder}/step.json", "capture_record": spec.record, "rdc": f"{folder}/capture.rdc"}
    is_named = spec.capture_frame is not None or backend.offset_is_named
    return ValidateSpec(digest="", backend=backend, frame_is_named=is_named, timeout=240, **paths)


def capture_taken_for_the_targets(trace, backend, call, frame, folder="pair"):
    """Of another frame, but held against the picture at the target's swap, as when a swap is not counted."""
    spec = capture(trace, backend, call=call, folder=folder, capture_frame=frame)
    return replace(spec, frame_is_named=False)


def made_for(spec):
    return read_json(spec.capture_record, CaptureRecord)


def amend(spec, **changes):
    write_json(Path(spec.capture_record), replace(made_for(spec), **changes))


def pull(spec, **changes):
    """The step that comes before this validation."""
    return pull_step(replace(convert(to_builtins(spec), PullSpec), **changes))


def verdict_on(spec):
    pull(spec)
    return validate(spec)


def script(name, text):
    path = Path(name).absolute()
    path.write_text(text)
    path.chmod(0o755)
    return str(path)


def same_pixels(first, second):
    return open_rgb(Path(first)).tobytes() == open_rgb(Path(second)).tobytes()


def record_rectangles(width=128, height=96, habit=""):
    trace, program = Path("rectangles.trace"), [sys.executable, DRAW_WITH_CTYPES, str(width), str(height), habit]
    subprocess.run(["apitrace", "trace", "--api=egl", "-o", trace, *program], check=True, capture_output=True)
    return trace
