"""The pairs that a command is about."""

from fnmatch import fnmatchcase

from msgspec import Struct

from swapshot.corpus.mistakes import unknown
from swapshot.plan.pairs import Pair
from swapshot.plan.plan import Plan
from swapshot.records.errors import UsageError


class Selection(Struct, frozen=True, kw_only=True):
    """A pair must fit each kind of filter that is given, and one value of that kind is enough."""

    cases: tuple[str, ...] = ()  # globs
    backends: tuple[str, ...] = ()
    tags: tuple[str, ...] = ()

    def holds(self, pair: Pair) -> bool:
        return (
            (not self.cases or any(_fits(pair.case, pattern) for pattern in self.cases))
            and (not self.backends or pair.backend in self.backends)
            and (not self.tags or not set(self.tags).isdisjoint(pair.tags))
        )


def _fits(case: str, pattern: str) -> bool:
    return case == pattern or fnmatchcase(case, pattern)


def select(plan: Plan, selection: Selection) -> list[Pair]:
    """The selected pairs. A filter that fits nothing is a mistake, lest a mistyped gate pass."""
    if not plan.pairs:
        raise UsageError(f"{plan.corpus.table.path}: lists no case. Add a row, or use `swapshot add TRACE`.")
    cases = sorted({pair.case for pair in plan.pairs})
    tags = sorted({tag for pair in plan.pairs for tag in pair.tags})
    backends = plan.corpus.settings.backends
    mistakes = [
        *(
            f"--case: {unknown('case', pattern, cases)}"
            for pattern in selection.cases
            if not any(_fits(case, pattern) for case in cases)
        ),
        *(f"--backend: {unknown('backend', name, backends)}" for name in selection.backends if name not in backends),
        *(f"--tag: {unknown('tag', tag, tags)}" for tag in selection.tags if tag not in tags),
    ]
    if mistakes:
        raise UsageError(*mistakes)
    pairs = [pair for pair in plan.pairs if selection.holds(pair)]
    if not any(pair.steps for pair in pairs):
        raise UsageError("Nothing is selected that is not skipped. Loosen the filters, or see `expect` in the table.")
    return pairs
