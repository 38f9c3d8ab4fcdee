"""Carry out an acceptance: keep what it replaces, write the goldens and the table, and score again."""

import contextlib
from collections.abc import Collection, Iterator
from pathlib import Path

from swapshot.corpus.load import Corpus
from swapshot.downloads.urls import is_url, shown
from swapshot.editing.acceptance import Acceptance, GoldenChange
from swapshot.editing.golden import write_golden
from swapshot.editing.staging import PairKey, pair_key, staged_table
from swapshot.editing.undo import write_undo
from swapshot.editing.wording import counted
from swapshot.plan.current import read_current
from swapshot.plan.plan import Plan
from swapshot.records.errors import StepError
from swapshot.records.files import replacing
from swapshot.records.outputs import PairRecords
from swapshot.steps.chain import run_steps


def _named(golden: str) -> str:
    return shown(golden) if is_url(golden) else golden


def describe(acceptance: Acceptance) -> Iterator[str]:
    for change in acceptance.changes:
        case = change.source.entry.case
        yield f"{case.name} on {', '.join(entry.backend for entry in change.entries)}:"
        if change.golden:
            golden = change.golden if change.file == change.golden else f"{change.file} (behind {change.golden})"
            yield f"  {'replace' if change.overwrites else 'add'} {golden}, from {change.source.replay.actual}"
        if (found := change.source.score.comparison) and found.matches:  # no failure has shown how far it moves
            yield f"  it differs from {change.source.score.golden} in {counted(found.differing_pixels, 'pixel')}"
        if case.checksum:
            yield f"  set the checksum {change.source.score.checksum} in place of {case.checksum}"
        if dropped := [_named(golden) for golden in case.golden if golden not in change.goldens]:
            yield f"  stop judging it by {', '.join(dropped)}, and leave that as it is"
        for key in map(pair_key, change.entries):
            if key in acceptance.own_rows:
                yield f"  move {key[1]} out of the row that it shares"
            if "expect" in acceptance.cells[key]:
                yield f"  expect {key[1]} to pass"


def carry_out(corpus: Corpus, acceptance: Acceptance) -> Path:
    """Give the script that undoes it."""
    overwriting = [change for change in acceptance.changes if change.overwrites]
    adding = [change for change in acceptance.changes if not change.overwrites]
    # All is staged first, and put in place from last to first: new goldens, the table, then overwritten goldens.
    # Wherever a kill falls, no row names an absent file, and no pair is judged by another's picture.
    with contextlib.ExitStack() as staged:
        _stage_goldens(staged, overwriting, corpus.settings.limits.image_pixels)
        staged.enter_context(staged_table(corpus, acceptance.edit, acceptance.cells))
        _stage_goldens(staged, adding, corpus.settings.limits.image_pixels)
        replaced = [change.file for change in overwriting if change.file]
        table = corpus.table.path if any(acceptance.cells.values()) else None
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
