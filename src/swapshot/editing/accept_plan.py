"""Work out what accepting some pictures changes, so that no other pair is judged differently. Nothing is written."""

import stat
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from swapshot.corpus.load import Corpus
from swapshot.corpus.pairing import Entry
from swapshot.downloads.urls import is_url, shown
from swapshot.editing.candidates import Candidate, comparison_of
from swapshot.editing.naming import GOLDENS, free_path, from_workspace
from swapshot.editing.staging import PairKey, pair_key
from swapshot.editing.table_edit import TableEdit
from swapshot.editing.wording import counted
from swapshot.plan.names import case_folders, file_name
from swapshot.records import layout
from swapshot.records.errors import UsageError


@dataclass(frozen=True)
class GoldenChange:
    """One picture, and the backends of a case that will be judged by it."""

    source: Candidate
    entries: list[Entry]
    golden: Path | None  # where the picture goes; None for a case that has only a checksum
    goldens: tuple[str, ...]  # all of theirs, afterwards

    @property
    def overwrites(self) -> bool:
        return any(Path(golden) == self.golden for golden in self.source.entry.case.golden)

    @property
    def file(self) -> Path | None:
        """What is written. A golden that is a link stays one."""
        return from_workspace(self.golden.resolve()) if self.golden and self.golden.is_symlink() else self.golden


@dataclass(frozen=True)
class AcceptPlan:
    changes: list[GoldenChange]
    edit: TableEdit
    cells: dict[PairKey, dict[str, str]]  # that change, for every pair of `changes`
    own_rows: list[PairKey]  # the pairs that leave a row which they shared


def plan_accept(corpus: Corpus, candidates: list[Candidate], *, alternate: bool, shared: bool) -> AcceptPlan:
    by_case = defaultdict(list)
    for entry in corpus.entries:
        # One that cannot replay the trace's format will never be judged.
        if not entry.skipped or entry.case.expect == "skip":
            by_case[entry.case.name].append(entry)
    files = _GoldenFiles(corpus, by_case)
    changes = []
    for group in _groups(candidates, corpus.settings.reference, shared):
        source, entries = group[0], [candidate.entry for candidate in group]
        if shared:
            entries = [
                entry
                for entry in by_case[source.entry.case.name]
                if comparison_of(entry) == comparison_of(source.entry)
            ]
        changes.append(files.change(source, entries, alternate))

    accepted = {pair_key(candidate.entry) for candidate in candidates}
    cells = {
        pair_key(entry): _cells(corpus, change, entry, pair_key(entry) in accepted)
        for change in changes
        for entry in change.entries
    }
    edit = TableEdit(corpus.table)
    rows = defaultdict(list)
    for entry in (entry for entries in by_case.values() for entry in entries):
        rows[entry.listing.row.line].append(entry)
    own_rows = [key for entries in rows.values() for key in _edit_row(edit, entries, cells, corpus.settings.reference)]
    return AcceptPlan(changes, edit, cells, own_rows)


def describe(planned: AcceptPlan) -> Iterator[str]:
    for change in planned.changes:
        case = change.source.entry.case
        yield f"{case.name} on {', '.join(entry.backend for entry in change.entries)}:"
        if change.golden:
            golden = change.golden if change.file == change.golden else f"{change.file} (behind {change.golden})"
            yield f"  {'replace' if change.overwrites else 'add'} {golden}, from {change.source.replay.actual}"
        if (found := change.source.score.comparison) and found.matches:  # no failure has shown how far it moves
            yield f"  it differs from {change.source.score.golden} in {counted(found.differing_pixels, 'pixel')}"
        if case.checksum:
            yield f"  set the checksum {change.source.score.checksum} in place of {case.checksum}"
        if dropped := [_named(golden) for golden in case.golden if golden not in change.goldens]:
            yield f"  stop comparing it with {', '.join(dropped)}, which is left unchanged"
        for key in map(pair_key, change.entries):
            if key in planned.own_rows:
                yield f"  give {key[1]} a row of its own in the cases table"
            if "expect" in planned.cells[key]:
                yield f"  expect {key[1]} to pass"


def _named(golden: str) -> str:
    return shown(golden) if is_url(golden) else golden


