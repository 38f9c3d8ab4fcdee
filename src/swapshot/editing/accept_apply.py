"""Apply the plan of an `accept`: keep what it replaces, write the goldens and the table, and score again."""

import contextlib
from collections.abc import Collection
from pathlib import Path

from swapshot.corpus.load import Corpus
from swapshot.editing.accept_plan import AcceptPlan, GoldenChange
from swapshot.editing.golden import write_golden
from swapshot.editing.staging import PairKey, staged_table
from swapshot.editing.undo import write_undo
from swapshot.plan.current import read_current
from swapshot.plan.plan import Plan
from swapshot.records.errors import StepError
from swapshot.records.files import replacing
from swapshot.records.outputs import PairRecords
from swapshot.steps.chain import run_steps


def apply_accept(corpus: Corpus, planned: AcceptPlan) -> Path:
    """Give the script that undoes it."""
    overwriting = [change for change in planned.changes if change.overwrites]
    adding = [change for change in planned.changes if not change.overwrites]
    # All is staged first, and put in place from last to first: new goldens, the table, then overwritten goldens.
    # Wherever a kill falls, no row names an absent file, and no pair is judged by another's picture.
    with contextlib.ExitStack() as staged:
        _stage_goldens(staged, overwriting, corpus.settings.limits.image_pixels)
        staged.enter_context(staged_table(corpus, planned.edit, planned.cells))
        _stage_goldens(staged, adding, corpus.settings.limits.image_pixels)
        replaced = [change.file for change in overwriting if change.file]
        table = corpus.table.path if any(planned.cells.values()) else None
        return write_undo(table, replaced, added=[change.file for change in adding if change.file])


def _stage_goldens(staged: contextlib.ExitStack, changes: list[GoldenChange], max_pixels: int) -> None:
    for change in changes:
        if change.file:
            scratch = staged.enter_context(replacing(change.file))
            write_golden(scratch, change.source.replay, change.source.entry.case, max_pixels)


def score_again(plan: Plan, keys: Collection[PairKey]) -> None:
    """The pairs that have no current replay wait for the next run."""
    for pair in plan.pairs:
        if pair.steps and (pair.case, pair.backend) in keys and read_current(plan, pair, pair.steps).replay:
            with contextlib.suppress(StepError):  # the summary tells it
                run_steps(PairRecords(), pair.steps.score)
