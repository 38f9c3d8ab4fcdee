"""MobileGL's trace replayer: its Android app, and `mobilegl_trace_replay` on this machine.

It is never given a golden. Pictures are scored on the host, so that a new golden or threshold needs no replay.
"""

import os
import re
import shutil
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from swapshot.android.activity import Extra, Long
from swapshot.records.errors import Finding, Kind, step_error
from swapshot.records.files import read_json_if_whole
from swapshot.records.specs import Backend
from swapshot.replayers.app import Launch, Places
from swapshot.replayers.mobilegl.library import HOW_TO_FIND, LIBRARY, PROGRAM, lacking_library, search_path_for_library
from swapshot.replayers.mobilegl.options import OPTIONS, check_angle
from swapshot.replayers.protocol import Command, Mode, Output, Request, Traits
from swapshot.triage.results import read_result


def _capture_obstacle(request: Request) -> str:
    on_a_pbuffer = request.backend.capture_api == "gl" and OPTIONS.typed(request.options).get("use_pbuffer")
    return "RenderDoc captures no GL frame of a pbuffer. Take use_pbuffer out of `options`." if on_a_pbuffer else ""


def _dump_points(backend: Backend, options: dict[str, str]) -> list[int]:
    on_a_phone = re.findall(r"(?:^|;)\s*(\d+)", options.get("texture_2d_dumps", ""))
    return list(map(int, on_a_phone + re.findall(r"--dump-\S+[ =](\d+)", " ".join(backend.args))))


TRAITS = Traits(
    title="MobileGL",
    format="apitrace",
    programs=(PROGRAM,),
    libraries=(LIBRARY,),
    modes={"DirectGLES": Mode(), "DirectVulkan": Mode("vulkan", frame_offset=-1)},
    many_shots=False,
    has_layer=True,
    stops_short=True,
    users_shots=_dump_points,
    capture_obstacle=_capture_obstacle,
    lacks=lacking_library,
    check_on_phone=check_angle,
    single_capture={"width": 854, "height": 480, "options": {"coherent_as_flush": "true"}},  # as its own script's
)
check_options = OPTIONS.check

PACKAGE = "top.mobilegl.plugin.trace"
ACTIVITY = "top.mobilegl.plugin.trace.TraceReplayActivity"
ACTION = "top.mobilegl.plugin.TRACE_REPLAY"
APP_OPS: tuple[str, ...] = ()
TRACE_SUFFIX = ".trace"
RESULT = "result.json"

_PICTURE = "actual.png"
_DUMPS = "dumps"  # a dump point is the only way to have a further picture taken; the dump itself is not wanted
_REPLAYER_LOG = "retrace.log"
_LIBRARY_LOGS = "mobilegl*.log"
_COMPLETE = (0, 6)  # 6 is a failed comparison, which takes a finished replay
_NO_LIBRARY = 3
_FAILURES = {1: "refused its arguments", 2: "could not read or write a file", 3: "could not load libMobileGL.so"}
_SURFACE_LOST = ("EGL surface creation failed: 0x300b", "Vulkan error -1000000001", "VK_ERROR_SURFACE_LOST_KHR")
_NOT_COMPARED = {"compared": False, "passed": None, "ssim": None, "mismatchPixels": None}

_DESKTOP_VARIABLES = {"use_angle": "MOBILEGL_ESPRYT_USE_ANGLE", "itrp_fix": "MOBILEGL_ITRP_FIX"}
_DESKTOP_OPTIONS = {"coherent_as_flush", "use_pbuffer", "mobilegl_env", *_DESKTOP_VARIABLES}


def command(request: Request) -> Command:
    options = OPTIONS.typed(request.options)
    argv = [request.backend.program or PROGRAM, "--trace", str(request.trace)]
    argv += ["--output", str(request.folder), "--backend", request.backend.mode, "--target-call", str(_target(request))]
    for key, pixels in (_size(request) | _recorded_size(request)).items():
        argv += [f"--{key}", str(pixels)]
    if options.get("coherent_as_flush"):
        argv.append("--coherent-as-flush")
    if "use_pbuffer" in options or request.capture_frame is not None:
        argv.append("--pbuffer-surface" if options.get("use_pbuffer") else "--window-surface")
    for shot in request.shots[1:]:
        (request.folder / _DUMPS).mkdir(exist_ok=True)
        argv += ["--dump-fbo-attachments", f"{shot.call}:{os.path.relpath(request.folder / _DUMPS)}"]
    env = {variable: "1" for key, variable in _DESKTOP_VARIABLES.items() if options.get(key)}
    for item in filter(None, request.options.get("mobilegl_env", "").split(";")):
        key, _, value = item.partition("=")
        env[key] = value
    return Command((*argv, *request.backend.args), search_path_for_library(request.backend) | env)