def _groups(candidates: list[Candidate], reference: str, shared: bool) -> list[list[Candidate]]:
    """Those that can go on sharing a golden. The reference comes last, and so inherits a file that all others left."""
    tests: dict[object, dict[str, list[Candidate]]] = defaultdict(lambda: defaultdict(list))
    for candidate in candidates:
        tests[comparison_of(candidate.entry)][candidate.replay.actual_sha256].append(candidate)
    disputes = [[group[0].entry for group in pictures.values()] for pictures in tests.values() if len(pictures) > 1]
    if shared and disputes:
        raise UsageError(
            *(
                f"--shared: {entries[0].case.name} has different pictures on "
                f"{' and '.join(entry.backend for entry in entries)}. Select only one of them."
                for entries in disputes
            )
        )
    groups = [group for pictures in tests.values() for group in pictures.values()]
    return sorted(groups, key=lambda group: (group[0].entry.case.name, reference in [c.entry.backend for c in group]))


class _GoldenFiles:
    """Who is judged by each file, however its path is spelt, while pairs move to files of their own."""

    def __init__(self, corpus: Corpus, by_case: dict[str, list[Entry]]) -> None:
        self._by_case, self._stems = by_case, case_folders(by_case)
        self._users: dict[Path, set[PairKey]] = defaultdict(set)
        for entry in (entry for entries in by_case.values() for entry in entries):
            for golden in entry.case.golden:
                self._users[Path(golden).resolve()].add(pair_key(entry))
        for golden in corpus.settings.defaults.golden:
            self._users[Path(golden).resolve()].add(("", ""))  # every row that is still to come

    def change(self, source: Candidate, entries: list[Entry], alternate: bool) -> GoldenChange:
        case, keys = source.entry.case, set(map(pair_key, entries))
        if case.checksum and not case.golden:
            return GoldenChange(source, entries, None, ())
        kept = case.golden if alternate else ()
        for golden in set(case.golden) - set(kept):
            self._users[Path(golden).resolve()] -= keys
        path = Path(source.score.golden)  # the closest
        # A download lies behind a link that `clean` removes and a fetch replaces.
        is_local = bool(case.golden) and not path.is_relative_to(layout.FETCHED)
        if not is_local or self._users[path.resolve()] or not _may_replace(path):
            stem = self._stems[case.name]
            if case.golden or len(entries) < len(self._by_case[case.name]):
                stem += f".{file_name(source.entry.backend)}"
            path = free_path(path.parent if is_local else GOLDENS, stem, ".png", self._users)
        self._users[path.resolve()] |= keys
        return GoldenChange(source, entries, path, (*kept, path.as_posix()))


def _may_replace(golden: Path) -> bool:
    """Not behind a link into a store of read-only files, such as git-annex's, where a file's name is its hash."""
    is_stored = golden.is_symlink() and not golden.stat().st_mode & stat.S_IWUSR
    return golden.suffix.lower() == ".png" and not is_stored


def _cells(corpus: Corpus, change: GoldenChange, entry: Entry, accepted: bool) -> dict[str, str]:
    cells = {}
    if change.goldens != entry.case.golden:
        cells["golden"] = "|".join(change.goldens)
    if entry.case.checksum != change.source.score.checksum:
        cells["checksum"] = change.source.score.checksum
    if accepted and entry.case.expect == "fail":
        cells |= {"expect": "" if corpus.settings.defaults.expect == "pass" else "pass", "reason": ""}
    return cells


def _edit_row(
    edit: TableEdit, entries: list[Entry], cells: dict[PairKey, dict[str, str]], reference: str
) -> list[PairKey]:
    """Split a row by what its backends need, and give the pairs that leave it."""
    parts: dict[tuple[tuple[str, str], ...], list[str]] = defaultdict(list)
    for entry in entries:
        parts[tuple(cells.get(pair_key(entry), {}).items())].append(entry.backend)
    listing = entries[0].listing
    staying = min(parts, key=lambda items: (bool(items), reference not in parts[items]))
    changed = dict(staying)
    del parts[staying]
    leaving = [backend for backends in parts.values() for backend in backends]
    if leaving and listing.names_backends:
        names = listing.case.backends or [entry.backend for entry in entries]
        changed["backends"] = "|".join(name for name in names if name not in leaving)
    for items, backends in parts.items():
        edit.copy(listing.row, {**dict(items), "backends": "|".join(backends)})
    if changed:
        edit.change(listing.row, changed)
    return [(listing.case.name, backend) for backend in leaving]
