"""The two errors that reach a user as a message, never as a traceback."""

from collections.abc import Mapping
from enum import StrEnum
from typing import Literal

from msgspec import Struct

Blame = Literal["trace", "replayer", "layer", "driver", "device", "config", "unknown"]


class Kind(StrEnum):
    """The kinds of finding that code acts on. Triage rules, the user's among them, name many more."""

    CAPTURE_MISSING = "capture-missing"
    CONTEXT_UNAVAILABLE = "context-unavailable"
    CRASH_IN_UNKNOWN_MODULE = "crash-in-unknown-module"
    CROP_OUT_OF_BOUNDS = "crop-out-of-bounds"
    DRIVER_NOT_FOUND = "driver-not-found"
    HEALTHY = "healthy"
    IMAGE_MISSING = "image-missing"
    IMAGE_UNREADABLE = "image-unreadable"
    INTERRUPTED = "interrupted"
    LIBRARY_MISSING = "library-missing"
    NO_PICTURE = "no-picture"
    OTHER_FORMAT = "other-format"
    SIZE_MISMATCH = "size-mismatch"
    TOOL_MISSING = "tool-missing"
    TRACE_DAMAGED = "trace-damaged"
    UNKNOWN = "unknown"
    UNRECORDED_ARRAYS = "unrecorded-arrays"
    WRONG_RENDERER = "wrong-renderer"


class Finding(Struct, frozen=True, kw_only=True):
    """Why something failed. `blame` names what has to change."""

    kind: str
    blame: Blame
    evidence: str = ""
    remedy: str = ""
    # If the remedy is to change a column of the case: that column, and the remedy with {} in its place.
    column: str = ""
    remedy_form: str = ""
    # For a crash with a stack: who owns it, the API call through which it was entered, and who made that call.
    module: str = ""
    offset: str = ""
    entry_call: str = ""
    caller: str = ""
    stack: tuple[str, ...] = ()
    facts: dict[str, str] = {}  # GPU, driver and OS, as far as the report tells them

    def remedy_with(self, flags: Mapping[str, str]) -> str:
        """The remedy for a command that has these flags in place of columns."""
        return self.remedy_form.format(flags[self.column]) if self.column in flags else self.remedy


class Failure(Struct, frozen=True, kw_only=True):
    """A failed step, as the summary shows it."""

    cause: str  # one sentence that a person can act on
    finding: Finding
    device: str = ""
    renderer: str = ""
    commands: tuple[str, ...] = ()  # shell lines that reproduce it
    attempts: int = 1
    builds: dict[str, str] = {}  # like a replay's: the failure says nothing about another build

    @property
    def is_lost(self) -> bool:
        """Whether the device failed or the step was stopped, which says nothing about the build under test."""
        return self.finding.blame == "device" or self.finding.kind == Kind.INTERRUPTED


class UsageError(Exception):
    """Bad usage or configuration: nothing runs, and the exit code is 2. Each argument is one mistake."""

    def __str__(self) -> str:
        return "\n".join(self.args)


class StepError(Exception):
    """One step cannot finish. Its pairs become `error` rows and all others go on."""

    def __init__(self, failure: Failure) -> None:
        super().__init__(failure.cause)
        self.failure = failure


def finding_of(evidence: str, *, kind: str, blame: Blame, remedy: str, column: str = "") -> Finding:
    """With a `column`, the remedy has {} where it is to be named."""
    form, remedy = (remedy, remedy.format(f"the case's `{column}`")) if column else ("", remedy)
    return Finding(kind=str(kind), blame=blame, evidence=evidence, remedy=remedy, column=column, remedy_form=form)


def changed_meanwhile(what: str) -> StepError:
    """A result would be filed under content that did not make it."""
    cause = f"{what} changed during the run."
    return step_error(cause, kind=Kind.INTERRUPTED, blame="config", remedy="Run again, and let builds finish first.")


def step_error(cause: str, *, kind: str, blame: Blame, remedy: str, evidence: str = "", column: str = "") -> StepError:
    """An error whose reason the step knows without reading a log."""
    finding = finding_of(evidence or cause, kind=kind, blame=blame, remedy=remedy, column=column)
    return StepError(Failure(cause=cause, finding=finding))
