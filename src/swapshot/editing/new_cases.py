"""The cases that `add` is asked for: their names, and all that can be checked without a replay."""

import os
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from pydantic import ValidationError

from swapshot.corpus.case import Case
from swapshot.corpus.load import Corpus
from swapshot.corpus.mistakes import sentences, unknown
from swapshot.corpus.pairing import Listing
from swapshot.corpus.settings import Settings
from swapshot.editing.naming import from_workspace, split_suffixes
from swapshot.editing.packing import holds
from swapshot.editing.table_edit import Cells
from swapshot.escapes import is_utf8
from swapshot.plan.backends import Build, resolve_backends
from swapshot.records.errors import UsageError
from swapshot.records.hashes import FileHashes
from swapshot.replayers.registry import replayer_named
from swapshot.traces.formats import format_of

_TARGET_COLUMNS = ("target_call", "target_swap")


@dataclass(frozen=True)
class NewCase:
    cells: Cells
    case: Case
    build: Build  # makes the golden


@dataclass
class Intake:
    """Each of the rows that were asked for is in one of these."""

    new: list[NewCase] = field(default_factory=list)
    listed: list[Listing] = field(default_factory=list)  # the row that the table already has for it
    refused: list[tuple[str, UsageError]] = field(default_factory=list)  # with the case's name


def asked_rows(
    traces: Sequence[Path], name: str | None, member: str | None, calls: Sequence[int], swaps: Sequence[int]
) -> list[Cells]:
    """One for each trace and target."""
    paths = list({os.path.abspath(path): from_workspace(path) for path in traces}.values())  # noqa: PTH100 (keep links)
    if name is not None and len(paths) > 1:
        raise UsageError(f"--name cannot name {len(paths)} traces. Leave it out, or add them one at a time.")
    stems = _distinct_stems(paths, member) if name is None else [name]
    targets = _targets(list(dict.fromkeys(calls)), list(dict.fromkeys(swaps)))
    chosen = {} if member is None else {"trace_file": member}
    return [
        {"name": stem + ending, "trace": path.as_posix(), **chosen, **target}
        for path, stem in zip(paths, stems, strict=True)
        for ending, target in targets.items()
    ]


def _distinct_stems(paths: list[Path], member: str | None) -> list[str]:
    """Traces of one name get the part of their paths that differs: `a/x.trace` and `b/x.trace` are a-x and b-x."""
    places = {path: Path(os.path.normpath(path.absolute() / (member or ""))) for path in paths}
    namesakes = defaultdict(list)
    for place in places.values():
        namesakes[split_suffixes(place.name)[0]].append(place.parent)
    stems = []
    for place in places.values():
        stem = split_suffixes(place.name)[0]
        folders = place.parent.relative_to(os.path.commonpath(namesakes[stem])).parts
        stems.append("-".join([*(split_suffixes(folder)[0] for folder in folders), stem]))
    return stems


def _targets(calls: list[int], swaps: list[int]) -> dict[str, Cells]:
    """By what each adds to the case's name."""
    given = [(kind, number) for kind, numbers in (("call", calls), ("swap", swaps)) for number in numbers]
    if len(calls) <= 1 and len(swaps) <= 1:
        return {"": {f"target_{kind}": number for kind, number in given}}
    if calls and swaps:
        raise UsageError("--target-call and --target-swap together describe one target. For several, use only one.")
    return {f"-{kind}{number}": {f"target_{kind}": number} for kind, number in given}


def take_in(corpus: Corpus, rows: list[Cells], backend: str) -> Intake:
    settings, intake = corpus.settings, Intake()
    if backend and backend not in settings.backends:
        raise UsageError(f"--backend: {unknown('backend', backend, settings.backends)}")
    listings = defaultdict(list)
    for entry in corpus.entries:
        listings[entry.case.name].append(entry.listing)
    builds: dict[str, Build] = {}
    for cells in rows:
        try:
            case = _case_of(settings, cells)
            if case.name in listings:
                intake.listed.append(_same_case(listings[case.name], case, cells))
                continue
            if rival := next((new.case.trace for new in intake.new if new.case.name == case.name), None):
                raise UsageError(
                    f"{case.trace}: {rival} also gets the name {case.name!r}. Add it separately, with --name."
                )
            maker = _golden_backend(settings, case, backend)
            if maker not in builds:
                builds |= resolve_backends(settings, {maker}, FileHashes())
            if absent := builds[maker].absent + builds[maker].with_env(case.env).absent_here:
                raise UsageError(*absent)
            intake.new.append(NewCase(cells, case, builds[maker]))
        except UsageError as error:
            intake.refused.append((str(cells["name"] or cells["trace"]), error))
    return intake


def _case_of(settings: Settings, cells: Cells) -> Case:
    trace, defaults = cells["trace"], settings.defaults
    if not os.path.isfile(str(trace)):  # noqa: PTH113 (Path.is_file raises for a folder that is closed to us)
        raise UsageError(f"{trace}: no such file. Give the path of a trace or an archive, from the workspace.")
    if not all(is_utf8(str(cell)) for cell in cells.values()):
        raise UsageError(f"{trace}: its path or name is not UTF-8, so the table could not hold it. Rename it.")
    try:
        case = Case.model_validate({key: getattr(defaults, key) for key in defaults.model_fields_set} | dict(cells))
    except ValidationError as error:
        raise UsageError(*(f"{trace}: {keys[0]}: {sentence}" for keys, sentence in sentences(error, Case))) from error
    if not case.name or case.name != case.name.strip() or case.name.lstrip('"').startswith("#"):
        remedy = "Give a --name that does not start with # and has no space at either end."
        raise UsageError(f"{trace}: {case.name!r} cannot name a case. {remedy}")
    return case


def _same_case(namesakes: list[Listing], case: Case, cells: Cells) -> Listing:
    """The row with this content and the target that was asked for, if one was. So an `add` can be repeated."""
    columns = ["trace_file", *(column for column in _TARGET_COLUMNS if column in cells)]
    for listing in {listing.place: listing for listing in namesakes}.values():
        is_alike = all(getattr(listing.case, column) == getattr(case, column) for column in columns)
        if is_alike and holds(Path(listing.case.trace), Path(case.trace)):
            return listing
    raise UsageError(
        f"{namesakes[0].place}: there is already a case {case.name!r}, with another trace or target. "
        f"Add {case.trace} with another --name."
    )


def _golden_backend(settings: Settings, case: Case, asked: str) -> str:
    trace_format = format_of(Path(case.trace), case.trace_file)
    able = [
        name
        for name, own in settings.backends.items()
        if trace_format in (None, replayer_named(own.replayer).TRAITS.format)
    ]
    what = f"{case.trace}, a trace of {trace_format}"
    if not able:
        raise UsageError(f"No backend can replay {what}. Add a backend for that format to config/config.yaml.")
    if asked and asked not in able:
        raise UsageError(f"{asked} cannot replay {what}. Give a --backend that can: {', '.join(able)}.")
    if not asked and settings.reference not in able and len(able) > 1:
        raise UsageError(f"Which backend makes the golden? Give --backend ({', '.join(able)}), or set `reference`.")
    return asked or (settings.reference if settings.reference in able else able[0])
