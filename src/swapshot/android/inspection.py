"""What stands between a backend's phones and a replay. Nothing here changes a phone."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

from swapshot.android import apps, facts, layer, readiness, storage
from swapshot.android.adb import Phone
from swapshot.android.errors import PhoneError
from swapshot.android.journal import pending
from swapshot.android.lease import identity, states, unreachable
from swapshot.android.marks import locked, why_aside
from swapshot.records.phones import Phones

_LITTLE_SPACE = 2 * 2**30


class Remark(NamedTuple):
    level: Literal["ok", "warning", "problem"]
    finding: str
    remedy: str = ""


def inspect(settings: Phones, host_renderdoc: str, vulkan: bool = False) -> Iterator[tuple[str, Remark]]:
    """Remarks, each with its serial. `host_renderdoc` is this machine's version, if it has one."""
    try:
        found = states(settings)
    except PhoneError as error:
        yield "", _problem(error)
        return
    if not found:
        yield "", _problem(unreachable(found))
    for serial, state in found.items():
        try:
            if state != "device":
                raise unreachable({serial: state})
            yield from ((serial, remark) for remark in _inspect(Phone(serial, settings), host_renderdoc))
            if vulkan:
                yield serial, _vulkan(Phone(serial, settings))
        except PhoneError as error:
            yield serial, _problem(error)


def _inspect(phone: Phone, host_renderdoc: str) -> Iterator[Remark]:
    system = facts.system(phone)
    yield Remark("ok", f"{system.model}, {system.gpu or 'unknown GPU'}, API {system.sdk}, {system.fingerprint}")
    if not system.booted:
        yield Remark("warning", "Android is still starting.", "Wait for it.")
    yield from _use(phone)
    yield from _condition(phone)
    yield from _renderdoc(phone, system, host_renderdoc)
    readiness.require_main_user(phone)
    if phone.settings.apk_sha256 or not phone.settings.apk:  # an `apk` that names no build is told of elsewhere
        yield _app(phone)


def _vulkan(phone: Phone) -> Remark:
    if device := facts.parse_gpu(phone.ask("cmd", "gpu", "vkjson").out):
        return Remark("ok", f"Vulkan offers {device}")
    return Remark(
        "warning", "The phone reports no Vulkan device.", "If it has none, leave it out of this backend's `devices`."
    )


def _use(phone: Phone) -> Iterator[Remark]:
    with locked(identity(phone)) as free:
        if not free:
            yield Remark("ok", "A job is using it.")
        elif undos := pending(phone):
            finding = f"An earlier run still has to {', '.join(dict.fromkeys(undo.what for undo in undos))}."
            yield Remark("warning", finding, "swapshot devices --restore")
    if reason := why_aside(phone.serial):
        yield Remark(
            "warning", f"It is set aside after a fault: {reason}", "Fix that fault. The next run tries the phone again."
        )


def _condition(phone: Phone) -> Iterator[Remark]:
    if reason := facts.condition(phone).needs_rest(phone.settings):
        yield Remark("warning", f"It {reason}, so replays will wait.", "Let the phone cool down or charge.")
    if facts.asleep(phone) or facts.locked_screen(phone):
        finding = "Its screen is off or locked. A replay wakes it, but cannot enter a PIN."
        yield Remark("warning", finding, "Set its screen lock to None or Swipe.")
    free, cached = facts.free_bytes(phone), sum(storage.cached_traces(phone).values())
    if free is None:
        return
    level: Literal["ok", "warning"] = "ok" if free + cached >= _LITTLE_SPACE else "warning"
    finding = f"{free / 2**30:.1f} GiB free, {cached / 2**30:.1f} GiB of cached traces."
    yield Remark(
        level, finding, "Free some space: a replay needs room for its trace and for two copies of its capture."
    )


def _renderdoc(phone: Phone, system: facts.System, host_version: str) -> Iterator[Remark]:
    renderdoc, advice = layer.find(phone, system), layer.install_advice(system)
    if not renderdoc.can_capture:
        yield Remark("warning", "It has no RenderDoc layer that it can load, so nothing is captured.", advice)
    elif obstacle := renderdoc.cannot_replay_for(host_version):
        yield Remark("warning", obstacle, advice)
    else:
        yield Remark("ok", f"RenderDoc {renderdoc.version}")
    if layer.is_hidden(phone, renderdoc):
        finding = "RenderDoc's app is hidden from other apps, so they may not find its layer."
        yield Remark(
            "warning", finding, f"{advice} On some phones, --force-queryable takes effect only on a second install."
        )


def _app(phone: Phone) -> Remark:
    settings = phone.settings
    installed = apps.apk_sha256(phone, settings.package)
    if settings.apk and installed != settings.apk_sha256:
        return Remark("ok", f"The next replay installs {settings.apk}.")
    if not installed:
        raise apps.not_installed(phone, settings.package)
    apps.data_folder(phone, settings.package)
    return Remark("ok", f"{settings.package}, build {installed[:8]}, debuggable")


def _problem(error: PhoneError) -> Remark:
    return Remark("problem", str(error), error.failure.finding.remedy)
