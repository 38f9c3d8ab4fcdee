"""The selected pairs on the build that is there now, replayed and scored outside the workspace's own results."""

from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from swapshot.plan import pools
from swapshot.plan.backends import resolve_backends
from swapshot.plan.pairs import Pair
from swapshot.plan.plan import Plan, plan_with
from swapshot.records import layout
from swapshot.records.errors import Failure, Kind, StepError, UsageError, step_error
from swapshot.records.hashes import FileHashes
from swapshot.records.outputs import PairRecords
from swapshot.records.specs import Steps
from swapshot.steps.chain import moved, run_steps
from swapshot.verdicts.log_rules import breach_in

Key = tuple[str, str]  # case and backend


class PairResult(NamedTuple):
    failure: Failure | None = None  # of the replay
    picture: str = ""
    mismatch: str = ""  # what is wrong with the picture
    builds: dict[str, str] = {}

    @property
    def problem(self) -> str:
        return self.failure.cause if self.failure else self.mismatch


class Replays:
    def __init__(self, plan: Plan, pairs: list[Pair], folder: Path) -> None:
        """The traces are mapped at once, so that a mistake in them costs no build."""
        self._corpus, self._traces = plan.corpus, folder / "traces"
        self._steps = {(pair.case, pair.backend): pair.steps for pair in pairs if pair.steps}
        self.keys = list(self._steps)
        for steps in self._steps.values():
            try:
                run_steps(
                    PairRecords(), *(moved(spec, self._traces / spec.digest) for spec in (steps.unpack, steps.map_swap))
                )
            except StepError as error:
                raise _mistake(steps, error.failure) from None

    def run(self, keys: list[Key], folder: Path) -> dict[Key, PairResult]:
        hashes = FileHashes()
        builds = resolve_backends(self._corpus.settings, {backend for _, backend in keys}, hashes)
        plan = plan_with(self._corpus, builds, hashes)
        for phones in filter(None, (build.backend.phones for build in builds.values())):
            pools.restore(phones)
        pairs = {(pair.case, pair.backend): pair for pair in plan.pairs}
        return {key: self._run(plan, pairs[key], folder / pairs[key].folder.relative_to(layout.PAIRS)) for key in keys}

    def _run(self, plan: Plan, pair: Pair, folder: Path) -> PairResult:
        steps, build, found = pair.steps, plan.build_for(pair), PairRecords()
        assert steps
        if _inputs(steps) != _inputs(self._steps[pair.case, pair.backend]):
            raise UsageError(
                f"The trace or golden of {pair.case} changes from commit to commit. "
                "Bisect in a checkout that is apart from the workspace, such as one from `git worktree add`."
            )
        if absent := (*build.absent, *build.absent_here):
            return PairResult(step_error(absent[0], kind=Kind.DRIVER_NOT_FOUND, blame="config", remedy="").failure)
        score = moved(steps.score, folder)
        map_record = moved(steps.map_swap, self._traces / steps.map_swap.digest).record
        try:
            run_steps(found, replace(moved(steps.replay, folder), map_record=map_record))
        except StepError as error:
            if error.failure.is_lost:
                raise
            return PairResult(error.failure)
        assert found.replay
        own, result = (
            plan.corpus.settings.backends[pair.backend],
            PairResult(None, found.replay.actual, "", found.replay.builds),
        )
        if breach := breach_in(Path(moved(steps.replay, folder).log), own.forbid_log, own.require_log):
            return result._replace(failure=breach)
        try:
            run_steps(found, score)
        except StepError as error:  # at the good end this is a mistake, and later it is the picture's size
            return result._replace(failure=error.failure)
        assert found.score
        return result._replace(mismatch=found.score.cause)


def _inputs(steps: Steps) -> list[str]:
    return [sha256 for _, sha256 in (steps.replay.inputs | steps.score.inputs).values()]


def _mistake(steps: Steps, failure: Failure) -> UsageError:
    return UsageError(f"{steps.replay.case}: {failure.cause} {failure.finding.remedy}")
