"""Start any replayer on this machine."""

import os
import shutil
import subprocess
import time
from pathlib import Path

from msgspec.structs import replace

from swapshot.drivers.detours import check_wrapper, driver_not_found, unused_paths
from swapshot.drivers.home import probe_apart
from swapshot.drivers.observation import ForeignHomeError, Observation, observing
from swapshot.host.display import display
from swapshot.host.machine import this_machine
from swapshot.host.probe import IGNORED_PRELOAD
from swapshot.host.processes import Exit, child_with_daemons, fatal_signal, wait_for_exit
from swapshot.records.errors import Finding, Kind
from swapshot.records.files import sha256_of
from swapshot.records.outputs import Capture
from swapshot.replayers.logs import logged, own_log
from swapshot.replayers.protocol import Attempt, Ending, Output, Replayer, Request
from swapshot.replayers.registry import needs_our_display, platform_of, programs_of

_LOG_CHECK_SECONDS = 0.2
_UNSEEN = "The driver was not seen in the replay's own process, so a new build of it may go unnoticed."
_GUESSED = "The replay did not reveal its renderer, so `renderer` comes from a probe in a separate process."


def run_once(replayer: Replayer, request: Request) -> Attempt:
    with display(needs_our_display(request.backend)):
        try:
            return _start(replayer, request)
        except ForeignHomeError:
            shutil.rmtree(request.folder)
            request.folder.mkdir()
            request.log.unlink()  # `require_log` must not be met by what that replay printed
            return _start(replayer, request)


def _start(replayer: Replayer, request: Request) -> Attempt:
    if "HOME" not in request.backend.env:
        for program in filter(None, programs_of(request.backend).values()):
            check_wrapper(Path(program))
    if request.capture_frame is None:
        return _attempt(replayer, request, {}, {})
    return _attempt_under_renderdoc(replayer, request)


def _attempt_under_renderdoc(replayer: Replayer, request: Request) -> Attempt:
    from swapshot.renderdoc.container import head_of, thumbnail_in
    from swapshot.renderdoc.injection import Injection, UnavailableError

    try:
        injection = Injection(request.backend, request.aim(), request.folder)
    except UnavailableError as error:
        return Attempt(capture=Capture(state="unsupported", note=str(error)))
    with injection.holding() as hold:
        attempt = _attempt(replayer, request, injection.env, hold)
    captures, heard = injection.captures(), injection.heard()
    thumbnails = {frame: thumbnail_in(head_of(Path(made.path))) for frame, made in captures.items()}
    obstacle = attempt.output.capture_obstacle
    chosen = None if attempt.output.problem or obstacle else request.choose(thumbnails, attempt.output.pictures)
    for other in captures.keys() - {chosen}:
        Path(captures[other].path).unlink()
    capture = injection.no_capture() if chosen is None else _with_hash(captures[chosen])
    capture = Capture(state="unsupported", note=obstacle) if obstacle else capture
    return replace(attempt, capture=capture, under_renderdoc=injection.loaded, heard=heard)


def _with_hash(capture: Capture) -> Capture:
    return replace(capture, sha256=sha256_of(Path(capture.path)))


