"""The keys of a backend that runs on phones."""

import re
from typing import Annotated

from pydantic import Field, field_validator

from swapshot.corpus.cells import FilePath, Index, Listed, Seconds
from swapshot.corpus.mistakes import Model
from swapshot.records.phones import Phones

Amount = Annotated[float, Field(ge=0, le=1_000_000)]


class PhoneSettings(Model):
    devices: Annotated[tuple[str, ...] | None, Listed] = None
    """The phones to replay on: `any`, or a list of serials as `adb devices` prints them. Without this key, the backend
    replays on this machine."""
    adb_server: str = ""
    """The `host:port` of the adb server that the phones are attached to. The default is this machine's server."""
    apk: FilePath = ""
    """The APK to install and test, as a path or as a glob that matches exactly one build. By default, the app that is
    already installed is tested."""
    package: str = ""
    """The package name of the app that replays the traces. The default is the usual one of MobileGL's or paretrace's
    app."""
    activity: str = ""
    """The Android activity that starts a replay. The default is the usual one of MobileGL's or paretrace's app."""
    action: str = ""
    """The action of the intent that starts a replay. The default is the usual one of MobileGL's or paretrace's app."""
    cache_gb: Amount = Phones().cache_gb
    """The size of the trace cache on each phone, in GiB. The least recently used traces are removed to make room. With
    0, each trace is removed after its replay."""
    copy_trace: bool = False
    """Copy each trace into the app's own folder before the replay. Turn this on if the phone does not let apps read
    `/data/local/tmp`."""
    link_timeout: Seconds = Phones().link_timeout
    """A phone counts as disconnected if it does not answer for this many seconds."""
    capture_timeout: Seconds = Phones().capture_timeout
    """How long to wait for RenderDoc to finish a capture after the replay has ended, in seconds."""
    min_battery: Annotated[Index, Field(le=100)] = Phones().min_battery
    """A replay waits while the phone's battery is below this percentage."""
    max_celsius: Amount = Phones().max_celsius
    """A replay waits while the phone's battery is hotter than this, in degrees Celsius. It also waits while Android's
    thermal status is 3 (severe) or higher."""
    rest_timeout: Seconds = Phones().rest_timeout
    """How long a replay waits for a phone to charge or cool down, in seconds. After that, the attempt fails."""

    @field_validator("devices")
    @classmethod
    def _any_stands_alone(cls, serials: tuple[str, ...]) -> tuple[str, ...]:
        if not serials or not all(serials) or (len(serials) > 1 and "any" in serials):
            raise ValueError("needs `any`, or a list of serials as `adb devices` prints them")
        return ("any",) if serials[0].lower() == "any" else serials

    @field_validator("adb_server")
    @classmethod
    def _host_and_port(cls, address: str) -> str:
        match = re.fullmatch(r"[\w.-]+:(\d{1,5})", address)
        if address and not (match and 0 < int(match[1]) < 2**16):
            raise ValueError(f"{address!r} is not host:port: write one such as lab-pc:5037")
        return address

    @field_validator("package")
    @classmethod
    def _package_name(cls, name: str) -> str:
        if name and not re.fullmatch(r"[A-Za-z]\w*(\.\w+)+", name, re.ASCII):
            raise ValueError(f"{name!r} is not a package name: write one such as top.mobilegl.plugin.trace")
        return name

    def phones(self, apk_sha256: str = "") -> Phones | None:
        if self.devices is None:
            return None
        keys = self.model_dump(include=PhoneSettings.model_fields.keys() - {"devices"})
        return Phones(serials=() if self.devices == ("any",) else self.devices, apk_sha256=apk_sha256, **keys)
