"""Check both ends, then build and judge each commit that git asks for."""

import shutil
import subprocess
from pathlib import Path

from swapshot.bisecting.marks import mark_of
from swapshot.bisecting.replays import Key, PairResult, Replays
from swapshot.bisecting.repository import Commit, Mark, Repository
from swapshot.escapes import printable
from swapshot.host.processes import child
from swapshot.plan.pairs import Pair
from swapshot.plan.plan import Plan
from swapshot.records import layout
from swapshot.records.errors import Kind, UsageError
from swapshot.records.specs import ScoreSpec

# The build under test did not get to draw.
_NOT_LOADED = (Kind.DRIVER_NOT_FOUND, Kind.LIBRARY_MISSING, Kind.TOOL_MISSING, Kind.WRONG_RENDERER)


class NoAnswerError(Exception):
    """The ends are not one good and one bad commit."""


class Bisection:
    def __init__(self, plan: Plan, pairs: list[Pair], repository: Repository, build: str, build_folder: Path) -> None:
        shutil.rmtree(layout.BISECT, ignore_errors=True)
        layout.BISECT.mkdir(parents=True)
        self._repository, self._command, self._build_folder = repository, build, build_folder
        self._replays = Replays(plan, pairs, layout.BISECT)
        self._scores: dict[Key, ScoreSpec] = {
            (pair.case, pair.backend): pair.steps.score for pair in pairs if pair.steps
        }
        self._steps = 0
        # Of the pairs that pass at one end and fail at the other.
        self._ends: dict[Key, tuple[PairResult, PairResult]] = {}
        self.built: Commit | None = None  # the last whose build was started

    def search(self, good: Commit, bad: Commit) -> list[Commit]:
        """The first bad commit, or those that it hides among."""
        repository = self._repository
        with repository.bisecting():
            self._check_ends(good, bad)
            suspects = repository.mark("bad", bad) or repository.mark("good", good)
            while not suspects:
                commit = repository.next_to_test()
                repository.check_out(commit)
                suspects = repository.mark(self._judge(commit), commit)
        return suspects

    def rebuild(self) -> bool:
        """For the commit that is checked out again, lest the next run test an old one."""
        _say("Building the commit that was checked out before.")
        is_built = self._build(self._repository.commit(), layout.BISECT / "build.log")
        self._repository.set_changes_aside()
        return is_built

    def _check_ends(self, good: Commit, bad: Commit) -> None:
        keys = self._replays.keys
        before = self._end(good, "--good", keys)
        for (case, backend), result in before.items():
            if result.failure and result.failure.finding.blame in ("config", "trace"):
                raise UsageError(f"{case} on {backend}, at {good}: {result.problem} {result.failure.finding.remedy}")
            if result.problem:
                _say(f"  {case} on {backend} fails here already, and is left out: {result.problem}")
        if not (keys := [key for key in keys if not before[key].problem]):
            raise NoAnswerError(f"No selected pair passes at {good}. Give an earlier commit as --good.")
        for (case, backend), result in (after := self._end(bad, "--bad", keys)).items():
            if result.failure and result.failure.finding.kind in _NOT_LOADED:
                raise UsageError(f"{case} on {backend}, at {bad}: {result.problem} {result.failure.finding.remedy}")
            if result.problem:
                _say(f"  {case} on {backend} fails: {result.problem}")
                self._ends[case, backend] = before[case, backend], result
        if not self._ends and all(before[key].builds == after[key].builds for key in keys):
            raise UsageError(
                "The pairs pass at both --good and --bad, and their replays loaded the very same files. "
                "Point the backend's `env` at the output of --build, or give other commits."
            )
        if not self._ends:
            raise NoAnswerError(f"The selected pairs pass at {bad} too. Give a commit at which they fail as --bad.")

    def _end(self, commit: Commit, option: str, keys: list[Key]) -> dict[Key, PairResult]:
        self._repository.check_out(commit)
        folder = self._begin(commit, f" ({option})")
        if not self._build(commit, folder / "build.log"):
            remedy = "Correct --build, or give another commit."
            raise UsageError(f"The build fails at {option}, {commit}. See {folder}/build.log. {remedy}")
        return self._replays.run(keys, folder)

    def _judge(self, commit: Commit) -> Mark:
        folder = self._begin(commit)
        if not self._build(commit, folder / "build.log"):
            _say(f"  skipped, as it does not build: see {folder}/build.log")
            return "skip"
        results, marks = self._replays.run(list(self._ends), folder), {}
        for key, result in results.items():
            score = self._scores[key]
            marks[key] = mark_of(result, *self._ends[key], score.criteria, score.limits.image_pixels)
        worst = max(marks, key=lambda key: ("good", "skip", "bad").index(marks[key]))
        pair, failure = " on ".join(worst), results[worst].failure
        how = "does not load" if failure and failure.finding.kind in _NOT_LOADED else "fails in another way"
        words = {
            "good": "good",
            "bad": f"bad: {pair} fails",
            "skip": f"skipped, as {pair} {how}: {results[worst].problem}",
        }
        _say(f"  {words[marks[worst]]}")
        return marks[worst]

    def _begin(self, commit: Commit, remark: str = "") -> Path:
        self._steps += 1
        _say(f"[{self._steps}] {commit}{remark}")
        folder = layout.BISECT / f"{self._steps:02}-{commit.id[:10]}"
        folder.mkdir()
        return folder

    def _build(self, commit: Commit, log: Path) -> bool:
        self.built = commit
        if not self._build_folder.is_dir():
            log.write_text(f"This commit has no {self._build_folder}.\n")
            return False
        with (
            log.open("wb") as output,
            child(
                ["sh", "-c", self._command], cwd=self._build_folder, stdout=output, stderr=subprocess.STDOUT
            ) as build,
        ):
            return build.wait() == 0


def _say(line: str) -> None:
    print(printable(line), flush=True)
