"""A replayer's app: is it there, is it the right build, and the way into its private files."""

import re
from pathlib import Path

from swapshot.android import facts, readiness
from swapshot.android.adb import SYSTEM_DOWN, Phone, one_line, script
from swapshot.android.errors import PhoneUnfitError
from swapshot.android.journal import HOME, Journal
from swapshot.android.storage import push_checked
from swapshot.records.errors import Blame, changed_meanwhile, step_error
from swapshot.records.files import sha256_of

_INSTALL_SLOWNESS = 10  # an install is this much slower than a copy
_INSTALL_PROMPT_BYTES = 2**30  # worth 100 s, for phones that ask a person to confirm
_TARGET_BLOCK_SDK = 34  # from which Android refuses apps made for old releases, and knows the flag that lifts this


def apk_path(phone: Phone, package: str) -> str:
    """Empty if the package is not installed."""
    reply = phone.ask("pm", "path", package)
    if any(sign in reply.text for sign in SYSTEM_DOWN):
        raise phone.refusal(f"look for {package}", reply.text)
    paths = re.findall(r"^package:(.+)$", reply.out, re.MULTILINE)
    return str(min(paths, key=lambda path: not path.endswith("/base.apk"), default=""))


def apk_sha256(phone: Phone, package: str) -> str:
    """Of the installed build. Empty if there is none."""
    path = apk_path(phone, package)
    return phone.sha256_of(path) if path else ""


def provide(journal: Journal, package: str) -> str:
    """Make sure that the app is there, from the backend's `apk` if it has one, and return the APK's hash."""
    phone, apk = journal.phone, journal.phone.settings.apk
    installed = apk_sha256(phone, package)
    if apk and installed != (wanted := phone.settings.apk_sha256 or _hash(Path(apk))):
        _install(journal, Path(apk), wanted)
        installed = apk_sha256(phone, package)
        if installed != wanted:
            remedy = "Set the backend's `package` to the name of the package in that APK."
            raise step_error(
                f"{apk} is not a build of {package}.", kind="install-failed", blame="config", remedy=remedy
            )
    if not installed:
        raise not_installed(phone, package)
    return installed


def not_installed(phone: Phone, package: str) -> PhoneUnfitError:
    cause = f"{package} is not installed on phone {phone.serial}."
    remedy = "Install the app, or set the backend's `apk` to its file. If it has another name, set `package`."
    return PhoneUnfitError(phone.serial, cause, kind="app-missing", blame="config", remedy=remedy)


def data_folder(phone: Phone, package: str) -> str:
    """The app's private folder, which only `run-as` can enter."""
    reply = phone.ask("run-as", package, *script("pwd"))
    if reply.code:
        cause = f"The files of {package} on phone {phone.serial} cannot be reached: {reply.text}"
        remedy = "Install a debuggable build of the app. After a restart, unlock the phone once."
        raise PhoneUnfitError(phone.serial, cause, kind="app-not-debuggable", blame="config", remedy=remedy)
    return reply.out


def _hash(apk: Path) -> str:
    try:
        return sha256_of(apk)
    except OSError as error:
        cause = f"The APK {apk} cannot be read: {error.strerror}."
        raise step_error(cause, kind="install-failed", blame="config", remedy="Correct the backend's `apk`.") from error


def _install(journal: Journal, apk: Path, sha256: str) -> None:
    """An app that is in the way is never uninstalled: that would delete its data."""
    phone, path = journal.phone, f"{HOME}/install.apk"
    if _hash(apk) != sha256:
        raise changed_meanwhile(str(apk))
    push_checked(journal, apk, sha256, path)
    size = apk.stat().st_size * _INSTALL_SLOWNESS + _INSTALL_PROMPT_BYTES
    journal.will_remove(path)
    bypass = ["--bypass-low-target-sdk-block"] if facts.system(phone).sdk >= _TARGET_BLOCK_SDK else []
    readiness.wake(journal)  # a phone that asks for confirmation refuses while its screen is off
    reply = phone.do("pm", "install", "-r", "-t", "-d", *bypass, path, size=size)
    if "Success" not in reply.out:
        cause = f"Phone {phone.serial} refused to install {apk}: {one_line(reply.text)}"
        blame, remedy = _install_advice(reply.text)
        raise PhoneUnfitError(phone.serial, cause, kind="install-failed", blame=blame, remedy=remedy)


def _install_advice(refusal: str) -> tuple[Blame, str]:
    if "USER_RESTRICTED" in refusal:
        return "device", "Turn on 'Install via USB' in its developer options, and confirm the install on its screen."
    if "INSUFFICIENT_STORAGE" in refusal or "not enough space" in refusal:
        return "device", "Free some space on the phone."
    return "config", "If the signatures differ, uninstall the old app first; otherwise see Android's reason above."
