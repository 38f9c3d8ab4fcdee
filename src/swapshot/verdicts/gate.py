"""The verdicts of a workspace, and whether the selected ones let a merge through."""

from collections.abc import Sequence
from dataclasses import dataclass

from swapshot.plan.pairs import Pair
from swapshot.plan.plan import Plan
from swapshot.verdicts.changes import STOPS_RUN, Change, changes_between
from swapshot.verdicts.judging import judge
from swapshot.verdicts.row import GOOD, Row, Verdict


@dataclass(frozen=True)
class Outcome:
    """What the end of a run prints. It is light enough to hand from one process to another."""

    passed: bool
    headline: str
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
        return Outcome(self.passed, self.headline, rows, self.changes, self.doubts)

    @property
    def headline(self) -> str:
        stoppers, total = len(self.stoppers), len(self.selected)
        pairs = f"{total:,} {'selected ' if total < len(self.verdicts) else ''}pair{'' if total == 1 else 's'}"
        if stoppers:
            since = "" if self.changes is None else " since the baseline"
            return f"Failed: {stoppers:,} of {pairs} need{'s' if stoppers == 1 else ''} attention{since}"
        if self.doubts:
            return "Failed: the build under test is unknown"
        return f"Passed: {pairs} as expected" if self.changes is None else f"Passed: no new failure in {pairs}"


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
