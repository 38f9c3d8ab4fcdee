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
    """`any`, or a list of serials. Without this key the backend runs on this machine."""
    adb_server: str = ""
    """`host:port` of the adb server that has the phones. Without it, this machine's."""
    apk: FilePath = ""
    """The build under test, as a path or as a glob that matches one build. Without it, what is installed is tested."""
    package: str = ""
    """The app's package, if not the replayer's own."""
    activity: str = ""
    """The activity to start, likewise."""
    action: str = ""
    """The intent's action, likewise."""
    cache_gb: Amount = Phones().cache_gb
    """GiB of traces kept on each phone; those used longest ago make room. With 0, each is removed after its replay."""
    copy_trace: bool = False
    """Copy each trace into the app's own folder, for phones whose apps may not read `/data/local/tmp`."""
    link_timeout: Seconds = Phones().link_timeout
    """Seconds of silence after which a phone counts as lost."""
    capture_timeout: Seconds = Phones().capture_timeout
    """Seconds to wait for a phone's capture once its replay is over."""
    min_battery: Annotated[Index, Field(le=100)] = Phones().min_battery
    """The charge, in per cent, under which a replay waits."""
    max_celsius: Amount = Phones().max_celsius
    """The battery temperature over which a replay waits. It also waits from thermal status 3 on."""
    rest_timeout: Seconds = Phones().rest_timeout
    """Seconds to wait for a phone to charge or cool."""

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
