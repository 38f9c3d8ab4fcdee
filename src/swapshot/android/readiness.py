"""Bring a phone into a state in which an activity can draw."""

import contextlib

from swapshot.android import facts
from swapshot.android.adb import Phone, script
from swapshot.android.errors import PhoneFaultError, PhoneUnfitError
from swapshot.android.journal import Journal, Undo
from swapshot.android.marks import why_aside
from swapshot.android.waiting import until

_ON_ANY_CHARGER = "7"
_WAKE_SECONDS = 5
_REST_POLL_SECONDS = 5


def booted_system(phone: Phone) -> facts.System:
    if not until(lambda: phone.must("getprop", "sys.boot_completed") == "1", phone.settings.link_timeout, 1):
        cause = f"Phone {phone.serial} has not finished starting."
        raise PhoneFaultError(phone.serial, cause, kind="device-unreachable", remedy="Wait for it, then run again.")
    return facts.system(phone)


def rest(phone: Phone) -> None:
    """Wait while the phone is hot or nearly flat. One that has just been set aside is not waited for again."""
    settings = phone.settings
    patience = 0 if why_aside(phone.serial) else settings.rest_timeout
    if until(lambda: not facts.condition(phone).needs_rest(settings), patience, _REST_POLL_SECONDS):
        return
    if reason := facts.condition(phone).needs_rest(settings):
        remedy = "Let it cool or charge, or raise the backend's `rest_timeout`."
        raise PhoneFaultError(phone.serial, f"Phone {phone.serial} {reason}.", kind="device-tired", remedy=remedy)


def wake(journal: Journal) -> None:
    """An activity behind a dark or locked screen has no surface, and its replay would hang."""
    phone = journal.phone
    with contextlib.suppress(PhoneUnfitError):  # on a phone that refuses it, the screen's own timeout applies
        journal.set_settings({"stay_on_while_plugged_in": _ON_ANY_CHARGER})
    if facts.asleep(phone):
        # A phone that refuses key presses turns its screen off by itself.
        journal.note(Undo("turn the screen off", script("input keyevent KEYCODE_SLEEP || true")))
        phone.do("input", "keyevent", "KEYCODE_WAKEUP")
    phone.ask("wm", "dismiss-keyguard")


def require_awake(phone: Phone) -> None:
    """Ask once the activity has started: MobileGL's turns the screen on even where `wake` could not."""
    if not until(lambda: not facts.asleep(phone), _WAKE_SECONDS, 0.25):
        cause = f"The screen of phone {phone.serial} stays off."
        remedy = "Unlock it and set its screen lock to None or Swipe."
        raise PhoneUnfitError(phone.serial, cause, kind="screen-locked", remedy=remedy)