def _attempt(replayer: Replayer, request: Request, added: dict[str, str], unrecorded: dict[str, str]) -> Attempt:
    """Both dictionaries are variables; the `unrecorded` ones mean nothing after this run."""
    command = replayer.command(request)
    env = request.backend.env | command.env | added
    line = ("env", *(f"{key}={value}" for key, value in env.items()), *command.argv) if env else command.argv
    with own_log(request, [line]) as own:
        with observing(request.backend) as seen:
            started = time.monotonic()
            (exit_code, cpu_seconds), problem, finding = _execute(
                command.argv, os.environ | seen.env | env | unrecorded | seen.witness, own
            )
            seconds = time.monotonic() - started
        if preload := logged(own.log, IGNORED_PRELOAD):
            raise driver_not_found(f"The preload {preload!r} cannot be loaded.")
        if seen.error:
            raise seen.error
        output = Output() if finding else replayer.read(own, exit_code)
    ending: Ending = "finished" if not problem else "died" if seconds < request.timeout and not finding else "timed-out"
    if ending == "died" and request.capture_frame is not None and not output.problem:
        warning = f"Under RenderDoc, {problem.removesuffix('.')} after the replay was complete. The capture was kept."
        output = replace(output, warnings=(*output.warnings, warning))
    # A replayer may write an error into its result file and then abort: the error says more than the signal.
    elif problem and not (output.problem and output.result):
        output = replace(output, problem=problem, finding=output.finding if ending == "died" else None)
    output = replace(output, warnings=(*output.warnings, *unused_paths(request.backend, seen.sightings)))
    attempt = Attempt(
        output=output,
        ending=ending,
        finding=finding,
        seconds=seconds,
        cpu_seconds=cpu_seconds,
        commands=(line,),
        builds=seen.contents,
    )
    return _with_driver(attempt, seen, request, command.context or f"egl-{request.facts.api}")


def _with_driver(attempt: Attempt, seen: Observation, request: Request, context: str) -> Attempt:
    """`context` is the probe's name for the kind that the replayer makes."""
    told, doubt = attempt.output.renderer, ""
    if seen.renderers:
        *earlier, last = seen.renderers
        others = () if told else tuple({renderer.name for renderer in earlier} - {last.name})
        attempt = replace(attempt, driver=seen.driver, lowest_library=next(reversed(seen.libraries), ""))
        return replace(attempt, renderer=told or last.name, other_renderers=others)
    if attempt.output.problem or (told and seen.sightings):
        return replace(attempt, renderer=told)
    if seen.obstacle:
        told, doubt = told or _probed_renderer(request, context), f"{_UNSEEN} {seen.obstacle}"
    elif seen.sightings:
        told, doubt = _probed_renderer(request, context), _GUESSED
    else:
        doubt = f"{_UNSEEN} The replayer must be linked dynamically, and a wrapper must pass its environment on."
    return replace(attempt, renderer=told).with_warnings(doubt)


def _execute(argv: tuple[str, ...], env: dict[str, str], request: Request) -> tuple[Exit, str, Finding | None]:
    """How it exited or, if the process did not end by itself, the problem and what is known of its reason."""
    name = Path(argv[0]).name
    with request.log.open("wb") as log:
        if not shutil.which(argv[0], path=env.get("PATH")):
            problem = f"The replayer {argv[0]} was not found, or is not executable."
            remedy = "Install it, or set the backend's `program`; `swapshot doctor` checks both."
            return Exit(), problem, Finding(kind=Kind.TOOL_MISSING, blame="config", evidence=problem, remedy=remedy)
        deadline = time.monotonic() + request.timeout
        with child_with_daemons(argv, env, stdout=log, stderr=subprocess.STDOUT) as process:
            while True:
                ended = wait_for_exit(process, min(_LOG_CHECK_SECONDS, deadline - time.monotonic()))
                flooded = os.fstat(log.fileno()).st_size > request.limits.log_bytes
                if ended.code is not None or flooded or time.monotonic() >= deadline:
                    break
        if flooded:
            log.truncate(request.limits.log_bytes)
            problem = f"{name} wrote more than limits.log_bytes ({request.limits.log_bytes}) of log."
            remedy = "Reduce the replayer's output, or raise `limits.log_bytes` in config.yaml."
            return Exit(), problem, Finding(kind="log-too-large", blame="config", evidence=problem, remedy=remedy)
    if ended.code is None:
        return Exit(), f"{name} timed out after {request.timeout:g} s.", None
    if signal_name := fatal_signal(ended.code):
        return Exit(), f"{name} was killed by {signal_name}.", None
    return ended, "", None


def _probed_renderer(request: Request, context: str) -> str:
    if request.backend.probed_on == this_machine():
        return request.backend.renderers.get(context, "")
    return probe_apart(request.backend.env, platform_of(request.backend)).renderers.get(context, "")
