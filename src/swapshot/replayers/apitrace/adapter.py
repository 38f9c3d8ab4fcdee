"""How apitrace's replayers are started, and what shows that they finished."""

from pathlib import Path

from msgspec.structs import replace

from swapshot.replayers.apitrace.ignored_calls import renumbering
from swapshot.replayers.apitrace.loops import NO_VSYNC, frames_played, loop_options
from swapshot.replayers.apitrace.platforms import is_on_glx, platform, unheeded_variable
from swapshot.replayers.apitrace.shaders import link_warnings
from swapshot.replayers.apitrace.state import read_state as read_state
from swapshot.replayers.apitrace.visual import Visual, choose_visual, shortfall
from swapshot.replayers.logs import logged
from swapshot.replayers.protocol import Command, Output, Request, Traits

TRAITS = Traits(
    title="apitrace",
    format="apitrace",
    programs=("eglretrace", "glretrace"),
    libraries=("libEGL.so", "libGLESv2.so", "libGLESv1_CM.so"),  # the probe opens the numbered ones
    sets_size=False,
    spoils_gles_captures=True,  # RenderDoc then records the parameters of older textures as zeros
    can_loop=True,
    renumbering=renumbering,
    lacks=unheeded_variable,
    platform=platform,
)

_PREFIX = "call-"
# The replayer stops at the last call that it is told to snapshot. No trace has this one.
_NEVER = 2**32 - 2
# A captured replay is stretched to this. RenderDoc tells of windows, and changes to another, only while it runs.
_LEAST_MICROSECONDS = 200_000
_CALLS_PER_ARGUMENT = 1000  # Linux takes 128 KiB in one argument

_FIXED_SIZE = "`width` and `height` have no effect: apitrace replays at the size that was recorded."

_CUT = rb"unexpected end of file while reading trace"
_ENDED = rb"Rendered \d+ frames"


def check_options(options: dict[str, str]) -> list[str]:
    ours = options.keys() & {"snapshot", "snapshot-prefix", "snapshot-format", "snapshot-interval", "dump-state"}
    return [f"{key!r} would change which picture is taken: use the column target_call." for key in sorted(ours)]


def command(request: Request) -> Command:
    visual = _visual(request)
    argv = [visual.program, "--headless"]
    if request.capture_frame is not None:
        argv.append("-b")  # the checks that report shader and GL errors would be recorded among the frame's calls
        microseconds = _LEAST_MICROSECONDS * (10 if request.aim().newest_window else 1)
        argv.append(f"--min-frame-duration={microseconds // (request.capture_frame + 1)}")
    if calls := _snapshot_calls(request):
        argv += ["-s", str(request.folder / _PREFIX)]
        for start in range(0, len(calls), _CALLS_PER_ARGUMENT):
            argv += ["-S", ",".join(map(str, calls[start : start + _CALLS_PER_ARGUMENT]))]
    argv += loop_options(request.loop, request) if request.loop else []
    argv += request.backend.args
    argv += [f"--{key}={value}" if value else f"--{key}" for key, value in (visual.options | request.options).items()]
    return Command(
        (*argv, str(request.trace)),
        NO_VSYNC if request.loop else {},
        context="glx-gl" if is_on_glx(request.backend, visual.program) else "",
    )


def state_command(request: Request, call: int) -> Command:
    *options, trace = command(replace(request, shots=())).argv
    return Command((*options, f"--dump-state={call}", trace))


def read(request: Request, exit_code: int | None) -> Output:
    pictures = {shot.call: path for shot in request.shots if (path := _picture(request, shot.call)).is_file()}
    visual = _visual(request)
    warnings = (*visual.warnings, *shortfall(visual, request.log), *link_warnings(request.log))
    frames, frame_seconds = frames_played(request.log) if request.loop else (0, ())
    return Output(
        frames=frames,
        frame_seconds=frame_seconds,
        problem=_problem(request, exit_code),
        pictures=pictures,
        chosen_options={key: value or "true" for key, value in visual.options.items()},
        warnings=(_FIXED_SIZE, *warnings) if request.width or request.height else warnings,
    )


def _visual(request: Request) -> Visual:
    return choose_visual(request.facts, request.backend, request.options, request.capture_frame is not None)


def _snapshot_calls(request: Request) -> list[int]:
    calls = [shot.call for shot in request.shots]
    if request.capture_frame is not None and (calls or request.stop_call is not None):
        # A swap is snapshotted before it runs, so RenderDoc sees the frame end only if a later call is asked for.
        calls.append(_NEVER if request.stop_call is None else request.stop_call)
    if request.loop and calls:
        calls += [calls[-1] - 1, _NEVER]  # it takes no snapshot of the call that it took the last one of
    return sorted(set(calls))


def _picture(request: Request, call: int) -> Path:
    return request.folder / f"{_PREFIX}{call:010}.png"


def _problem(request: Request, exit_code: int | None) -> str:
    """Exit code 0 proves nothing: the replay must show that it came to its last snapshot or to the trace's end."""
    if exit_code:
        return f"The replayer exited with code {exit_code}."
    if logged(request.log, _CUT):
        return "The trace is cut short: the replayer met the end of the file in the middle of it."
    if request.shots and not _picture(request, last_shot := request.shots[-1].call).is_file():
        return _why_no_picture(request.log, last_shot)
    calls = _snapshot_calls(request)
    if calls and (_picture(request, calls[-1]).is_file() or _snapshot_failed(request.log, calls[-1])):
        return ""
    return "" if logged(request.log, _ENDED) else "The replayer stopped before the end of the trace, with exit code 0."


def _why_no_picture(log: Path, call: int) -> str:
    if _snapshot_failed(log, call):
        return f"No picture at call {call}: no context is current there, or its framebuffer cannot be read."
    if logged(log, _ENDED):
        return f"No picture at call {call}: the trace has no such call, or the replayer was told to ignore it."
    return f"No picture at call {call}: the replayer stopped before it, with exit code 0."


def _snapshot_failed(log: Path, call: int) -> bool:
    return bool(logged(log, rb"(?<!\d)%d: warning: failed to get snapshot" % call))
