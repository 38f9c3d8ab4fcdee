"""Which row speaks for which pair of case and backend."""

from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

from swapshot.corpus.case import Case
from swapshot.corpus.mistakes import unknown
from swapshot.corpus.settings import Settings
from swapshot.corpus.table import TableRow
from swapshot.replayers.registry import replayer_named
from swapshot.traces.formats import format_of


@dataclass(frozen=True)
class Listing:
    """A row of the table, read."""

    case: Case
    row: TableRow
    place: str  # file:line
    names_backends: bool  # in its own cell, not through `defaults`


@dataclass(frozen=True)
class Entry:
    """A pair, and the row that speaks for it."""

    listing: Listing
    backend: str
    skipped: str  # why it is not run; empty if it is

    @property
    def case(self) -> Case:
        return self.listing.case


def pair_up(listings: list[Listing], settings: Settings, mistakes: list[str]) -> list[Entry]:
    named: dict[str, set[str]] = defaultdict(set)
    for listing in listings:
        if listing.names_backends:
            named[listing.case.name].update(listing.case.backends)

    entries: dict[tuple[str, str], Entry] = {}
    for listing in listings:
        case = listing.case
        backends = case.backends or tuple(settings.backends)
        if not listing.names_backends:
            backends = tuple(backend for backend in backends if backend not in named[case.name])
        for backend in dict.fromkeys(backends):
            if backend not in settings.backends:
                mistakes.append(f"{listing.place}: backends: {unknown('backend', backend, settings.backends)}")
            elif earlier := entries.get((case.name, backend)):
                mistakes.append(
                    f"{listing.place}: {case.name!r} on {backend} is already on line {earlier.listing.row.line}: "
                    "rename one, or give the rows different `backends`."
                )
            else:
                entries[case.name, backend] = _entry(listing, backend, settings.backends[backend].replayer, mistakes)
    return [entries[key] for key in sorted(entries)]


def _entry(listing: Listing, backend: str, replayer_name: str, mistakes: list[str]) -> Entry:
    case, replayer = listing.case, replayer_named(replayer_name)
    if case.expect == "skip":
        return Entry(listing, backend, case.reason or "The table says skip.")
    trace_format = format_of(Path(case.trace), case.trace_file)
    if trace_format and trace_format != replayer.TRAITS.format:
        reason = f"{backend} cannot replay traces of {trace_format}: its replayer is {replayer_name}."
        if listing.names_backends:
            mistakes.append(f"{listing.place}: backends: {reason} Take it off this row.")
        return Entry(listing, backend, reason)
    mistakes += [f"{listing.place}: options: {mistake}" for mistake in replayer.check_options(case.options)]
    return Entry(listing, backend, "")
