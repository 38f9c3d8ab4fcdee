"""Real replays and captures, made without the pipeline around them. Files go into the working directory."""

import socket
from pathlib import Path

from msgspec.structs import replace

from swapshot.captures.pull import pull
from swapshot.captures.validate import validate
from swapshot.images.files import open_rgb
from swapshot.records.files import read_json, write_json
from swapshot.records.outputs import ReplayRecord
from swapshot.records.specs import Backend, CaptureSpec
from swapshot.replayers import apitrace, local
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
    probed_on=socket.gethostname(),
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
    return facts_of(reader, trace, "0" * 64), target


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
    """Replay with a capture, and return the spec of the two steps that follow."""
    request = request_for(trace, backend, call=call, swap=swap, capture=True, folder=folder, **changes)
    target = aim(trace, call, swap)[1]
    outcome = local.run(apitrace, request)
    record = ReplayRecord(
        trace=request.facts,
        target=target,
        actual=str(outcome.output.pictures[target.call]),
        swap_picture=str(outcome.output.pictures[target.swap_call]),
        capture_frame=request.capture_frame,
        capture=outcome.capture,
        crash_under_capture=outcome.crash_under_capture,
        renderer=outcome.renderer,
        commands=outcome.commands,
    )
    write_json(Path(folder, "replay.json"), record)
    return CaptureSpec(
        digest="",
        record=f"{folder}/step.json",
        case=trace.stem,
        replay_record=f"{folder}/replay.json",
        rdc=f"{folder}/capture.rdc",
        backend=backend,
        timeout=240,
    )


def replay_of(spec):
    return read_json(spec.replay_record, ReplayRecord)


def amend(spec, **changes):
    write_json(Path(spec.replay_record), replace(replay_of(spec), **changes))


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
