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
    # None of the following changes a result.
    cache_gb: float = 8  # of traces kept on each phone
    copy_trace: bool = False  # into the app's own folder, for phones whose apps may not read /data/local/tmp
    link_timeout: float = 30  # seconds of silence after which a phone counts as lost
    capture_timeout: float = 60  # seconds to wait for a capture once the replay is over
    min_battery: int = 15  # per cent
    max_celsius: float = 42  # of the battery
    rest_timeout: float = 900  # seconds to wait for a phone to charge or cool
    # For a single capture by hand.
    local_port: int = 0  # that leads to the app's RenderDoc; 0: a free one
    target_ident: int = 0  # the number of that RenderDoc's socket; 0: the first free one
    connect_timeout: float = 0  # seconds for it to answer once the app has started; 0: until the replay is over
    start_server: bool = True  # RenderDoc's, to validate; if not, one must be running
    cache_trace: bool = True  # if not, a trace that had to be pushed goes with the job's files
    keep_files: bool = False  # what these two keep stays in the journal, and goes with the next run
    keep_state: bool = False
