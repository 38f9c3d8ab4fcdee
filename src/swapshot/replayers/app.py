"""What a replayer must also say about itself to run as an Android app. Starting it is the job of `device`."""

from typing import Protocol, cast

from msgspec import Struct
from msgspec.structs import replace

from swapshot.android.activity import Extra
from swapshot.records.phones import Phones
from swapshot.replayers.protocol import Replayer, Request


class Places(Struct, frozen=True, kw_only=True):
    """Paths on the phone."""

    trace: str
    inputs: str  # an empty private folder of the app, which receives `Launch.files`
    output: str  # another; all that the app writes there is copied into `request.folder`


class Launch(Struct, frozen=True, kw_only=True):
    extras: dict[str, Extra]  # a value's type chooses `am`'s flag; see `Long`
    files: dict[str, str] = {}  # small texts, by name


class App(Replayer, Protocol):
    """An adapter with these names too runs on phones. The app must be debuggable."""

    PACKAGE: str
    ACTIVITY: str
    ACTION: str  # may be empty
    APP_OPS: tuple[str, ...]  # the operations that it is allowed during a replay
    TRACE_SUFFIX: str
    RESULT: str  # the name of the JSON file that the app writes last, in `Places.output`

    def launch(self, request: Request, places: Places) -> Launch:
        """How to start the activity."""

    def device_fault(self, request: Request) -> str:
        """After a failed replay, the line of its files that blames the phone and so earns a retry, if any."""


def as_app(replayer: Replayer, phones: Phones) -> tuple[App, Phones]:
    """The replayer as an app, and the settings with the app's own names where the user gave none."""
    app = cast(App, replayer)
    return app, replace(
        phones,
        package=phones.package or app.PACKAGE,
        activity=phones.activity or app.ACTIVITY,
        action=phones.action or app.ACTION,
    )
