"""The verdicts of a workspace, and whether the selected ones let a merge through."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from swapshot.plan.pairs import Pair
from swapshot.plan.plan import Plan
from swapshot.verdicts.changes import STOPS_RUN, Change, changes_between
from swapshot.verdicts.judging import judge
from swapshot.verdicts.row import GOOD, PairStatus, Row, Verdict


@dataclass(frozen=True)
class Outcome:
    """What the end of a run prints. It is light enough to hand from one process to another."""

    passed: bool
    headline: str
    outside_selection: str
    rows: list[Row]
    changes: list[Change] | None
    doubts: list[str]


@dataclass(frozen=True)
class Gate:
    verdicts: list[Verdict]  # of every pair
    selected: list[Verdict]
    changes: list[Change] | None  # of the selected pairs since the baseline, if there is one
    doubts: list[str]  # why the verdicts may be of another build than the one under test

    @property
    def stoppers(self) -> list[Row]:
        """The rows that make the exit code 1."""
        if self.changes is None:
            return [verdict.row for verdict in self.selected if verdict.row.status not in GOOD]
        return [change.row for change in self.changes if change.kind in STOPS_RUN]

    @property
    def passed(self) -> bool:
        return not self.stoppers and not self.doubts

    @property
    def outcome(self) -> Outcome:
        rows = [verdict.row for verdict in self.selected]
        return Outcome(self.passed, self.headline, self.outside_selection, rows, self.changes, self.doubts)

    @property
    def result(self) -> Literal["passed", "only the selection passed", "failed"]:
        if not self.passed:
            return "failed"
        return "only the selection passed" if self._unselected.keys() - {*GOOD, "pending"} else "passed"

    @property
    def headline(self) -> str:
        stoppers, is_partial = len(self.stoppers), len(self.selected) < len(self.verdicts)
        pairs = count_pairs(len(self.selected), "selected pair" if is_partial else "pair")
        if stoppers:
            since = "" if self.changes is None else " since the baseline"
            detail = f"{stoppers:,} of {pairs} {_need(stoppers)} attention{since}"
        elif self.doubts:
            detail = "the build under test is unknown"
        else:
            detail = f"{pairs} as expected" if self.changes is None else f"no new failure in {pairs}"
        return ". ".join(filter(None, [f"{self.result.capitalize()}: {detail}", self.outside_selection]))

    @property
    def outside_selection(self) -> str:
        """What is wrong with the other pairs, if anything. It has no effect on the exit code."""
        statuses = self._unselected
        pending = statuses.pop("pending", 0)
        failing = sum(count for status, count in statuses.items() if status not in GOOD)
        parts = [f"{failing:,} {_need(failing)} attention"] if failing else []
        parts += [f"{pending:,} {'has' if pending == 1 else 'have'} not run"] if pending else []
        others = count_pairs(len(self.verdicts) - len(self.selected), "other pair")
        return f"Of {others}, {' and '.join(parts)}" if parts else ""

    @property
    def _unselected(self) -> Counter[PairStatus]:
        return Counter(one.row.status for one in self.verdicts) - Counter(one.row.status for one in self.selected)


def count_pairs(count: int, noun: str = "pair") -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def _need(count: int) -> str:
    return "needs" if count == 1 else "need"


def judge_all(plan: Plan, selected: Sequence[Pair], run_in_progress: bool, baseline: Sequence[Row] | None) -> Gate:
    verdicts = [judge(plan, pair, run_in_progress) for pair in plan.pairs]
    keys = {(pair.case, pair.backend) for pair in selected}
    chosen = [verdict for verdict in verdicts if (verdict.row.case, verdict.row.backend) in keys]
    changes = None
    if baseline is not None:
        every_change = changes_between(baseline, [verdict.row for verdict in verdicts])
        changes = [c for c in every_change if c.kind == "removed" or (c.row.case, c.row.backend) in keys]
    pools = {pair.backend: plan.builds[pair.backend].pool for pair in selected if pair.steps}
    doubts = [f"{name}: {pool.unknown_build}" for name, pool in pools.items() if pool and pool.unknown_build]
    return Gate(verdicts, chosen, changes, doubts)
