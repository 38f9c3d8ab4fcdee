"""Start a replayer's app on one of a backend's phones."""

import secrets
import shutil
import time
from itertools import islice

from msgspec.structs import replace

from swapshot.android import activity, app_ops, apps, evidence, facts, layer, readiness, storage
from swapshot.android.adb import Phone
from swapshot.android.builds import builds_of
from swapshot.android.errors import PhoneFaultError
from swapshot.android.journal import Journal
from swapshot.android.lease import on_a_phone
from swapshot.android.marks import expect_validation
from swapshot.records.driver import Driver
from swapshot.replayers.app import App, Places, as_app
from swapshot.replayers.device_capture import Recorder
from swapshot.replayers.logs import own_log
from swapshot.replayers.protocol import Attempt, Output, Replayer, Request

_TOMBSTONE_SECONDS = 0.5  # another process writes it, and may do so after the death


def run_once(replayer: Replayer, request: Request) -> Attempt:
    """A fault of the phone does not count: the lease then tries again."""
    assert request.backend.phones
    app, settings = as_app(replayer, request.backend.phones)
    warnings: list[str] = []

    def tell(warning: str) -> None:
        warnings.append(warning)
        with request.log.open("a", encoding="utf-8", newline="") as log:
            print(f"swapshot: {warning}", file=log)

    def work(journal: Journal) -> Attempt:
        shutil.rmtree(request.folder, ignore_errors=True)
        with own_log(request, islice(journal.phone.history, len(journal.phone.history), None)) as own:
            return _replay(app, own, journal)

    attempt = on_a_phone(settings, work, tell)
    if attempt.output.problem:
        return attempt
    return replace(attempt, output=replace(attempt.output, warnings=(*warnings, *attempt.output.warnings)))


def _replay(app: App, request: Request, journal: Journal) -> Attempt:
    phone, settings = journal.phone, journal.phone.settings
    package = settings.package
    system = readiness.booted_system(phone)
    storage.drop_old_captures(phone)
    apk_sha256 = apps.provide(journal, package)
    data_folder = apps.data_folder(phone, package)
    app_ops.allow(journal, package, app.APP_OPS)
    renderdoc = layer.find(phone, system)
    recorder = Recorder(journal, request, renderdoc)
    builds = builds_of(phone, system, apk_sha256, None if request.capture_frame is None else renderdoc)
    attempt = Attempt(capture=recorder.capture, under_renderdoc=recorder.wanted, device=phone.serial, builds=builds)
    if attempt.capture.state == "unsupported":
        return attempt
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
        recorder.collect(output)
    if recorder.capture.state == "captured" and request.backend.capture_api == "vulkan":
        expect_validation(phone.serial)
    return replace(
        attempt,
        output=output,
        renderer=output.renderer or system.gpu,
        driver=Driver(version=system.fingerprint, library=f"{package} {apk_sha256[:12]}".strip()),
        seconds=seconds,
        commands=tuple(phone.history),
        ending=run.ending,
        capture=recorder.capture,
        heard=recorder.heard,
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


def _judge(app: App, request: Request, phone: Phone, run: activity.AppRun, since: str) -> Output:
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
    with request.log.open("a", encoding="utf-8", newline="") as log:
        log.writelines(f"{line}\n" for line in lines)

    if output.problem and (line := evidence.system_crash(lines)):
        cause = f"Android's system server crashed on phone {phone.serial} during the replay."
        raise PhoneFaultError(phone.serial, cause, kind="system-server-crash", remedy="Restart it.", evidence=line)
    if output.problem and (line := app.device_fault(request)):
        cause = f"The app lost its surface on phone {phone.serial} before the replay began."
        remedy = "Keep the phone's screen on and unlocked, and turn off its automatic rotation."
        raise PhoneFaultError(phone.serial, cause, kind="surface-lost", remedy=remedy, evidence=line)
    return output
