"""What one invocation of Snakemake is for. It is saved, so that its jobs and the command line judge by one plan."""

import pickle
import sys
import time
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeVar

from swapshot.corpus.mistakes import unknown
from swapshot.plan.current import Current, outdated_records, read_current
from swapshot.plan.merging import noting_builds
from swapshot.plan.pairs import Pair
from swapshot.plan.plan import Plan, discard_disturbed
from swapshot.plan.selection import select
from swapshot.plan.upgrade import save_upgraded
from swapshot.records import layout
from swapshot.records.errors import UsageError
from swapshot.records.files import replacing, write_json
from swapshot.records.inquiries import Inquiry
from swapshot.run.inquiries import backends_of, outdated_steps, plan_inquiries, require_reference, steps_of
from swapshot.run.options import SAVED, RunOptions
from swapshot.verdicts.gate import Outcome
from swapshot.verdicts.judging import judge
from swapshot.verdicts.row import Row

S = TypeVar("S", bound=Inquiry)

_OUTCOME = layout.RUN / "outcome.pickle"
_IF_DISTURBED = "run again. If every run changes it, narrow the backend's `watch`."
# When a step is forced, so are those that judge what it makes.
_REDONE_WITH = {
    "replay": ("score", "validate_capture"),
    "capture": ("pull_capture", "validate_capture"),
    "pull_capture": ("validate_capture",),
}


@dataclass
class Agenda:
    plan: Plan
    options: RunOptions
    selected: list[Pair]
    updating: list[Pair]  # none during an inquiry
    baseline: list[Row] | None = None
    inquiries: list[Inquiry] | None = None
    unscored: int = 0  # selected pairs that have no picture to diagnose
    asked: float = field(default_factory=time.time)  # Snakemake takes an input with the old content for an old one

    @property
    def backends(self) -> set[str]:
        """Those that it may replay on."""
        names = {pair.backend for pair in self.updating if pair.steps}
        return names.union(*map(backends_of, self.inquiries or ()))

    def asking(self, shape: type[S]) -> list[S]:
        return [inquiry for inquiry in self.inquiries or () if isinstance(inquiry, shape)]

    @property
    def redoes(self) -> bool:
        return self.options.redo and self.options.stage == "update"

    def take_stock(self, forced: set[str], save_upgrades: bool) -> tuple[list[str], set[str]]:
        """The records that the summary needs, and all that are outdated. A user's rule may ask for any pair's."""
        plan, forced = self.plan, forced | ({"replay", "capture"} if self.redoes else set())
        forced = forced.union(*(_REDONE_WITH.get(step, ()) for step in forced))
        updating = {(pair.case, pair.backend) for pair in self.updating}
        needed: list[str] = []
        outdated: set[str] = set()
        for pair in plan.pairs:
            if not (steps := pair.steps):
                continue
            current, is_updating = read_current(plan, pair, steps), (pair.case, pair.backend) in updating
            outdated |= outdated_records(plan, pair, steps, current)
            if is_updating:
                outdated |= {spec.record for spec in (*steps.fetches.all(), *steps.all()) if spec.step in forced}
                # Under `on-failure`, a new score may call for a capture.
                unwanted = () if current.wants_capture or steps.score.record in outdated else steps.capturing or ()
                needed += [spec.record for spec in steps.all() if spec not in unwanted]
            if save_upgrades:
                save_upgraded(plan.builds[pair.backend], current.upgraded)
        for inquiry in self.inquiries or ():
            needed += [spec.record for spec in steps_of(inquiry)]
            redone = steps_of(inquiry) if self.options.redo else outdated_steps(plan, inquiry, forced)
            outdated |= {spec.record for spec in redone}
        if save_upgrades:
            plan.hashes.save()  # the steps check the same files
        return list(dict.fromkeys(needed)), outdated

    def conclude(self) -> Outcome:
        """Judge, and write the summary."""
        from swapshot.report.summary import write_summary

        plan = self.plan
        if changed := discard_disturbed(plan):
            print(f"{', '.join(changed[:3])} changed during the run: {_IF_DISTURBED}", file=sys.stderr)
        judged = self.selected if self.options.stage == "update" else plan.pairs
        with noting_builds(plan.corpus.settings, plan.builds, {pair.backend for pair in self.updating if pair.steps}):
            outcome = write_summary(plan, judged, baseline=self.baseline).outcome
        with replacing(_OUTCOME) as scratch:
            scratch.write_bytes(pickle.dumps(outcome))
        write_json(layout.GATE, {"passed": outcome.passed})
        return outcome

    def save(self, path: Path) -> None:
        path.write_bytes(pickle.dumps(self))


def load_agenda(path: Path = SAVED) -> Agenda:
    agenda: Agenda = pickle.loads(path.read_bytes())
    return agenda


def final_outcome() -> Outcome:
    """Once Snakemake has ended. After a failed step it has not run the rule `summary`."""
    outcome: Outcome = pickle.loads(_OUTCOME.read_bytes()) if _OUTCOME.exists() else load_agenda().conclude()
    return outcome


def make_agenda(plan: Plan, options: RunOptions) -> Agenda:
    selected, backends = select(plan, options.selection), plan.corpus.settings.backends
    question = options.question or options.minimize or options.bench
    if question and question.reference and question.reference not in backends:
        raise UsageError(f"--reference: {unknown('backend', question.reference, backends)}")
    if options.bench:
        require_reference(plan, options.bench)
    if meant := [word for word in options.targets if any(pair.case == word for pair in plan.pairs)]:
        raise UsageError(f"{meant[0]}: is a case, not a rule or a file. Select it with `--case {meant[0]}`.")
    if not question or options.stage == "update":
        return Agenda(plan, options, selected, selected, _read_baseline(options.baseline))
    verdicts = [judge(plan, pair, run_in_progress=False) for pair in selected if pair.steps]
    unscored = [verdict for verdict in verdicts if not verdict.current.score]
    # A replay that failed may have been on an earlier build.
    unknown_yet = [one.pair for one in unscored if not _failed(one.current) or not options.question]
    if options.stage == "catch-up" and unknown_yet:
        return Agenda(plan, options, selected, unknown_yet)
    return Agenda(
        plan, options, selected, [], inquiries=plan_inquiries(plan, verdicts, options), unscored=len(unscored)
    )


def _read_baseline(path: str) -> list[Row] | None:
    if not path:
        return None
    from swapshot.verdicts.reading import read_rows

    return read_rows(Path(path))


def _failed(current: Current) -> bool:
    """On the way to a score."""
    steps = ("fetch", "unpack", "map_swap", "replay", "score")
    return any(status.failure for step, status in current.unfinished.items() if step in steps)
