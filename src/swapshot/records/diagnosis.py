"""What `diagnose` found out about a pair."""

from msgspec import Struct

from swapshot.records.outputs import Record


class Exhibit(Struct, frozen=True):
    title: str
    path: str


class DiagnosisRecord(Record, frozen=True, kw_only=True):
    text: str  # the summary's `diagnosis`, which starts with the kind of fault
    first_bad_call: int | None = None
    facts: dict[str, str] = {}  # by label, in the order to show them
    pictures: tuple[Exhibit, ...] = ()
    files: tuple[Exhibit, ...] = ()  # text: shaders, state
    commands: tuple[str, ...] = ()  # shell lines that reproduce it
