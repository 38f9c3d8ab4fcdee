"""Carry out an acceptance: keep what it replaces, write the goldens and the table, and score again."""

import contextlib
import shlex
import shutil
import time
from collections.abc import Collection, Iterator
from pathlib import Path

from swapshot.corpus.load import Corpus
from swapshot.editing.acceptance import Acceptance, GoldenChange
from swapshot.editing.naming import REPLACED, free_path
from swapshot.editing.staging import PairKey, pair_key, staged_table
from swapshot.plan.current import read_current
from swapshot.plan.plan import Plan
from swapshot.records.errors import StepError
from swapshot.records.files import replacing, write_text
from swapshot.records.outputs import PairRecords
from swapshot.steps.chain import run_steps


def describe(acceptance: Acceptance) -> Iterator[str]:
    for change in acceptance.changes:
        case = change.source.entry.case
        yield f"{case.name} on {', '.join(entry.backend for entry in change.entries)}:"
        if change.golden:
            yield f"  {'replace' if change.overwrites else 'add'} {change.golden}, from {change.source.replay.actual}"
        if case.checksum:
            yield f"  set the checksum {change.source.score.checksum} in place of {case.checksum}"
        if dropped := [golden for golden in case.golden if golden not in change.goldens]:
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
        _stage_goldens(staged, overwriting)
        staged.enter_context(staged_table(corpus, acceptance.edit, acceptance.cells))
        _stage_goldens(staged, adding)
        replaced = [change.golden for change in overwriting if change.golden]
        table = corpus.table.path if any(acceptance.cells.values()) else None
        return _keep(table, replaced, added=[change.golden for change in adding if change.golden])


def _stage_goldens(staged: contextlib.ExitStack, changes: list[GoldenChange]) -> None:
    for change in changes:
        if change.golden:
            shutil.copyfile(change.source.replay.actual, staged.enter_context(replacing(change.golden)))


def _keep(table: Path | None, replaced: list[Path], added: list[Path]) -> Path:
    folder = free_path(REPLACED, time.strftime("%Y-%m-%d_%H-%M-%S"), "")
    folder.mkdir(parents=True)
    commands = []
    if table:  # the rows that are written between now and an undo must not be lost by it
        commands.append(["cp", "--", str(table), str(folder / "table-before-undo.txt")])
        replaced = [table, *replaced]
    for path in replaced:
        copy = shutil.copyfile(path, free_path(folder, path.stem, path.suffix))
        commands.append(["cp", "--", str(copy), str(path)])
    commands += [["rm", "-f", "--", str(path)] for path in added]
    lines = ["# Undoes one `swapshot accept`. Run it in the workspace.", "set -e", *map(shlex.join, commands)]
    write_text(folder / "undo.sh", "".join(f"{line}\n" for line in lines))
    return folder / "undo.sh"


def score_again(plan: Plan, keys: Collection[PairKey]) -> None:
    """The pairs that have no current replay wait for the next run."""
    for pair in plan.pairs:
        if pair.steps and (pair.case, pair.backend) in keys and read_current(plan, pair, pair.steps).replay:
            with contextlib.suppress(StepError):  # the summary tells it
                run_steps(PairRecords(), pair.steps.score)
