"""The way into a trace of any format: its calls, and a summary of it."""

import importlib
from collections.abc import Generator, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import cast

from msgspec import Struct, structs

from swapshot.records.errors import Finding, Kind, StepError
from swapshot.records.files import sha256_of
from swapshot.records.outputs import Target, TraceFacts, Window
from swapshot.traces.apitrace import ApitraceReader
from swapshot.traces.kinds import FORMATS, kind_of_file
from swapshot.traces.omissions import omissions
from swapshot.traces.reader import Call, Reader

DEFAULT_TIMEOUT = 900.0

_UNCLEAN_EXIT = Finding(
    kind="unclean-exit",
    blame="trace",
    evidence="The recorded program did not exit cleanly, so its last calls may be missing.",
    remedy="If they matter, record it again and let the program exit by itself.",
)


class TraceSummary(Struct, frozen=True, kw_only=True):
    facts: TraceFacts
    calls: int | None  # how many, if that can be told
    swaps: tuple[int, ...]  # the call number of each, by swap index
    damage_swaps: int
    # `unclean-exit` is a warning. `trace-damaged` makes a case an error, and the counts stop at the damage.
    problems: tuple[Finding, ...]


def reader_of(path: Path, name: str = "", timeout: float = DEFAULT_TIMEOUT) -> Reader:
    """A reader for an unpacked trace, which its errors call `name`."""
    kind = kind_of_file(path)
    module = importlib.import_module(f"swapshot.traces.{kind if kind in FORMATS else 'apitrace'}")  # in any packing
    return cast(Reader, module.open_reader(path, name or str(path), timeout))


def calls(path: Path, first: int = 0, last: int | None = None) -> Generator[Call, None, None]:
    """The calls numbered `first` to `last`, in the order of their replay. Close it if you leave early."""
    return reader_of(path).calls(first, last)


def facts_of(reader: Reader, path: Path, sha256: str, target: Target | None = None) -> TraceFacts:
    """Ask after reading the landmarks, on the way to which the API is learnt."""
    return TraceFacts(
        format=reader.format,
        sha256=sha256,
        size=path.stat().st_size,
        api=reader.api,
        window_system=reader.window_system,
        header=reader.header,
        window=reader.window(target),
    )


def window_of(path: Path, target: Target | None = None, timeout: float = DEFAULT_TIMEOUT) -> Window:
    """`TraceFacts.window` of an apitrace file, for a record that lacks it."""
    return ApitraceReader(path, str(path), timeout).window(target)


def summarise(path: Path, name: str = "") -> TraceSummary:
    """Read all of an unpacked trace. Damage is listed as a problem, unless no call can be read: that is a StepError."""
    reader = reader_of(path, name)
    errors: list[StepError] = []
    swaps = []
    highest = -1
    unfinished = False
    with _collecting_damage(errors):
        reader.check_whole()
    if errors and kind_of_file(path) == "unknown":  # apitrace would abort on it
        raise errors[0]
    with _collecting_damage(errors):
        for landmark in reader.landmarks():
            highest = max(highest, landmark.number)
            if landmark.is_swap:
                swaps.append(landmark)
    with _collecting_damage(errors):
        for call in reader.calls(first=max(highest, 0)):
            highest = max(highest, call.number)
            unfinished |= call.text.endswith(" incomplete")
    if errors and highest < 0:
        raise errors[0]
    problems = [structs.replace(error.failure.finding, evidence=error.failure.cause) for error in errors[:1]]
    if reader.format == "apitrace" and not errors:
        problems += omissions(path, name or str(path), DEFAULT_TIMEOUT)
    if unfinished or reader.header.get("cleanExit") is False:
        problems.append(_UNCLEAN_EXIT)
    return TraceSummary(
        facts=facts_of(reader, path, sha256_of(path)),
        calls=highest + 1 if reader.lists_calls else None,
        swaps=tuple(swap.number for swap in swaps),
        damage_swaps=sum(swap.with_damage for swap in swaps),
        problems=tuple(problems),
    )


@contextmanager
def _collecting_damage(errors: list[StepError]) -> Iterator[None]:
    try:
        yield
    except StepError as error:
        if error.failure.finding.kind != Kind.TRACE_DAMAGED:
            raise
        errors.append(error)
