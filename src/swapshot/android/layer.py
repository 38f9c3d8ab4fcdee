"""RenderDoc on a phone: its layer in an app, and its replay server."""

import re

from msgspec import Struct

from swapshot.android import activity, app_ops
from swapshot.android.adb import Phone, script
from swapshot.android.apps import apk_path
from swapshot.android.errors import PhoneUnfitError
from swapshot.android.facts import System
from swapshot.android.journal import Journal
from swapshot.android.waiting import until
from swapshot.records.specs import CaptureApi

LIBRARY = "libVkLayer_GLES_RenderDoc.so"
_LOOSE_FOLDER = "/data/local/debug/vulkan"
_LOOSE_LIBRARY = f"{_LOOSE_FOLDER}/{LIBRARY}"
_CONTROL_SOCKETS = [f"renderdoc_{port}" for port in range(38920, 38928)]
SERVER_SOCKET = "renderdoc_39920"
_LAYER_APP_SDK = 29  # from which a layer may come from another app
_HIDING_SDK = 30  # from which apps cannot see each other unless told to
_SERVER_START_SECONDS = 60
_ABI_NAMES = {"armeabi-v7a": "arm32", "x86": "x86", "x86_64": "x64"}

_ABSENT = '[ -e "$1" ] || [ -L "$1" ] || echo absent'

REMEDY = "Install RenderDoc's APK: `swapshot devices` prints the `adb install` command that suits the phone."


class RenderDoc(Struct, frozen=True, kw_only=True):
    package: str  # empty if its app is not installed
    version: str  # of the app
    loose: bool  # whether the library lies in Android's folder for debug layers, as in MobileGL's set-up
    sdk: int

    @property
    def can_capture(self) -> bool:
        return self.loose or bool(self.package and self.sdk >= _LAYER_APP_SDK)

    def cannot_replay_for(self, host_version: str) -> str:
        """Why this phone's server is of no use to the host's RenderDoc, if it is not."""
        if not self.package:
            return "Captures cannot be replayed on the phone, because RenderDoc's app is not installed."
        if self.version and host_version and self.version != host_version:
            return (
                f"Captures cannot be replayed on the phone: it has RenderDoc {self.version}"
                f" and this machine has {host_version}, but both need the same."
            )
        return ""


def find(phone: Phone, system: System) -> RenderDoc:
    package = _package_for(system)
    installed = bool(apk_path(phone, package))
    version = parse_version(phone.ask("dumpsys", "package", package).out) if installed else ""
    loose = phone.size_of(_LOOSE_LIBRARY) is not None
    return RenderDoc(package=package if installed else "", version=version, loose=loose, sdk=system.sdk)


def install_advice(system: System) -> str:
    """How to give this phone RenderDoc."""
    flags = "-r -g --force-queryable" if system.sdk >= _HIDING_SDK else "-r -g"
    command = f"`adb install {flags} {_package_for(system)}.apk`"
    if system.abi.startswith("x86"):
        advice = f"RenderDoc's releases have no APK for {system.abi}. Build one from its source, then: {command}."
    else:
        advice = f"Install RenderDoc's APK from share/renderdoc/plugins/android of a RenderDoc release: {command}."
    if system.sdk < _LAYER_APP_SDK:
        advice += f" Before Android 10, also copy the APK's {LIBRARY} into {_LOOSE_FOLDER}, which may need root."
    return advice


def is_hidden(phone: Phone, renderdoc: RenderDoc) -> bool:
    """Whether the layer has to come from an app that Android does not show to every other."""
    if renderdoc.loose or not renderdoc.package or renderdoc.sdk < _HIDING_SDK:
        return False
    dump = phone.ask("dumpsys", "package", "queries").out
    shown = re.search(r"^( *)forceQueryable:\s*?\n((?:\1 .*\n?)*)", dump, re.MULTILINE)
    return bool(shown and renderdoc.package not in re.findall(r"[\w.]+", shown[2]))


def parse_version(dump: str) -> str:
    """RenderDoc's version code is its major number followed by the minor."""
    code = re.search(r"versionCode=(\d)(\d+)", dump)
    return f"{code[1]}.{code[2]}" if code else ""


