"""Failures that belong to one phone, so that another may still do the job."""

from swapshot.records.errors import Blame, Failure, Finding, StepError


class PhoneError(StepError):
    def __init__(
        self, serial: str, cause: str, *, kind: str, remedy: str, blame: Blame = "device", evidence: str = ""
    ) -> None:
        finding = Finding(kind=kind, blame=blame, remedy=remedy, evidence=evidence or cause)
        super().__init__(Failure(cause=cause, finding=finding, device=serial))


class PhoneFaultError(PhoneError):
    """Trouble that may pass, such as a lost link. The job is tried again and the phone is set aside."""


class PhoneUnfitError(PhoneError):
    """This phone cannot do this job until someone mends it."""


class NoPhoneError(PhoneError):
    """None of the backend's phones is there."""
