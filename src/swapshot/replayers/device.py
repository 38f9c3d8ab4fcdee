"""Run a replayer's app on one of a backend's phones."""

import secrets
import shlex
import shutil
import time
from functools import partial

from msgspec.structs import replace

from swapshot.android import activity, app_ops, apps, evidence, facts, layer, readiness, storage
from swapshot.android.adb import Phone
from swapshot.android.builds import builds_of
from swapshot.android.errors import PhoneFaultError, PhoneUnfitError
from swapshot.android.journal import Journal, restore
from swapshot.android.lease import on_a_phone
from swapshot.android.marks import expect_validation
from swapshot.records.errors import Failure, StepError
from swapshot.records.outputs import Capture
from swapshot.replayers.app import App, Places, as_app
from swapshot.replayers.device_capture import Recorder
from swapshot.replayers.protocol import Outcome, Output, Replayer, Request

_TOMBSTONE_SECONDS = 0.5  # another process writes it, and may do so after the death
_MAY_SPARE_THE_PICTURE = ("settings-refused", "capture-attach-failed", "device-refused", "device-full")


class _FailedUnderCaptureError(StepError):
    pass


def run(replayer: Replayer, request: Request) -> Outcome:
    """Replay, and capture if asked to. An incomplete replay raises StepError."""
    request.log.parent.mkdir(parents=True, exist_ok=True)
    try:
        return _run_on_a_phone(replayer, request)
    except PhoneUnfitError as error:
        if request.capture_frame is None or error.failure.finding.kind not in _MAY_SPARE_THE_PICTURE:
            raise
        # No phone could make or keep the capture, but the picture may still be had.
        return _capture_lost(_run_on_a_phone(replayer, _plain(request)), error.failure)


def _run_on_a_phone(replayer: Replayer, request: Request) -> Outcome:
    assert request.backend.phones
    app, settings = as_app(replayer, request.backend.phones)
    warnings: list[str] = []

    def tell(warning: str) -> None:
        warnings.append(warning)
        with request.log.open("a") as log:
            print(f"swapshot: {warning}", file=log)

    outcome = on_a_phone(settings, partial(_work, app, request), tell)
    return replace(outcome, output=replace(outcome.output, warnings=(*warnings, *outcome.output.warnings)))


def _work(app: App, request: Request, journal: Journal) -> Outcome:
    try:
        outcome = _attempt(app, request, journal)
    except _FailedUnderCaptureError as error:
        # Only a replay without RenderDoc tells whose fault it was.
        restore(journal.phone, keep_files=journal.phone.settings.keep_files)
        failure = replace(error.failure, cause=f"The replay fails under RenderDoc, and only there: {error}")
        return _capture_lost(_attempt(app, _plain(request), journal), failure)
    if outcome.capture.state == "captured" and request.backend.capture_api == "vulkan":
        expect_validation(journal.phone.serial)
    return outcome


def _plain(request: Request) -> Request:
    return replace(request, capture_frame=None, stop_call=None)


def _capture_lost(outcome: Outcome, failure: Failure) -> Outcome:
    return replace(outcome, capture=Capture(state="missing", note=failure.cause), crash_under_capture=failure)


def _attempt(app: App, request: Request, journal: Journal) -> Outcome:
    """One replay on one phone. It is judged by a log of its own, which then joins `request.log`."""
    shutil.rmtree(request.folder, ignore_errors=True)
    request.folder.mkdir(parents=True)
    own = replace(request, log=request.folder / "attempt.log")
    own.log.touch()
    earlier = len(journal.phone.history)
    try:
        return _replay(app, own, journal)
    finally:
        with own.log.open("rb") as part, request.log.open("ab") as log:
            log.writelines(f"$ {shlex.join(command)}\n".encode() for command in journal.phone.history[earlier:])
            shutil.copyfileobj(part, log)
        own.log.unlink()


