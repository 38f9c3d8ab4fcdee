"""Run any replayer on this machine."""

import os
import shlex
import shutil
import signal
import socket
import subprocess
import time
from contextlib import closing, suppress
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from swapshot.host.display import display
from swapshot.host.processes import child, wait
from swapshot.records.errors import Failure, Finding, StepError
from swapshot.records.outputs import Capture
from swapshot.replayers.protocol import Outcome, Output, Replayer, Request

_LOG_CHECK_SECONDS = 0.2


class _Attempt(Struct, frozen=True, kw_only=True):
    command: tuple[str, ...]
    output: Output
    renderer: str
    seconds: float
    finding: Finding | None  # None if the replay is complete

    def failure(self) -> Failure:
        assert self.finding
        commands = (shlex.join(self.command),)
        return Failure(cause=self.output.cause, finding=self.finding, renderer=self.renderer, commands=commands)


def run(replayer: Replayer, request: Request) -> Outcome:
    """Replay, and capture if asked to. An incomplete replay raises StepError."""
    request.log.parent.mkdir(parents=True, exist_ok=True)
    with display():
        if request.capture_frame is None:
            return _outcome(_attempt(replayer, request))
        return _run_capturing(replayer, request, request.capture_frame)


def _run_capturing(replayer: Replayer, request: Request, frame: int) -> Outcome:
    from swapshot.renderdoc.injection import Injection, UnavailableError

    plain = replace(request, capture_frame=None, stop_call=None)
    try:
        injection = Injection(request.backend, frame, request.folder)
    except UnavailableError as error:
        return replace(_outcome(_attempt(replayer, plain)), capture=Capture(state="unsupported", note=str(error)))

    with injection.holding() as hold:
        attempt = _attempt(replayer, request, injection.env, hold)
    capture = injection.capture()
    # RenderDoc hides the Vulkan extensions that it does not know, which can change what a driver draws.
    tainted = request.backend.capture_api == "vulkan"
    if not injection.loaded or not (attempt.finding or tainted):
        return replace(_outcome(attempt), capture=capture)

    outcome = _outcome(_attempt(replayer, replace(plain, folder=request.folder / "plain")))
    outcome = replace(outcome, commands=(attempt.command, *outcome.commands), capture=capture)
    if attempt.finding:
        return _lost_under_capture(outcome, attempt)
    if capture.state == "captured":
        for call, picture in attempt.output.pictures.items():
            picture.replace(picture_under_capture(capture, call))
    return outcome


def picture_under_capture(capture: Capture, call: int) -> Path:
    """Where the captured run's own picture is kept, if the outcome's pictures come from another run."""
    return Path(capture.path).with_name(f"under-capture-{call}.png")


def _lost_under_capture(outcome: Outcome, attempt: _Attempt) -> Outcome:
    capture = outcome.capture
    if capture.state == "unsupported":  # there was no capture to lose
        return outcome
    if capture.state == "captured":
        Path(capture.path).unlink()
    note = f"The replay fails under RenderDoc, and only there: {attempt.output.problem}"
    missing = Capture(state="missing", note=note, renderdoc_version=capture.renderdoc_version)
    return replace(outcome, capture=missing, crash_under_capture=replace(attempt.failure(), cause=note))


def _outcome(attempt: _Attempt) -> Outcome:
    if attempt.finding:
        raise StepError(attempt.failure())
    return Outcome(
        output=attempt.output, renderer=attempt.renderer, seconds=attempt.seconds, commands=(attempt.command,)
    )


