"""The keys of a backend that runs on phones."""

from typing import Annotated

from swapshot.corpus.cells import FilePath, Listed
from swapshot.corpus.mistakes import Model
from swapshot.records.phones import Phones


class PhoneSettings(Model):
    devices: Annotated[tuple[str, ...] | None, Listed] = None
    """`any`, or a list of serials. Without this key the backend runs on this machine."""
    adb_server: str = ""
    """`host:port` of the adb server that has the phones. Without it, this machine's."""
    apk: FilePath = ""
    """The build under test, installed where it is absent or another."""
    package: str = ""
    """The app's package, if not the replayer's own."""
    activity: str = ""
    """The activity to start, likewise."""
    action: str = ""
    """The intent's action, likewise."""

    def phones(self, apk_sha256: str = "") -> Phones | None:
        if self.devices is None:
            return None
        return Phones(
            serials=() if self.devices == ("any",) else self.devices,
            adb_server=self.adb_server,
            package=self.package,
            activity=self.activity,
            action=self.action,
            apk=self.apk,
            apk_sha256=apk_sha256,
        )