def _replay(app: App, request: Request, journal: Journal) -> Outcome:
    phone, settings = journal.phone, journal.phone.settings
    package = settings.package
    system = readiness.booted_system(phone)
    storage.drop_old_captures(phone)
    apk_sha256 = apps.provide(journal, package)
    data_folder = apps.data_folder(phone, package)
    app_ops.allow(journal, package, app.APP_OPS)
    renderdoc = layer.find(phone, system)
    recorder = Recorder(journal, request, renderdoc)
    places = _stage(app, request, journal, data_folder)
    launch = app.launch(request, places)
    for name, text in launch.files.items():
        activity.write_file(phone, package, f"{places.inputs}/{name}", text)
    readiness.rest(phone)
    readiness.wake(journal)

    phone.must("am", "force-stop", package)  # an old process would hold RenderDoc's first socket
    with recorder.queueing(data_folder):
        journal.will_stop(package)
        since, started = evidence.clock(phone), time.monotonic()
        activity.start(phone, package, settings.activity, settings.action, launch.extras)
        readiness.require_awake(phone)
        recorder.await_connection()
        run = activity.watch(phone, package, f"{places.output}/{app.RESULT}", request.timeout)
        seconds = time.monotonic() - started
        activity.fetch_folder(phone, package, places.output, request.folder, request.limits.log_bytes)
        output = _judge(app, request, phone, run, since)
        if output.problem:
            error = _FailedUnderCaptureError if recorder.wanted else StepError
            raise error(_failure(request, phone, output, system.gpu))
        recorder.collect()

    return Outcome(
        output=output,
        renderer=output.renderer or system.gpu,
        seconds=seconds,
        commands=tuple(phone.history),
        capture=recorder.capture,
        device=phone.serial,
        builds=builds_of(phone, system, apk_sha256, None if request.capture_frame is None else renderdoc),
    )


def _stage(app: App, request: Request, journal: Journal, data_folder: str) -> Places:
    """Folders with a new name, so that no earlier result can be taken for this one."""
    phone, package = journal.phone, journal.phone.settings.package
    trace = storage.cached_trace(journal, request.trace, request.facts.sha256, app.TRACE_SUFFIX)
    folder = f"{data_folder}/swapshot-{secrets.token_hex(6)}"
    places = Places(trace=trace, inputs=f"{folder}/input", output=f"{folder}/output")
    journal.will_remove_from_app(package, folder)
    phone.must("run-as", package, "mkdir", "-p", places.inputs, places.output)
    if phone.settings.copy_trace:
        places = replace(places, trace=f"{places.inputs}/trace{app.TRACE_SUFFIX}")
        phone.must("run-as", package, "cp", trace, places.trace, size=request.facts.size)
    return places


def _judge(app: App, request: Request, phone: Phone, run: activity.Run, since: str) -> Output:
    """Read the app's files and Android's log. A failure that is the phone's own raises PhoneFaultError."""
    package = phone.settings.package
    output = app.read(request, None)
    if run.ending == "died":
        time.sleep(_TOMBSTONE_SECONDS)
    lines = evidence.logcat(phone, since, package, run.pids)
    if run.ending == "died":
        record = evidence.exit_record(phone, package, {*run.pids, *evidence.writers_for(lines, package)})
        output = replace(output, problem=f"The app {evidence.how_it_died(lines, record, package)}.")
        lines.append(record)
    elif run.ending == "timed-out":
        hint = " The phone's screen is off or locked." if facts.asleep(phone) or facts.locked_screen(phone) else ""
        output = replace(output, problem=f"The app timed out after {request.timeout:g} s.{hint}")
    with request.log.open("a") as log:
        log.writelines(f"{line}\n" for line in lines)

    if output.problem and (line := evidence.system_crash(lines)):
        cause = f"Android's system server crashed on phone {phone.serial} during the replay."
        raise PhoneFaultError(phone.serial, cause, kind="system-server-crash", remedy="Restart it.", evidence=line)
    if output.problem and (line := app.device_fault(request)):
        cause = f"The app lost its surface on phone {phone.serial} before the replay began."
        remedy = "Keep the phone's screen on and unlocked, and turn off its automatic rotation."
        raise PhoneFaultError(phone.serial, cause, kind="surface-lost", remedy=remedy, evidence=line)
    return output


def _failure(request: Request, phone: Phone, output: Output, gpu: str) -> Failure:
    from swapshot.triage.explain import explain_failure

    through_a_layer = request.backend.replayer == "mobilegl"
    finding = explain_failure(request.log, output.problem, package=phone.settings.package, layer=through_a_layer)
    commands = tuple(map(shlex.join, phone.history))
    return Failure(cause=output.cause, finding=finding, device=phone.serial, renderer=gpu, commands=commands)
