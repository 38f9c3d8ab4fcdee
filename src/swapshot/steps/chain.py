"""Take planned steps in this process, for the commands that need no scheduler."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

from msgspec.structs import asdict, replace

from swapshot.captures.capture import capture
from swapshot.captures.pull import pull
from swapshot.captures.validate import validate
from swapshot.images.score import score
from swapshot.records.outputs import PairRecords, Record
from swapshot.records.specs import Spec
from swapshot.records.step import run_step
from swapshot.replayers.replay import replay
from swapshot.traces.mapping import map_swap
from swapshot.traces.unpack import unpack

S = TypeVar("S", bound=Spec)

_WORK: dict[str, Callable[[Any], Record]] = {
    "unpack": unpack,
    "map_swap": map_swap,
    "replay": replay,
    "score": score,
    "capture": capture,
    "pull_capture": pull,
    "validate_capture": validate,
}


def run_steps(found: PairRecords, *specs: Spec) -> None:
    """Add each step's record to `found`. The first that fails raises StepError."""
    for spec in specs:
        setattr(found, spec.step, run_step(spec, _WORK[spec.step]))


def moved(spec: S, folder: Path) -> S:
    """The same step, with its pair's files in another folder."""
    old = f"{spec.folder.as_posix()}/"
    paths = {key: value for key, value in asdict(spec).items() if isinstance(value, str) and value.startswith(old)}
    return replace(spec, **{key: (folder / path.removeprefix(old)).as_posix() for key, path in paths.items()})
