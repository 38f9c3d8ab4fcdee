"""What can be wrong with a trace file, as errors that name the remedy."""

from pathlib import Path

from swapshot.host.system import REPLAYS_HERE
from swapshot.records.errors import Kind, StepError, step_error


def damaged(name: object, how: str, evidence: str = "") -> StepError:
    remedy = "Compare its checksum with the original's, then copy or record it again."
    return step_error(
        f"{_spelt(name)} {how}.", kind=Kind.TRACE_DAMAGED, blame="trace", remedy=remedy, evidence=evidence
    )


def unreadable(cause: str, remedy: str, column: str = "") -> StepError:
    return step_error(cause, kind="trace-unreadable", blame="config", remedy=remedy, column=column)


def unsupported(name: object, how: str, remedy: str) -> StepError:
    return step_error(f"{_spelt(name)} {how}.", kind="trace-unsupported", blame="trace", remedy=remedy)


def past_limit(name: object, key: str, limit: int) -> StepError:
    return step_error(
        f"{_spelt(name)} is past limits.{key}, which is {limit:,}.",
        kind="limit-exceeded",
        blame="config",
        remedy=f"If the file is what you expect, raise limits.{key} in config.yaml.",
    )


def missing_program(program: str, name: object) -> StepError:
    return step_error(
        f"Reading {name} needs the program {program}, which is not on PATH.",
        kind=Kind.TOOL_MISSING,
        blame="config",
        remedy=f"Install it, on Debian with `apt-get install {program}`."
        if REPLAYS_HERE
        else "Install it, and add it to PATH.",
    )


def _spelt(name: object) -> object:
    return name.as_posix() if isinstance(name, Path) else name