def enable(journal: Journal, renderdoc: RenderDoc, package: str, data: str, api: CaptureApi, options: str) -> None:
    """Have the app's next process load the layer. `data` is its private folder, `options` RenderDoc's CAPOPTS."""
    phone, gles = journal.phone, api == "gl"
    settings: dict[str, str | None] = {
        "gpu_debug_app": package,
        "enable_gpu_debug_layers": "1",
        "gpu_debug_layers": "VK_LAYER_RENDERDOC_Capture",
        # Under Vulkan a GLES layer would capture the app's own user interface.
        "gpu_debug_layers_gles": LIBRARY if gles and not renderdoc.loose else None,
    }
    properties = {
        "debug.gles.layers": LIBRARY if gles and renderdoc.loose else "",
        "debug.rdoc.IGNORE_LAYERS": "",  # RenderDoc's own launcher may have left it at 1
        "debug.rdoc.RENDERDOC_CAPOPTS": options,
    }
    if not renderdoc.loose:
        settings["gpu_debug_layer_app"] = renderdoc.package
    elif gles and phone.must("run-as", package, *script(_ABSENT, LIBRARY)) == "absent":
        # The GLES loader does not look in the folder for debug layers. A copy that is there already is the user's.
        journal.will_remove_from_app(package, f"{data}/{LIBRARY}")
        phone.must("run-as", package, "cp", _LOOSE_LIBRARY, LIBRARY)
        phone.must("run-as", package, "chmod", "755", LIBRARY)
    journal.set_settings(settings)
    journal.set_properties(properties)
    _prepare_folder(journal, renderdoc, package)


def next_control_socket(phone: Phone) -> str:
    """The one that the next process with the layer will take: the first that is free."""
    if phone.settings.target_ident:
        return f"renderdoc_{phone.settings.target_ident}"
    for name in _CONTROL_SOCKETS:
        if not _listens(phone, name):
            return name
    cause = f"Eight other apps on phone {phone.serial} are running under RenderDoc, which allows no more."
    raise PhoneUnfitError(phone.serial, cause, kind="capture-attach-failed", remedy="Close those apps.")


def start_server(journal: Journal, renderdoc: RenderDoc) -> None:
    """Have a replay server listen on SERVER_SOCKET. One that someone else started is used and left running."""
    phone = journal.phone
    if _listens(phone, SERVER_SOCKET):
        return
    if not phone.settings.start_server:
        cause = f"RenderDoc's replay server is not running on phone {phone.serial}."
        remedy = "Start it, or leave out --no-setup-renderdoc."
        raise PhoneUnfitError(phone.serial, cause, kind="capture-attach-failed", remedy=remedy)
    _prepare_folder(journal, renderdoc, renderdoc.package)
    # Without it, the app opens Android's settings on top of itself, and they stay open.
    app_ops.allow(journal, renderdoc.package, ("MANAGE_EXTERNAL_STORAGE",))
    journal.will_stop(renderdoc.package)
    activity.start(phone, renderdoc.package, ".Loader", "", {"renderdoccmd": "remoteserver"})
    if not until(lambda: _listens(phone, SERVER_SOCKET), _SERVER_START_SECONDS, 0.1):
        cause = f"RenderDoc's replay server did not start on phone {phone.serial}."
        remedy = "Open the RenderDoc app on the phone once, and grant what it asks for."
        raise PhoneUnfitError(phone.serial, cause, kind="capture-attach-failed", remedy=remedy)


def _package_for(system: System) -> str:
    return f"org.renderdoc.renderdoccmd.{_ABI_NAMES.get(system.abi, 'arm64')}"


def _listens(phone: Phone, name: str) -> bool:
    if connection := phone.connect(name):
        connection.close()
    return connection is not None


def _prepare_folder(journal: Journal, renderdoc: RenderDoc, package: str) -> None:
    """Where RenderDoc writes inside this app. It cannot make the upper folders itself."""
    folder = f"/sdcard/Android/{'media' if renderdoc.sdk >= 30 else 'data'}/{package}/files"
    journal.will_remove_new_files(folder)  # its settings and shader caches
    journal.will_remove_new_files(f"{folder}/RenderDoc")
    journal.phone.ask("mkdir", "-p", folder)
