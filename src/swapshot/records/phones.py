"""How a backend reaches its phones."""

from msgspec import Struct


class Phones(Struct, frozen=True, kw_only=True):
    serials: tuple[str, ...] = ()  # empty: any
    adb_server: str = ""  # host:port; empty: this machine's
    package: str = ""  # these three are empty for the replayer's own
    activity: str = ""
    action: str = ""
    apk: str = ""
    apk_sha256: str = ""
