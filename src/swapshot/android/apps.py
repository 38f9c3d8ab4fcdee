"""A replayer's app: is it there, is it the right build, and the way into its private files."""

import re
from pathlib import Path

from swapshot.android.adb import SYSTEM_DOWN, Phone
from swapshot.android.errors import PhoneUnfitError
from swapshot.android.journal import HOME, Journal
from swapshot.android.storage import push_checked
from swapshot.records.errors import step_error
from swapshot.records.files import sha256_of

_INSTALL_SLOWNESS = 10  # an install is this much slower than a copy
_INSTALL_PROMPT_BYTES = 2**30  # worth 100 s, for phones that ask a person to confirm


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
    remedy = "Set the backend's `apk` to the file, or install it; if it has another name, set `package`."
    return PhoneUnfitError(phone.serial, cause, kind="app-missing", blame="config", remedy=remedy)


def data_folder(phone: Phone, package: str) -> str:
    """The app's private folder, which only `run-as` can enter."""
    reply = phone.ask("run-as", package, "pwd")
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
        cause = f"{apk} has changed since this run began."
        raise step_error(cause, kind="install-failed", blame="config", remedy="Run again.")
    push_checked(journal, apk, sha256, path)
    size = apk.stat().st_size * _INSTALL_SLOWNESS + _INSTALL_PROMPT_BYTES
    journal.will_remove(path)
    reply = phone.do("pm", "install", "-r", "-t", "-d", path, size=size)
    if "Success" not in reply.out:
        raise PhoneUnfitError(
            phone.serial,
            f"Phone {phone.serial} refused to install {apk}: {' '.join(reply.text.split())}",
            kind="install-failed",
            blame="device" if "INSUFFICIENT_STORAGE" in reply.text else "config",
            remedy="If the signatures differ, uninstall the old app first; otherwise act on the reason given.",
        )
