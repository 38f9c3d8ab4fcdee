"""The invocation of Snakemake that brings pairs up to date."""

import sys
from pathlib import Path

from msgspec.structs import replace

from swapshot.plan.current import outdated_records
from swapshot.plan.merging import note_builds
from swapshot.plan.pairs import Pair
from swapshot.plan.plan import Plan, discard_disturbed
from swapshot.records import layout
from swapshot.records.errors import UsageError
from swapshot.report.baseline import read_summary
from swapshot.report.outcome import judge_all
from swapshot.report.summary import discard_summary, summarise, write_summary
from swapshot.run.jobs import Job, jobs_of
from swapshot.run.order import Ending, Order

_BASELINE_COPY = layout.STATE / "baseline.csv"


class Updating:
    def __init__(self, plan: Plan, pairs: list[Pair], order: Order) -> None:
        self._plan, self._pairs, self._order = plan, pairs, order
        self._baseline = read_summary(Path(order.baseline)) if order.baseline else None
        self.backends = {pair.backend for pair in pairs if pair.steps}

    def jobs(self) -> dict[str, Job]:
        return jobs_of(self._plan)

    def targets(self) -> list[str]:
        """Every record, lest a failed step hide behind an old score."""
        return list(dict.fromkeys(spec.record for pair in self._pairs if pair.steps for spec in pair.steps.all()))

    def outdated_records(self) -> set[str]:
        if mistakes := [mistake for name in sorted(self.backends) for mistake in self._plan.builds[name].absent]:
            raise UsageError(*mistakes)
        return outdated_records(self._plan, self._pairs, self._order.redo and self._order.stage == "run")

    def begin(self) -> None:
        if self._order.question and self._order.baseline:  # it may be the very summary that this run replaces
            _BASELINE_COPY.write_bytes(Path(self._order.baseline).read_bytes())
        discard_summary()

    def finish(self, interrupted: bool) -> Ending:
        plan, order = self._plan, self._order
        if changed := discard_disturbed(plan):
            print(f"{', '.join(changed[:3])} changed during the run: run again.", file=sys.stderr)
        note_builds(plan.corpus.settings, plan.builds, self.backends)
        if interrupted or not order.question:
            code = summarise(plan, self._pairs, baseline=self._baseline)
            return Ending(code if code or order.baseline else None)
        write_summary(plan)
        follows = replace(order, stage="diagnose")
        if order.stage == "run":
            code = int(not judge_all(plan, self._pairs, False, self._baseline).passed)
            follows = replace(follows, exit_code=code, baseline=order.baseline and str(_BASELINE_COPY))
        return Ending(follows.exit_code, follows)
