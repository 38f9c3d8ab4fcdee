"""Which row speaks for which pair of case and backend."""

import shutil
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

from swapshot.corpus.case import Case
from swapshot.corpus.mistakes import unknown
from swapshot.corpus.settings import Settings
from swapshot.corpus.table import TableRow
from swapshot.downloads.urls import is_url, shown
from swapshot.drivers.variables import expanded
from swapshot.records.outputs import TraceFormat
from swapshot.records.specs import Backend
from swapshot.replayers.registry import replayer_named
from swapshot.traces.formats import format_by_content, format_of, named_format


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
    is_other_format: bool = False  # which is then the reason

    @property
    def case(self) -> Case:
        return self.listing.case


def pair_up(listings: list[Listing], settings: Settings, mistakes: list[str]) -> list[Entry]:
    named: dict[str, set[str]] = defaultdict(set)
    for listing in listings:
        if listing.names_backends:
            named[listing.case.name].update(listing.case.backends)

    absent = {name: _absent_replayer(name, settings) for name in settings.backends}
    entries: dict[tuple[str, str], Entry] = {}
    for listing in listings:
        case = listing.case
        backends = case.backends or tuple(settings.backends)
        if not listing.names_backends:
            backends = tuple(backend for backend in backends if backend not in named[case.name])
        trace_format = _deciding_format(case, backends, settings)
        for backend in dict.fromkeys(backends):
            if backend not in settings.backends:
                mistakes.append(f"{listing.place}: backends: {unknown('backend', backend, settings.backends)}")
            elif earlier := entries.get((case.name, backend)):
                mistakes.append(
                    f"{listing.place}: {case.name!r} on {backend} is already on line {earlier.listing.row.line}: "
                    "rename one, or give the rows different `backends`."
                )
            else:
                entries[case.name, backend] = _entry(
                    listing, backend, settings, trace_format, absent[backend], mistakes
                )
    return [entries[key] for key in sorted(entries)]


def _deciding_format(case: Case, backends: tuple[str, ...], settings: Settings) -> TraceFormat | None:
    """The format for whose sake some of a row's backends are skipped. With None all try, and report what is wrong."""
    known = (settings.backends[name] for name in backends if name in settings.backends)
    replayed = {replayer_named(backend.replayer).TRAITS.format for backend in known}
    path, member = Path(shown(case.trace) if is_url(case.trace) else case.trace), case.trace_file
    if case.expect == "skip" or replayed == {named_format(path, member)}:  # the usual row, which costs no reading
        return None
    guess = format_of(path, member)
    if guess is None or guess in replayed:
        return guess
    # No backend would look at this file, so a name is not enough: it may be missing, or be something else.
    return format_by_content(path, member, settings.limits.for_steps())


def _entry(
    listing: Listing,
    backend: str,
    settings: Settings,
    trace_format: TraceFormat | None,
    absent: str,
    mistakes: list[str],
) -> Entry:
    case, own = listing.case, settings.backends[backend]
    replayer = replayer_named(own.replayer)
    if case.expect == "skip":
        return Entry(listing, backend, case.reason or "The table says skip.")
    if trace_format and trace_format != replayer.TRAITS.format:
        reason = f"{backend} cannot replay traces of {trace_format}: its replayer is {own.replayer}."
        if listing.names_backends:
            mistakes.append(f"{listing.place}: backends: {reason} Take it off this row.")
        return Entry(listing, backend, reason, is_other_format=True)
    wrong = replayer.check_options(case.options)
    if own.devices and replayer.TRAITS.check_on_phone:
        wrong += replayer.TRAITS.check_on_phone(own.mode or backend, case.options)
    mistakes += [f"{listing.place}: options: {mistake}" for mistake in wrong]
    return Entry(listing, backend, absent and f"{backend} is optional, and its replayer {absent} is not installed.")


def _absent_replayer(backend: str, settings: Settings) -> str:
    """Its name, if the backend is optional and this machine lacks it."""
    own = settings.backends[backend]
    if not own.optional or own.devices is not None:
        return ""
    traits = replayer_named(own.replayer).TRAITS
    if programs := (own.program,) if own.program else traits.programs:
        path = expanded(own.env).get("PATH")
        return "" if any(shutil.which(program, path=path) for program in programs) else programs[0]
    # A replayer that is no program on PATH must be asked.
    described = Backend(name=backend, replayer=own.replayer, renderdoc=settings.renderdoc_of(own))
    return traits.title if traits.lacks and traits.lacks(described) else ""
