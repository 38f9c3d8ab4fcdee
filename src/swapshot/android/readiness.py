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
_KEYGUARD_SECONDS = 3
_SCREEN_POLL_SECONDS = 0.25
_REST_POLL_SECONDS = 5


def booted_system(phone: Phone) -> facts.System:
    if not until(lambda: phone.must("getprop", "sys.boot_completed") == "1", phone.settings.link_timeout, 1):
        cause = f"Phone {phone.serial} has not finished starting."
        raise PhoneFaultError(phone.serial, cause, kind="device-unreachable", remedy="Wait for it, then run again.")
    require_main_user(phone)
    return facts.system(phone)


def require_main_user(phone: Phone) -> None:
    """`am start` means the user who is in front, but `run-as` and /sdcard mean user 0."""
    if user := facts.current_user(phone):
        cause = f"Phone {phone.serial} is switched to user {user}, and swapshot reaches only the files of user 0."
        remedy = "Switch to the phone's main user, on its screen or with `adb shell am switch-user 0`."
        raise PhoneUnfitError(phone.serial, cause, kind="device-refused", remedy=remedy)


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
        if not phone.do("input", "keyevent", "KEYCODE_WAKEUP").code:
            _wakes(phone)  # if not, the activity may yet turn the screen on
    # One that stays is no reason to stop, because some phones report a keyguard while they are in use.
    until(lambda: _dismiss_keyguard(phone), _KEYGUARD_SECONDS, _SCREEN_POLL_SECONDS)


def require_awake(phone: Phone) -> None:
    """Ask once the activity has started: MobileGL's turns the screen on even where `wake` could not."""
    if not _wakes(phone):
        cause = f"The screen of phone {phone.serial} stays off."
        remedy = "Unlock it and set its screen lock to None or Swipe."
        raise PhoneUnfitError(phone.serial, cause, kind="screen-locked", remedy=remedy)


def _wakes(phone: Phone) -> bool:
    return until(lambda: not facts.asleep(phone), _WAKE_SECONDS, _SCREEN_POLL_SECONDS)


def _dismiss_keyguard(phone: Phone) -> bool:
    """Whether it is gone. A request soon after waking may be ignored."""
    phone.ask("wm", "dismiss-keyguard")
    return not facts.locked_screen(phone)
