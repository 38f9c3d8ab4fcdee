"""Which of the selected pairs have a picture that may become a golden."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

from swapshot.corpus.load import Corpus
from swapshot.corpus.mistakes import unknown
from swapshot.corpus.pairing import Entry
from swapshot.editing.blank import better_target, why_blank
from swapshot.editing.staging import PairKey, pair_key
from swapshot.plan.plan import Plan
from swapshot.plan.selection import select
from swapshot.records.errors import Kind, UsageError
from swapshot.records.outputs import ReplayRecord, ScoreRecord
from swapshot.records.selection import Selection
from swapshot.verdicts.judging import judge
from swapshot.verdicts.row import Row, Verdict

_UNUSABLE_GOLDEN = (Kind.IMAGE_MISSING, Kind.IMAGE_UNREADABLE, Kind.SIZE_MISMATCH)
_PASSING = "It passes. To make its picture the golden all the same, give --refresh."
_NOT_PASSING = "It does not pass. If its picture is right, accept it without --refresh."


@dataclass(frozen=True)
class Candidate:
    entry: Entry
    replay: ReplayRecord
    score: ScoreRecord


@dataclass
class Sorting:
    """The selected pairs, but for those about which there is nothing to say."""

    candidates: list[Candidate] = field(default_factory=list)
    exact: list[Candidate] = field(default_factory=list)  # they pass, and have nothing to refresh
    refused: dict[PairKey, str] = field(default_factory=dict)  # these two say why
    left_alone: dict[PairKey, str] = field(default_factory=dict)


def sort_out(
    plan: Plan, selection: Selection, named: Sequence[PairKey], *, alternate: bool, refresh: bool, running: bool
) -> Sorting:
    """`named` pairs come on top of what the filters select. With neither, all pairs are selected.

    A `refresh` takes only passing pairs, so that it cannot make a golden of a wrong picture on the way.
    """
    entries = {pair_key(entry): entry for entry in plan.corpus.entries}
    _refuse_unknown(named, entries)
    wanted = set(named)
    if not named or selection != Selection():
        wanted.update((pair.case, pair.backend) for pair in select(plan, selection))
    sorting = Sorting()
    for pair in plan.pairs:
        if (key := (pair.case, pair.backend)) in wanted and pair.steps:
            verdict = judge(plan, pair, running)
            if key in named or not (verdict.row.status == "xfail" and verdict.row.failed_step):  # a known error
                _place(sorting, entries[key], verdict, key in named, alternate, refresh)
    return sorting


def _place(sorting: Sorting, entry: Entry, verdict: Verdict, is_named: bool, alternate: bool, refresh: bool) -> None:
    key, status, replay, score = pair_key(entry), verdict.row.status, verdict.current.replay, verdict.current.score
    if status == "xpass":
        sorting.left_alone[key] = verdict.row.cause
    elif verdict.row.failed_step:
        sorting.refused[key] = _why_not(verdict.row)
    elif status == "pending" or not replay or not score:
        sorting.refused[key] = "It has no verdict for the present settings. Use `swapshot run` first."
    elif status == "pass" and not _differs(score):
        sorting.exact.append(Candidate(entry, replay, score))
    elif (status == "pass") != refresh:
        if is_named or refresh:
            sorting.left_alone[key] = _NOT_PASSING if refresh else _PASSING
    elif entry.case.expect == "fail" and not is_named:
        sorting.left_alone[key] = "The table says that its picture is wrong. To accept it, name it with --pair."
    elif alternate and entry.case.checksum:
        sorting.refused[key] = "It is judged by a checksum, which can have no alternate. Leave out --alternate."
    else:
        sorting.candidates.append(Candidate(entry, replay, score))


def _differs(score: ScoreRecord) -> bool:
    return bool(score.comparison and score.comparison.differing_pixels)


def exact_sharers(sorting: Sorting) -> list[Candidate]:
    """The selected pairs that have exactly the golden which a candidate would replace for all."""
    replaced = {comparison_of(candidate.entry) for candidate in sorting.candidates}
    return [candidate for candidate in sorting.exact if comparison_of(candidate.entry) in replaced]


def refuse_blank(sorting: Sorting, corpus: Corpus, shared: bool) -> None:
    """A shared golden must also show something in the `crop` of each backend that gets it."""
    sharers = defaultdict(list)
    for entry in corpus.entries:
        sharers[comparison_of(entry)].append(entry)
    for candidate in list(sorting.candidates):
        entries = sharers[comparison_of(candidate.entry)] if shared else [candidate.entry]
        reasons = (why_blank(candidate.replay, entry.case, corpus.settings.limits.image_pixels) for entry in entries)
        if reason := next(filter(None, reasons), ""):
            advice = better_target(candidate.replay, "the case's `target_swap`", "`target_call`")
            sorting.candidates.remove(candidate)
            sorting.refused[pair_key(candidate.entry)] = f"{reason} {advice}"


def comparison_of(entry: Entry) -> tuple[object, ...]:
    """Equal for the backends of a case that hold the same frame against the same goldens."""
    case = entry.case
    return case.name, case.trace, case.trace_file, case.target_call, case.target_swap, case.golden, case.checksum


def _why_not(error: Row) -> str:
    reason = f"It is an error: {error.cause} {error.remedy}"
    if error.failed_step == "score" and error.kind in _UNUSABLE_GOLDEN:
        reason += " To make its picture the golden, empty its `golden` cell, use `swapshot run`, and accept again."
    return reason


def _refuse_unknown(named: Sequence[PairKey], entries: dict[PairKey, Entry]) -> None:
    mistakes = []
    for case, backend in named:
        if (case, backend) not in entries:
            backends = [listed for name, listed in entries if name == case]
            cases = (name for name, _ in entries)
            what = f"{case}: {unknown('backend', backend, backends)}" if backends else unknown("case", case, cases)
            mistakes.append(f"--pair: {what}")
    if mistakes:
        raise UsageError(*mistakes)
