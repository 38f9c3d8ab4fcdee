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
from swapshot.records import layout
from swapshot.records.errors import Kind, UsageError
from swapshot.records.outputs import ReplayRecord, ScoreRecord
from swapshot.records.selection import Selection
from swapshot.verdicts.judging import judge
from swapshot.verdicts.row import Row, Verdict

_UNUSABLE_GOLDEN = (Kind.IMAGE_MISSING, Kind.IMAGE_UNREADABLE, Kind.SIZE_MISMATCH)
_PASSING = "It already passes. To make its picture the golden anyway, add --refresh."
_NOT_PASSING = "It does not pass. If its picture is right, accept it without --refresh."
_NOT_RUN = "It has no result for the current settings. Run `swapshot run` first."
_EXPECTED_TO_FAIL = "The cases table expects it to fail. To accept its picture anyway, name it with --pair."


@dataclass(frozen=True)
class Candidate:
    entry: Entry
    replay: ReplayRecord
    score: ScoreRecord


@dataclass
class Choice:
    """What `accept` does with each selected pair. Those that need no mention are left out."""

    candidates: list[Candidate] = field(default_factory=list)
    exact: list[Candidate] = field(default_factory=list)  # they pass, and have nothing to refresh
    refused: dict[PairKey, str] = field(default_factory=dict)  # with the reason, as in `left_alone`
    left_alone: dict[PairKey, str] = field(default_factory=dict)


def choose_pictures(
    plan: Plan, selection: Selection, named: Sequence[PairKey], *, alternate: bool, refresh: bool, running: bool
) -> Choice:
    """`named` pairs come on top of what the filters select. With neither, all pairs are selected.

    A `refresh` takes only passing pairs, so that it cannot make a golden of a wrong picture on the way.
    """
    entries = {pair_key(entry): entry for entry in plan.corpus.entries}
    _refuse_unknown(named, entries)
    wanted = set(named)
    if not named or selection != Selection():
        wanted.update((pair.case, pair.backend) for pair in select(plan, selection))
    choice = Choice()
    for pair in plan.pairs:
        if (key := (pair.case, pair.backend)) in wanted and pair.steps:
            verdict = judge(plan, pair, running)
            if key in named or not (verdict.row.status == "xfail" and verdict.row.failed_step):  # a known error
                _place(choice, entries[key], verdict, key in named, alternate, refresh)
    return choice


def _place(choice: Choice, entry: Entry, verdict: Verdict, is_named: bool, alternate: bool, refresh: bool) -> None:
    key, status, replay, score = pair_key(entry), verdict.row.status, verdict.current.replay, verdict.current.score
    if status == "xpass":
        choice.left_alone[key] = verdict.row.cause
    elif verdict.row.failed_step:
        choice.refused[key] = _why_not(verdict.row)
    elif status == "pending" or not replay or not score:
        choice.refused[key] = _NOT_RUN
    elif status == "pass" and not _differs(score):
        choice.exact.append(Candidate(entry, replay, score))
    elif (status == "pass") != refresh:
        if is_named or refresh:
            choice.left_alone[key] = _NOT_PASSING if refresh else _PASSING
    elif entry.case.expect == "fail" and not is_named:
        choice.left_alone[key] = _EXPECTED_TO_FAIL
    elif alternate and entry.case.checksum:
        choice.refused[key] = "It is judged by a checksum, which can have no alternate. Leave out --alternate."
    else:
        choice.candidates.append(Candidate(entry, replay, score))


def changed_since_review(plan: Plan, reviewed: Sequence[tuple[PairKey, str]]) -> dict[PairKey, str]:
    """The pairs whose current picture does not have the SHA-256 given for it, each with what to do about that."""
    pairs = {(pair.case, pair.backend): pair for pair in plan.pairs}
    changed = {}
    for key, digest in reviewed:
        row = judge(plan, pairs[key], run_in_progress=False).row
        if not row.actual:
            changed[key] = (
                "The picture that you reviewed is no longer current. Run `swapshot run`, and review it again."
            )
        elif not row.actual_sha256.startswith(digest.lower()):
            changed[key] = (
                f"Its picture has changed since you reviewed it: the SHA-256 now starts with "
                f"{row.actual_sha256[: len(digest)]}, not {digest}. Reload {layout.REPORT}, and review the new picture."
            )
    return changed


def _differs(score: ScoreRecord) -> bool:
    return bool(score.comparison and score.comparison.differing_pixels)


def exact_sharers(choice: Choice) -> list[Candidate]:
    """The selected pairs that have exactly the golden which a candidate would replace for all."""
    replaced = {comparison_of(candidate.entry) for candidate in choice.candidates}
    return [candidate for candidate in choice.exact if comparison_of(candidate.entry) in replaced]


def refuse_blank(choice: Choice, corpus: Corpus, shared: bool) -> None:
    """A shared golden must also show something in the `crop` of each backend that gets it."""
    sharers = defaultdict(list)
    for entry in corpus.entries:
        sharers[comparison_of(entry)].append(entry)
    for candidate in list(choice.candidates):
        entries = sharers[comparison_of(candidate.entry)] if shared else [candidate.entry]
        reasons = (why_blank(candidate.replay, entry.case, corpus.settings.limits.image_pixels) for entry in entries)
        if reason := next(filter(None, reasons), ""):
            advice = better_target(candidate.replay, "the case's `target_swap`", "`target_call`")
            choice.candidates.remove(candidate)
            choice.refused[pair_key(candidate.entry)] = f"{reason} {advice}"


def comparison_of(entry: Entry) -> tuple[object, ...]:
    """Equal for the backends of a case that hold the same frame against the same goldens."""
    case = entry.case
    return case.name, case.trace, case.trace_file, case.target_call, case.target_swap, case.golden, case.checksum


def _why_not(error: Row) -> str:
    reason = f"It is an error: {error.cause} {error.remedy}"
    if error.failed_step == "score" and error.kind in _UNUSABLE_GOLDEN:
        reason += " To make its picture the golden, empty its `golden` cell, run `swapshot run`, and accept again."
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