def launch(request: Request, places: Places) -> Launch:
    backend = request.backend
    if backend.args or any(";" in value for value in backend.env.values()):
        cause = f"MobileGL's app takes no `args`, and no `env` value with a semicolon, but {backend.name} has some."
        raise step_error(
            cause,
            kind="bad-option",
            blame="config",
            remedy="Remove them from the backend, and use the case's `options` instead.",
        )
    extras: dict[str, Extra] = {
        "trace_path": places.trace,
        "output_dir": places.output,
        "backend": backend.mode,
        "target_call": Long(_target(request)),
        **_size(request),
        **OPTIONS.typed(request.options),
    }
    if not (backend.mode == "DirectGLES" and extras.get("use_angle")):
        extras.pop("avoid_angle_llvmpipe_explicit_lod_bias", None)  # as MobileGL's own runner does
    if request.shots[1:]:
        theirs = filter(None, request.options.get("texture_2d_dumps", "").split(";"))
        ours = (f"{shot.call},1,0,{places.inputs}" for shot in request.shots[1:])
        extras["texture_2d_dumps"] = ";".join([*theirs, *ours])
    variables = [f"{key}={value}" for key, value in backend.env.items()] + [request.options.get("mobilegl_env", "")]
    if any(variables):
        extras["mobilegl_env"] = ";".join(filter(None, variables))
    return Launch(extras=extras)


def read(request: Request, exit_code: int | None) -> Output:
    with request.log.open("ab") as log:
        for own in [*sorted(request.folder.glob(_LIBRARY_LOGS)), *request.folder.glob(_REPLAYER_LOG)]:
            with own.open("rb") as stream:
                shutil.copyfileobj(stream, log)
            log.write(b"\n")
    result = read_json_if_whole(request.folder / RESULT, dict[str, Any])
    shutil.rmtree(request.folder / _DUMPS, ignore_errors=True)
    pictures = {shot.call: request.folder / f"actual.{shot.call:010}.png" for shot in request.shots}
    pictures[_target(request)] = request.folder / _PICTURE
    return Output(
        problem=_problem(request, result, exit_code),
        finding=_finding(request) if result and result.get("statusCode") not in _COMPLETE else None,
        pictures={call: picture for call, picture in pictures.items() if picture.is_file()},
        # With no golden it reports a pass and a perfect score.
        result=result and result | _NOT_COMPARED,
        renderer=_line_with(request.folder / _REPLAYER_LOG, "MOBILEGL_TRACE_GL_RENDERER: ").partition(": ")[2],
        chosen_options={key: str(pixels) for key, pixels in _recorded_size(request).items()},
        warnings=tuple(_idle_options(request)),
    )


def device_fault(request: Request) -> str:
    """A surface that was lost before the library had started. Later than that, it is a defect of the library."""
    if any(_line_with(log, "OpenGL ES capabilities:") for log in request.folder.glob(_LIBRARY_LOGS)):
        return ""
    return _line_with(request.folder / _REPLAYER_LOG, *_SURFACE_LOST)


def _idle_options(request: Request) -> Iterator[str]:
    options = OPTIONS.typed(request.options)
    if not request.backend.phones:
        for key in sorted(options.keys() - _DESKTOP_OPTIONS):
            yield f"The option {key} has no effect on the desktop replayer."
    elif request.backend.mode == "DirectGLES" and options.get("angle_variant") and not options.get("use_angle"):
        yield "The option angle_variant has no effect without use_angle, so the phone's own driver drew the picture."


def _target(request: Request) -> int:
    if not request.shots:
        cause = "MobileGL's replayer needs a target, and this trace has no swap."
        raise step_error(cause, kind=Kind.NO_PICTURE, blame="config", remedy="Give the case a `target_call`.")
    return request.shots[0].call


def _size(request: Request) -> dict[str, int]:
    return {key: pixels for key, pixels in (("width", request.width), ("height", request.height)) if pixels}


def _recorded_size(request: Request) -> dict[str, int]:
    """For the sides that the user leaves open. The desktop replayer would make them 32 pixels."""
    size = request.facts.window and request.facts.window.size
    if request.backend.phones or not size:
        return {}
    sides = dict(zip(("width", "height"), size, strict=True))
    return {key: sides[key] for key in sides if key not in _size(request) and f"--{key}" not in request.backend.args}


def _problem(request: Request, result: dict[str, Any] | None, exit_code: int | None) -> str:
    if result is None:
        if (request.folder / RESULT).exists():
            return "MobileGL left a half-written result.json."
        return "MobileGL wrote no result.json" + (f", and exited with code {exit_code}." if exit_code else ".")
    status = result.get("statusCode")
    if status not in _COMPLETE:
        what = _FAILURES.get(status, "failed to replay") if isinstance(status, int) else "failed to replay"
        hint = f" {HOW_TO_FIND}" if status == _NO_LIBRARY and not request.backend.phones else ""
        return f"MobileGL {what} (status {status}): {result.get('message', 'no message')}{hint}"
    asked = {"targetCall": _target(request), "backend": request.backend.mode}
    if other := [f"{key} {result[key]}" for key, value in asked.items() if result.get(key, value) != value]:
        return f"MobileGL's result.json is of another replay: it has {' and '.join(other)}."
    if exit_code not in (None, status):
        return f"MobileGL exited with code {exit_code} after reporting status {status}."
    if not (request.folder / _PICTURE).is_file():
        return f"MobileGL reported status {status}, but wrote no picture."
    return ""


def _finding(request: Request) -> Finding | None:
    """Most status codes name a cause. For a replay that merely failed, the log knows more."""
    told = read_result((request.folder / RESULT).read_bytes())
    return told if told and told.kind not in (Kind.UNKNOWN, Kind.HEALTHY) else None


def _line_with(log: Path, *signs: str) -> str:
    if not log.is_file():
        return ""
    with log.open(encoding="utf-8", errors="replace") as lines:
        return next((line.strip() for line in lines if any(sign in line for sign in signs)), "")
