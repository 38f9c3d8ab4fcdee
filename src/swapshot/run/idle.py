"""Under `capture: on-failure`, a pair whose picture is right has three steps that only write their record.

Even a fork would cost several times that, so the scheduler takes them itself.
"""

import os
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import msgspec

from swapshot.records.errors import StepError
from swapshot.records.files import read_json
from swapshot.records.outputs import CaptureRecord, PairRecords
from swapshot.records.specs import CaptureSpec, PullSpec, ValidateSpec

_SHAPES: dict[str, type[CaptureSpec | PullSpec | ValidateSpec]] = {
    "capture.py": CaptureSpec,
    "pull_capture.py": PullSpec,
    "validate_capture.py": ValidateSpec,
}


class Finished:
    """The part of Popen that Snakemake uses, for a job that has succeeded."""

    pid = os.getpid()

    def wait(self) -> int:
        return 0

    def kill(self) -> None:
        pass

    terminate = kill


def take_if_idle(argv: Sequence[str]) -> Finished | None:
    """None if the script has to run after all. It then meets any error again, and reports it."""
    if len(argv) != 2 or not (shape := _SHAPES.get(Path(argv[0]).name)):
        return None
    with suppress(OSError, msgspec.DecodeError, StepError):
        if _is_idle(spec := read_json(argv[1], shape)):
            from swapshot.steps.chain import run_steps

            run_steps(PairRecords(), spec)
            return Finished()
    return None


def _is_idle(spec: CaptureSpec | PullSpec | ValidateSpec) -> bool:
    if isinstance(spec, CaptureSpec):
        from swapshot.captures.capture import is_unwanted

        return is_unwanted(spec)
    return read_json(spec.capture_record, CaptureRecord).capture.state == "off"
