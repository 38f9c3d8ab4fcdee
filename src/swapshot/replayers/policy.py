"""What holds for every replay, wherever its backend lives: what is checked, and how a failure is explained."""

import re
import shlex
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress

from msgspec.structs import replace

from swapshot.drivers.files import WATCH
from swapshot.drivers.software import unasked_software
from swapshot.drivers.watch import digest_of_files, own_places, watched_files
from swapshot.escapes import printable
from swapshot.host.machine import this_machine
from swapshot.records.errors import Failure, Finding, Kind, StepError, changed_meanwhile, finding_of, step_error
from swapshot.records.hashes import FileHashes, stamp_of
from swapshot.records.specs import Backend
from swapshot.replayers.logs import latest_log
from swapshot.replayers.protocol import Attempt, Replayer, Request
from swapshot.replayers.registry import programs_of, replayer_named
from swapshot.triage.gl_errors import gl_errors
from swapshot.triage.own_build import OwnBuild


class ReplayError(StepError):
    """The replayer was started, and did not complete its replay."""

    def __init__(self, failure: Failure, attempt: Attempt) -> None:
        super().__init__(failure)
        self.attempt = attempt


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
    request.folder.mkdir(parents=True, exist_ok=True)
    if backend.phones:
        from swapshot.replayers.device import run_once
    else:
        from swapshot.replayers.local import run_once
    try:
        with _build_held(backend):
            attempt = run_once(replayer, request)
        attempt = replace(attempt, builds=attempt.builds | ({WATCH: backend.watched} if backend.watched else {}))
        if attempt.capture.state == "unsupported":  # however the replay went, there was no capture to lose
            return attempt
        if attempt.renderer or not attempt.output.problem:  # another driver's crash says nothing about this one
            _require_renderer(backend, attempt)
        if attempt.output.problem:
            raise ReplayError(_failure(replayer, request, attempt), attempt)
        errors = gl_errors(latest_log(request))
    finally:
        latest_log(request).unlink(missing_ok=True)
    return replace(attempt, gl_errors=errors).with_warnings(unasked_software(backend, attempt.renderer))


@contextmanager
def _build_held(backend: Backend) -> Iterator[None]:
    """The replayer and the watched files must be the planned ones throughout. A cluster's node may have others."""
    is_here = backend.watched and backend.probed_on == this_machine()
    files = watched_files(backend.watch, programs_of(backend).values()) if is_here else {}
    stamps = {file: stamp_of(file) for file in files}
    if is_here and digest_of_files(files, FileHashes()) != backend.watched:
        raise changed_meanwhile(f"The replayer of {backend.name} or a file that it watches")
    yield
    if changed := [file for file, stamp in stamps.items() if stamp_of(file) != stamp]:
        raise changed_meanwhile(printable(str(changed[0])))


def failure_of(attempt: Attempt, cause: str, finding: Finding) -> Failure:
    """A failed step leaves no record to hold its warnings, commands and builds, so the failure does."""
    return Failure(
        cause=" ".join((cause, *attempt.output.warnings)),
        finding=finding,
        device=attempt.device,
        renderer=attempt.renderer,
        commands=tuple(map(shlex.join, attempt.commands)),
        builds=attempt.builds,
    )


def _failure(replayer: Replayer, request: Request, attempt: Attempt) -> Failure:
    problem = attempt.output.problem
    cause = f"The replay under RenderDoc failed: {problem}" if attempt.under_renderdoc else problem
    finding = attempt.finding or attempt.output.finding or _triage(replayer, request, attempt)
    if site := finding.facts.get("crashed in"):
        cause += f" It crashed in the build under test, at {site}."
    return failure_of(attempt, cause, finding)


def _triage(replayer: Replayer, request: Request, attempt: Attempt) -> Finding:
    from swapshot.traces.index import calls
    from swapshot.triage.explain import explain_failure

    package, problem, layer = "", attempt.output.problem, replayer.TRAITS.has_layer
    if phones := request.backend.phones:
        from swapshot.replayers.app import as_app

        package = as_app(replayer, phones)[1].package
    own = None if phones else _own_build(request.backend, attempt)
    finding = explain_failure(latest_log(request), problem, package=package, layer=layer, own=own)
    # A stripped stack names no function, but the replayer may say which call it was playing.
    if finding.module and not finding.entry_call and (number := finding.facts.get("call")):
        with suppress(StepError), closing(calls(request.trace, int(number), int(number))) as found:
            return replace(finding, entry_call=next((call.name for call in found), ""))
    return finding


def _own_build(backend: Backend, attempt: Attempt) -> OwnBuild:
    """It is a layer unless the library at the bottom of the replay's driver is one of its own."""
    own = OwnBuild(tuple(own_places(backend.env, backend.watch)))
    return own._replace(role="driver") if own.holds(attempt.lowest_library) else own


def _require_renderer(backend: Backend, attempt: Attempt) -> None:
    for renderer in (attempt.renderer, *attempt.other_renderers):
        if not re.match(backend.renderer, renderer):
            cause = f"The renderer is {renderer or 'unknown'!r}, but {backend.name} asks for {backend.renderer!r}."
            remedy = "Correct the backend's `env` so that the replayer gets that driver, or correct its `renderer`."
            finding = finding_of(cause, kind=Kind.WRONG_RENDERER, blame="config", remedy=remedy)
            raise StepError(failure_of(attempt, cause, finding))
