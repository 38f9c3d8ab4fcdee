"""Captures that were made on a phone: fetching them, and replaying them there."""

import contextlib
import sys
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from msgspec.structs import replace

from swapshot.android import activity, layer, marks, readiness
from swapshot.android.adb import Phone
from swapshot.android.errors import NoPhoneError, PhoneError, PhoneFaultError, PhoneUnfitError
from swapshot.android.journal import Journal
from swapshot.android.lease import beside_others, on_a_phone
from swapshot.android.tunnel import tunnel
from swapshot.captures.site import Site
from swapshot.records.files import sha256_of
from swapshot.records.outputs import CaptureRecord
from swapshot.records.phones import Phones
from swapshot.renderdoc.examine import Examination

T = TypeVar("T")


def fetch(settings: Phones, made: CaptureRecord, destination: Path) -> None:
    """Copy the capture here, if it is still on its phone. One that is damaged on the way is copied again."""
    capture = made.capture

    def copy(phone: Phone) -> None:
        if phone.size_of(capture.path) is None:
            destination.unlink(missing_ok=True)
            return
        phone.pull(capture.path, destination)
        if sha256_of(destination) != capture.sha256 and phone.sha256_of(capture.path) == capture.sha256:
            cause = f"The capture was damaged on its way from phone {phone.serial}."
            raise PhoneFaultError(phone.serial, cause, kind="device-unreachable", remedy="Try another cable or port.")

    try:
        beside_others(settings, made.device, copy)
    except NoPhoneError as error:
        cause = f"The capture lies on the phone that made it. {error}"
        remedy = f"{error.failure.finding.remedy} Or capture again on another, with `swapshot run --redo`."
        raise NoPhoneError(made.device, cause, kind="device-unreachable", remedy=remedy) from error


def discard(settings: Phones, made: CaptureRecord) -> None:
    """Delete the phone's copy, or leave that to its journal. If it cannot be reached, that copy goes after a day."""
    with contextlib.suppress(PhoneError):
        if settings.keep_files:
            _on_its_phone(settings, made, lambda journal: journal.will_remove(made.capture.path))
        else:
            Phone(made.device, settings).must("rm", "-f", made.capture.path)


def replay_there(
    settings: Phones, made: CaptureRecord, opened: Examination, examine_at: Callable[[Site], Examination]
) -> tuple[Site, Examination]:
    """Replay through RenderDoc's server on the phone that made the capture. `opened` is what this machine saw."""

    def work(journal: Journal) -> tuple[Site, Examination]:
        phone = journal.phone
        renderdoc = layer.find(phone, readiness.booted_system(phone))
        if obstacle := renderdoc.cannot_replay_for(opened.version):
            return Site(obstacle=f"{obstacle} {layer.REMEDY}"), opened
        readiness.wake(journal)
        layer.start_server(journal, renderdoc)
        with tunnel(phone, layer.SERVER_SOCKET) as port:
            site = Site(name=phone.serial, remote=f"127.0.0.1:{port}", made_it=True)
            seen = examine_at(site)
        # Asking also shows a link that is still down. A server that died was killed by the capture, not by the cable.
        if not seen.replay and activity.running(phone, renderdoc.package) and _cut_off(seen):
            cause = f"The link to RenderDoc on phone {phone.serial} was lost while it replayed the capture."
            remedy = "Check the cable or the network, then run again."
            raise PhoneFaultError(phone.serial, cause, kind="device-unreachable", remedy=remedy, evidence=seen.refusal)
        return site, seen

    try:
        return _on_its_phone(settings, made, work)
    except (NoPhoneError, PhoneUnfitError) as error:
        obstacle = f"It can be replayed only on the phone that made it. {error} {error.failure.finding.remedy}"
        return Site(obstacle=obstacle), opened
    finally:
        marks.clear(made.device, "expected")


def _on_its_phone(settings: Phones, made: CaptureRecord, work: Callable[[Journal], T]) -> T:
    return on_a_phone(replace(settings, serials=(made.device,)), work, lambda text: print(text, file=sys.stderr))


def _cut_off(seen: Examination) -> bool:
    return bool(seen.fate) or any(word in seen.refusal.lower() for word in ("network", "connect"))
