"""The pairs that a command is about."""

from fnmatch import fnmatchcase

from swapshot.corpus.mistakes import unknown
from swapshot.plan.pairs import Pair
from swapshot.plan.plan import Plan
from swapshot.records.errors import UsageError
from swapshot.records.selection import Selection


def _holds(selection: Selection, pair: Pair) -> bool:
    return (
        (not selection.cases or any(case_fits(pair.case, pattern) for pattern in selection.cases))
        and (not selection.backends or pair.backend in selection.backends)
        and (not selection.tags or not set(selection.tags).isdisjoint(pair.tags))
    )


def case_fits(case: str, pattern: str) -> bool:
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
            if not any(case_fits(case, pattern) for case in cases)
        ),
        *(f"--backend: {unknown('backend', name, backends)}" for name in selection.backends if name not in backends),
        *(f"--tag: {unknown('tag', tag, tags)}" for tag in selection.tags if tag not in tags),
    ]
    if mistakes:
        raise UsageError(*mistakes)
    pairs = [pair for pair in plan.pairs if _holds(selection, pair)]
    if not any(pair.steps for pair in pairs):
        raise UsageError("Every selected pair is skipped. Change the filters, or check `expect` in the table.")
    return _shard(pairs, *selection.shard)


def _shard(pairs: list[Pair], number: int, count: int) -> list[Pair]:
    """Deal the pairs out in turn, backend by backend. It rests on names alone, so every machine deals alike."""
    dealt = sorted(pairs, key=lambda pair: (not pair.steps, pair.backend, pair.case))[number - 1 :: count]
    return sorted(dealt, key=lambda pair: (pair.case, pair.backend))
