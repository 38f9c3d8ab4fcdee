"""What holds for every replay, wherever its backend lives: what is checked, and how a failure is explained."""

import re
import shlex
import socket
from contextlib import closing, suppress

from msgspec.structs import replace

from swapshot.records.errors import Failure, Finding, StepError, step_error
from swapshot.records.specs import Backend
from swapshot.replayers.logs import latest_log
from swapshot.replayers.protocol import Attempt, Replayer, Request
from swapshot.replayers.registry import replayer_named


def run(request: Request) -> Attempt:
    """Replay once, and capture if asked to. An incomplete replay raises StepError."""
    backend = request.backend
    replayer = replayer_named(backend.replayer)
    if request.facts.format != replayer.TRAITS.format:
        raise step_error(
            f"The replayer {backend.replayer} cannot replay a trace of {request.facts.format}.",
            kind="wrong-format",
            blame="config",
            remedy="List in the case's `backends` only those that replay its format.",
        )
    if not replayer.TRAITS.tells_renderer and backend.renderers and backend.probed_on == socket.gethostname():
        _require_renderer(backend, list(backend.renderers.values()))  # before a replay is spent on it
    request.folder.mkdir(parents=True, exist_ok=True)
    if backend.phones:
        from swapshot.replayers.device import run_once
    else:
        from swapshot.replayers.local import run_once
    try:
        attempt = run_once(replayer, request)
        if attempt.capture.state == "unsupported":  # however the replay went, there was no capture to lose
            return attempt
        if attempt.output.problem:
            raise StepError(_failure(replayer, request, attempt))
    finally:
        latest_log(request).unlink(missing_ok=True)
    _require_renderer(backend, [attempt.renderer], attempt.device)
    return attempt


def failure_of(attempt: Attempt, cause: str, finding: Finding) -> Failure:
    """A failed step leaves no record to hold its warnings and commands, so the failure does."""
    cause, commands = " ".join((cause, *attempt.output.warnings)), tuple(map(shlex.join, attempt.commands))
    return Failure(cause=cause, finding=finding, device=attempt.device, renderer=attempt.renderer, commands=commands)


def _failure(replayer: Replayer, request: Request, attempt: Attempt) -> Failure:
    problem = attempt.output.problem
    cause = f"The replay fails under RenderDoc: {problem}" if attempt.under_renderdoc else problem
    return failure_of(attempt, cause, attempt.finding or _triage(replayer, request, problem))


def _triage(replayer: Replayer, request: Request, problem: str) -> Finding:
    from swapshot.traces.index import calls
    from swapshot.triage.explain import explain_failure

    package = ""
    if phones := request.backend.phones:
        from swapshot.replayers.app import as_app

        package = as_app(replayer, phones)[1].package
    finding = explain_failure(latest_log(request), problem, package=package, layer=replayer.TRAITS.has_layer)
    # A stripped stack names no function, but the replayer may say which call it was playing.
    if finding.module and not finding.entry_call and (number := finding.facts.get("call")):
        with suppress(StepError), closing(calls(request.trace, int(number), int(number))) as found:
            return replace(finding, entry_call=next((call.name for call in found), ""))
    return finding


def _require_renderer(backend: Backend, candidates: list[str], device: str = "") -> None:
    if not any(re.match(backend.renderer, renderer) for renderer in candidates):
        failure = step_error(
            f"The renderer is {candidates[0] or 'unknown'!r}, but {backend.name} asks for {backend.renderer!r}.",
            kind="wrong-renderer",
            blame="config",
            remedy="Mend the backend's `env` so that it selects that driver; `swapshot doctor` shows what it selects.",
        ).failure
        raise StepError(replace(failure, renderer=candidates[0], device=device))
