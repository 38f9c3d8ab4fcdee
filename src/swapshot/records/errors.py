"""The two errors that reach a user as a message, never as a traceback."""

from typing import Literal

from msgspec import Struct

Blame = Literal["trace", "replayer", "layer", "driver", "device", "config", "unknown"]


class Finding(Struct, frozen=True, kw_only=True):
    """Why something failed. `blame` names what has to change."""

    kind: str
    blame: Blame
    evidence: str = ""
    remedy: str = ""
    # For a crash with a stack: who owns it, the API call through which it was entered, and who made that call.
    module: str = ""
    offset: str = ""
    entry_call: str = ""
    caller: str = ""
    stack: tuple[str, ...] = ()
    facts: dict[str, str] = {}  # GPU, driver and OS, as far as the report tells them


class Failure(Struct, frozen=True, kw_only=True):
    """A failed step, as the summary shows it."""

    cause: str  # one sentence that a person can act on
    finding: Finding
    device: str = ""
    renderer: str = ""
    commands: tuple[str, ...] = ()  # shell lines that reproduce it


class UsageError(Exception):
    """Bad usage or configuration: nothing runs, and the exit code is 2. Each argument is one mistake."""

    def __str__(self) -> str:
        return "\n".join(self.args)


class StepError(Exception):
    """One step cannot finish. Its pairs become `error` rows and all others go on."""

    def __init__(self, failure: Failure) -> None:
        super().__init__(failure.cause)
        self.failure = failure


def step_error(cause: str, *, kind: str, blame: Blame, remedy: str, evidence: str = "") -> StepError:
    """An error whose reason the step knows without reading a log."""
    finding = Finding(kind=kind, blame=blame, remedy=remedy, evidence=evidence or cause)
    return StepError(Failure(cause=cause, finding=finding))