def _attempt(
    replayer: Replayer, request: Request, added: dict[str, str] | None = None, unrecorded: dict[str, str] | None = None
) -> _Attempt:
    """Start the replayer once. It is judged by a log of its own, which then joins `request.log`.

    Both dictionaries are variables; the `unrecorded` ones mean nothing after this run.
    """
    request.folder.mkdir(parents=True, exist_ok=True)
    own = replace(request, log=request.folder / "attempt.log")
    command = replayer.command(own)
    env = request.backend.env | command.env | (added or {})
    line = ("env", *(f"{key}={value}" for key, value in env.items()), *command.argv) if env else command.argv
    try:
        started = time.monotonic()
        exit_code, problem, finding = _execute(command.argv, os.environ | env | (unrecorded or {}), own)
        seconds = time.monotonic() - started
        output = Output() if finding else replayer.read(own, exit_code)
        # paretrace writes an error into its result file and then aborts: the error says more than the signal.
        if problem and not (output.problem and output.result):
            output = replace(output, problem=problem)
        if output.problem and not finding:
            from swapshot.triage.explain import explain_failure

            finding = explain_failure(own.log, output.problem, layer=request.backend.replayer == "mobilegl")
            finding = _with_entry_call(finding, request.trace)
    finally:
        _append_log(own.log, request.log, line)
    renderer = output.renderer or _probed_renderer(request, command.argv[0], os.environ | env)
    return _Attempt(command=line, output=output, renderer=renderer, seconds=seconds, finding=finding)


def _with_entry_call(finding: Finding, trace: Path) -> Finding:
    """A stripped stack names no function, but apitrace says which call it was playing."""
    from swapshot.traces.index import calls

    if finding.module and not finding.entry_call and (number := finding.facts.get("call")):
        with suppress(StepError), closing(calls(trace, int(number), int(number))) as found:
            return replace(finding, entry_call=next((call.name for call in found), ""))
    return finding


def _execute(argv: tuple[str, ...], env: dict[str, str], request: Request) -> tuple[int | None, str, Finding | None]:
    """The exit code or, if the process did not end by itself, the problem and what is known of its reason."""
    name = Path(argv[0]).name
    with request.log.open("wb") as log:
        if not shutil.which(argv[0], path=env.get("PATH")):
            problem = f"The replayer {argv[0]} was not found, or is not executable."
            remedy = "Install it, or set the backend's `program`; `swapshot doctor` checks both."
            return None, problem, Finding(kind="tool-missing", blame="config", evidence=problem, remedy=remedy)
        deadline = time.monotonic() + request.timeout
        with child(argv, env, stdout=log, stderr=subprocess.STDOUT) as process:
            while True:
                exit_code = wait(process, min(_LOG_CHECK_SECONDS, deadline - time.monotonic()))
                flooded = os.fstat(log.fileno()).st_size > request.limits.log_bytes
                if exit_code is not None or flooded or time.monotonic() >= deadline:
                    break
        if flooded:
            log.truncate(request.limits.log_bytes)
            problem = f"{name} wrote more than limits.log_bytes ({request.limits.log_bytes}) of log."
            remedy = "Silence what floods the log, or raise `limits.log_bytes` in config.yaml."
            return None, problem, Finding(kind="log-too-large", blame="config", evidence=problem, remedy=remedy)
    if exit_code is None:
        return None, f"{name} timed out after {request.timeout:g} s.", None
    if signal_name := _fatal_signal(exit_code):
        return None, f"{name} was killed by {signal_name}.", None
    return exit_code, "", None


def _fatal_signal(exit_code: int) -> str:
    """A wrapping shell reports its child's signal as 128 plus the number."""
    number = -exit_code if exit_code < 0 else exit_code - 128
    if 0 < number < signal.SIGRTMIN - 2:
        return signal.Signals(number).name
    return f"signal {number}" if exit_code < 0 else ""


def _append_log(part: Path, log: Path, command: tuple[str, ...]) -> None:
    with part.open("rb") as source, log.open("ab") as sink:
        sink.write(os.fsencode(f"$ {shlex.join(command)}\n"))
        shutil.copyfileobj(source, sink)
    part.unlink()


def _probed_renderer(request: Request, program: str, env: dict[str, str]) -> str:
    renderers = request.backend.renderers
    if request.backend.probed_on != socket.gethostname():
        from swapshot.host.probe import probe

        renderers = probe(request.backend.env).renderers
    # Debian's eglretrace goes through GLX too, unless it is given another platform.
    on_glx = Path(program).name == "glretrace" or env.get("WAFFLE_PLATFORM", "glx") == "glx"
    if request.facts.api == "gles":
        return renderers.get("egl-gles", "")
    return renderers.get("glx-gl" if on_glx and request.facts.format == "apitrace" else "egl-gl", "")
