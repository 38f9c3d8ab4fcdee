"""Give a flaky case its further replays."""

import shutil
from collections.abc import Callable
from itertools import count
from pathlib import Path
from typing import TypeVar

from msgspec.structs import replace

from swapshot.host.files import move_over
from swapshot.records.errors import Failure, StepError
from swapshot.records.outputs import ReplayRecord
from swapshot.records.specs import ReplaySpec

R = TypeVar("R", bound=ReplayRecord)


def attempted(spec: ReplaySpec, once: Callable[[], R]) -> R:
    """The first attempt that is right, or else the last."""
    for number in count(1):
        is_last = number >= spec.attempts
        try:
            record = once()
            if is_last or not _is_wrong(spec, record):
                break
        except StepError as error:
            if is_last or not _may_be_chance(error.failure):
                raise StepError(replace(error.failure, attempts=number)) from error
        _set_aside(spec, number)
    return replace(record, attempts=number)


def _may_be_chance(failure: Failure) -> bool:
    return bool(failure.commands) and not failure.is_lost and failure.finding.blame not in ("config", "trace")


def _is_wrong(spec: ReplaySpec, record: ReplayRecord) -> bool:
    if not spec.wanted or not (spec.wanted.goldens or spec.wanted.checksum):
        return False
    from swapshot.images.score import score_replay

    try:
        return score_replay(spec.wanted, record, draw_diff=False).image == "mismatch"
    except StepError:  # a golden that cannot be used, which the step `score` reports
        return False


def _set_aside(spec: ReplaySpec, number: int) -> None:
    """They show what went wrong, and `forbid_log` must see only the attempt that counts."""
    for path in filter(Path.exists, [Path(spec.picture), Path(spec.log)]):
        move_over(path, spec.folder / f"{spec.step}.attempt-{number}{path.suffix}")
    shutil.rmtree(spec.folder / spec.step, ignore_errors=True)
