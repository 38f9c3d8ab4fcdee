"""One job at a time on a phone, among all workspaces and users of this machine, and a second chance after a fault."""

import time
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from functools import partial
from typing import TypeVar

from msgspec.structs import replace

from swapshot.android.adb import Phone, attached
from swapshot.android.errors import NoPhoneError, PhoneError, PhoneFaultError, PhoneUnfitError
from swapshot.android.journal import Journal, restore
from swapshot.android.marks import awaits_validation, clear, locked, set_aside, why_aside
from swapshot.android.waiting import until
from swapshot.records.phones import Phones

T = TypeVar("T")

ATTEMPTS = 3
_POLL_SECONDS = 0.1

_STATE_REMEDIES = {
    "unauthorized": "Unlock the phone and allow USB debugging from this computer.",
    "offline": "Plug the cable in again, or run `adb reconnect offline`.",
    "no": "Add a udev rule for the phone, such as those of Debian's android-sdk-platform-tools-common.",
    "not attached": "Attach a phone with USB debugging turned on; `adb devices` must list it.",
}


def on_a_phone(settings: Phones, work: Callable[[Journal], T], tell: Callable[[str], None]) -> T:
    """Do `work` on the first free phone and restore it. `tell` hears of failed attempts and of what stays undone."""
    unfit: set[str] = set()
    faults = 0
    last: PhoneError | None = None
    # Phones that have just used up another job's attempts get one each, or a dead pool would take hours to fail.
    attempts = 1 if all(why_aside(serial) for serial in reachable(settings)) else ATTEMPTS
    while True:
        try:
            with _lease(settings, unfit, settings.link_timeout if faults else 0) as phone, _restoring(phone, tell):
                result = work(Journal(phone))
                clear(phone.serial, "aside")
                return result
        except NoPhoneError as error:
            raise last or error from None
        except PhoneUnfitError as error:
            unfit.add(error.failure.device)
            last = error
        except PhoneFaultError as error:
            set_aside(error.failure.device, str(error))
            faults += 1
            if faults == attempts:
                raise
            last = error
        tell(str(last))


def beside_others(settings: Phones, serial: str, work: Callable[[Phone], T]) -> T:
    """Do `work`, which changes nothing that another job could notice, without waiting for the phone to be free."""
    settings = replace(settings, serials=(serial,))
    reachable(settings)
    for _ in range(ATTEMPTS - 1):
        try:
            return work(Phone(serial, settings))
        except PhoneFaultError:
            if not until(lambda: states(settings)[serial] == "device", settings.link_timeout, _POLL_SECONDS):
                raise
    return work(Phone(serial, settings))


def states(settings: Phones) -> dict[str, str]:
    """adb's state of each of the backend's phones, by serial."""
    found = attached(settings)
    return {serial: found.get(serial, "not attached") for serial in settings.serials or sorted(found)}


def reachable(settings: Phones) -> list[str]:
    """The backend's phones that adb can talk to. With none, the error says what is missing."""
    found = states(settings)
    if serials := [serial for serial, state in found.items() if state == "device"]:
        return serials
    raise unreachable(found)


def unreachable(found: dict[str, str]) -> NoPhoneError:
    shown = {"no": "closed to this user (no permissions)"}
    problems = [f"Phone {serial} is {shown.get(state, state)}" for serial, state in found.items()]
    cause = ". ".join(problems) + "." if problems else "No phone is attached."
    remedies = (_STATE_REMEDIES.get(state, "Start Android on the phone.") for state in found.values())
    remedy = " ".join(dict.fromkeys(remedies)) or _STATE_REMEDIES["not attached"]
    return NoPhoneError("", cause, kind="device-unreachable", remedy=remedy)


def identity(phone: Phone) -> str:
    """One phone can have two serials, by USB and by Wi-Fi. Emulators of one image have the same number."""
    number = phone.must("getprop", "ro.serialno")
    return phone.serial if not number or number.startswith("EMULATOR") else number


@contextmanager
def _lease(settings: Phones, unfit: Collection[str], patience: float) -> Iterator[Phone]:
    """Wait for a free phone for as long as one is attached, and for `patience` seconds if none is at first."""
    identities: dict[str, str] = {}
    deadline = time.monotonic() + patience
    while True:
        found = states(settings)
        serials = [serial for serial, state in found.items() if state == "device" and serial not in unfit]
        if serials:  # a job that has waited its turn outlasts a short drop too
            deadline = time.monotonic() + settings.link_timeout
        elif time.monotonic() >= deadline:
            raise unreachable(found)
        sound = [serial for serial in serials if not why_aside(serial)] or serials
        for serial in sorted(sound, key=awaits_validation):
            phone = Phone(serial, settings)
            if serial not in identities:
                identities[serial] = identity(phone)
            with locked(identities[serial]) as free:
                if free:
                    yield phone
                    return
        time.sleep(_POLL_SECONDS)


@contextmanager
def _restoring(phone: Phone, tell: Callable[[str], None]) -> Iterator[None]:
    tidy = partial(restore, phone, keep_files=phone.settings.keep_files, keep_state=phone.settings.keep_state)
    tidy()  # after a killed run; what still fails is told below
    try:
        yield
    finally:
        try:
            problems = tidy()
        except PhoneFaultError:
            problems = [
                f"Phone {phone.serial} is not restored yet. The next run does that, or `swapshot devices --restore`."
            ]
        for problem in problems:
            tell(problem)
