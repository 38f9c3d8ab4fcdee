"""What changed between two summaries, and which of it stops a merge."""

from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple, get_args

from swapshot.escapes import printable
from swapshot.records.errors import Kind
from swapshot.triage.signature import without_variable_parts
from swapshot.verdicts.row import Row
from swapshot.verdicts.worsening import doubled_faults

ChangeKind = Literal[
    "new failure",
    "not judged",
    "still not judged",
    "known failure",
    "no longer checked",
    "removed",
    "fixed",
    "added",
    "score drift",
    "slower",
    "other renderer",
]
KINDS: tuple[ChangeKind, ...] = get_args(ChangeKind)  # in the order to show them

# `compare` cannot know which pairs were meant to run. `run` does, so there none may go without a verdict.
STOPS_COMPARE: tuple[ChangeKind, ...] = ("new failure", "not judged")
STOPS_RUN: tuple[ChangeKind, ...] = (*STOPS_COMPARE, "still not judged")
STOPS_STRICT: tuple[ChangeKind, ...] = (*STOPS_RUN, "no longer checked", "removed")

_SCORE_DRIFT = 0.001
_TILE_DRIFT = 0.05
_SLOWER_FACTOR = 1.5
_SLOWER_SECONDS = 1.0  # short replays vary by more than any factor
_FAILING = ("error", "fail", "new")
_RIGHT = ("pass", "xpass")


class Change(NamedTuple):
    kind: ChangeKind
    row: Row  # the new one, unless the pair was removed
    detail: str


def changes_between(old: Sequence[Row], new: Sequence[Row]) -> list[Change]:
    """A pair may be in several, such as a known failure whose score has drifted."""
    from swapshot.verdicts.table import PAIR, table_of  # pandas is slow to start, and most runs have no baseline

    before, after = (table_of(rows, PAIR).reset_index(names=side) for side, rows in (("old", old), ("new", new)))
    places = after.merge(before, how="outer", on=PAIR)[["old", "new"]].fillna(-1).astype(int)
    changes: list[Change] = []
    for was, now in places.itertuples(index=False):
        if now < 0:
            changes.append(Change("removed", old[was], f"was {old[was].status}"))
        else:
            changes += _changes(old[was] if was >= 0 else None, new[now])
    return sorted(changes, key=lambda change: KINDS.index(change.kind))


def score_of(row: Row) -> float | None:
    """The value that the threshold is held against."""
    return row.ssim if row.metric != "ssim_global" and row.ssim is not None else row.ssim_global


def is_judged(row: Row) -> bool:
    """A pair that never ran, or lost its phone, says nothing about the build under test."""
    lost = row.status == "error" and (row.blame == "device" or row.kind == Kind.INTERRUPTED)
    return row.status != "pending" and not lost


def _changes(old: Row | None, new: Row) -> Iterator[Change]:
    doubled = doubled_faults(old, new) if old else ""
    kind = "new failure" if doubled else _verdict_change(old, new)
    if kind:
        step = f"{old.status if old else 'absent'} -> {new.status}"
        step += f", at least twice as wrong ({doubled})" if doubled else ""
        yield Change(kind, new, f"{step}: {new.cause}" if new.cause else step)
    if not old:
        yield Change("added", new, new.status)
        return
    if kind in (None, "known failure") and (drift := _drift(old, new)):
        yield Change("score drift", new, drift)
    before, after = old.replay_seconds, new.replay_seconds
    if before is not None and after and after >= max(before * _SLOWER_FACTOR, before + _SLOWER_SECONDS):
        yield Change("slower", new, f"{before:.1f} s -> {after:.1f} s")
    if other := _other_renderer(old, new):
        yield Change("other renderer", new, other)


def _other_renderer(old: Row, new: Row) -> str:
    """An empty cell tells nothing: the pair did not get that far, or the summary is older than the column."""
    cells = (old.renderer, new.renderer), (old.driver, new.driver)
    spelt = ((printable(before).strip(), printable(after).strip()) for before, after in cells)
    return ", ".join(f"{before} -> {after}" for before, after in spelt if before and after and before != after)


def _verdict_change(old: Row | None, new: Row) -> ChangeKind | None:
    if not is_judged(new):
        if new.image == "mismatch" and not (old and old.image == "mismatch"):
            return "new failure"
        return "still not judged" if old and not is_judged(old) else "not judged"
    if new.status in _FAILING:
        return "known failure" if old and _already_failed_so(old, new) else "new failure"
    if not old:
        return None
    if new.status in _RIGHT:
        if old.image and not new.image:  # it passes as a compute trace does, on reaching its end
            return "no longer checked"
        return "fixed" if old.status in ("error", "fail", "new", "xfail") else None
    return "no longer checked" if old.status not in (new.status, "skipped") else None


def _already_failed_so(old: Row, new: Row) -> bool:
    """One failure must not hide another: a wrong picture does not excuse a crash, nor a bad capture a wrong picture."""
    if new.status == "fail":
        return old.status == "fail" or (old.status == "error" and old.image == "mismatch")
    return old.status == new.status and _is_same_error(old, new) and new.image in (old.image, "match")


def _is_same_error(old: Row, new: Row) -> bool:
    same_evidence = _gist(old.evidence) == _gist(new.evidence)
    if old.tolerance or (old.kind, old.blame) == (new.kind, new.blame):
        return same_evidence and (old.kind, old.blame) == (new.kind, new.blame)
    # Release 0.1 wrote no `tolerance`, and had other kinds for some failures. What the trace lacks, it lacked then too.
    same_ending = old.failed_step == new.failed_step and printable(new.cause).startswith(old.cause)
    is_told_better = same_evidence and old.blame == "unknown"
    return is_told_better or (same_ending and (old.kind == Kind.UNKNOWN or new.kind == Kind.UNRECORDED_ARRAYS))


def _gist(text: str) -> str:
    return without_variable_parts(printable(text).strip())


def _drift(old: Row, new: Row) -> str:
    if old.status == new.status == "fail" and score_of(new) is None:  # only the cause tells its checksum
        return "another wrong picture" if old.cause != printable(new.cause) else ""
    measures = [("worst tile", old.worst_tile, new.worst_tile, _TILE_DRIFT)]
    if old.metric == new.metric:
        measures.insert(0, (new.metric or "ssim", score_of(old), score_of(new), _SCORE_DRIFT))
    return ", ".join(
        f"{name} {before:.5f} -> {after:.5f}"
        for name, before, after, least in measures
        if before is not None and after is not None and round(abs(after - before), 9) >= least
    )
