"""Sentences about a capture, which add up to its verdict."""

from msgspec import Struct

from swapshot.records.outputs import ValidateRecord

RULE = 2


class Remarks(Struct):
    faults: list[str] = []
    doubts: list[str] = []
    other_frame: list[str] = []  # that the frame which the user named is not the target's
    asides: list[str] = []

    def record(self) -> ValidateRecord:
        return ValidateRecord(
            verdict="invalid" if self.faults else "unverified" if self.doubts or self.other_frame else "valid",
            note=" ".join(filter(None, self.faults + self.other_frame + self.doubts + self.asides)),
            is_other_frame=bool(self.other_frame) and not (self.faults or self.doubts),
            rule=RULE,
        )
