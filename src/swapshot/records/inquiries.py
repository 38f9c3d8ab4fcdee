"""What `minimize` and `bench` are asked about a pair, and what they found. Like a diagnosis, each uses a reference."""

from typing import Literal, TypeAlias

from msgspec import Struct

from swapshot.records.diagnosis import DiagnosisSpec, Reference
from swapshot.records.errors import Failure
from swapshot.records.outputs import Record
from swapshot.records.specs import ReplaySpec, ScoreSpec, Spec

USUAL_MINUTES = 10.0

Method = Literal["cpu", "frames"]
Speed = Literal["slower", "faster", "same", "inconclusive"]


class MinimizeOptions(Struct, frozen=True, kw_only=True):
    reference: str = ""  # empty: the configuration's
    minutes: float = USUAL_MINUTES


class BenchOptions(Struct, frozen=True, kw_only=True):
    reference: str = ""
    method: Method | None = None  # None: by the renderers


class InquirySpec(Spec, frozen=True, kw_only=True):
    replay: ReplaySpec
    score: ScoreSpec
    env: dict[str, str]  # of the row, and already in the backend's
    asked_reference: str
    reference: Reference | None
    obstacle: str = ""  # why it cannot be done


class InquiryRecord(Record, frozen=True, kw_only=True):
    asked_reference: str = ""  # so that any command can tell whether the record is current
    builds: dict[str, str] = {}  # like a replay's
    reference_builds: dict[str, str] = {}


class MinimizeSpec(InquirySpec, frozen=True, kw_only=True):
    failure: Failure | None = None  # of the replay; None for a wrong picture
    first_bad_call: int | None = None
    minutes: float = USUAL_MINUTES
    afresh: bool = False  # otherwise it goes on from an earlier reproducer, if that still fails


class ReproRecord(InquiryRecord, frozen=True, kw_only=True):
    trace: str
    report: str
    calls_before: int
    calls: int
    draws: int
    replays: int
    is_complete: bool  # False if time ran out
    doubt: str = ""


class BenchSpec(InquirySpec, frozen=True, kw_only=True):
    method: Method | None = None
    comparisons: int = 1  # in this run; the more there are, the wider each interval


class TimingRecord(InquiryRecord, frozen=True, kw_only=True):
    reference: str
    verdict: Speed
    # The backend's time for the target's frame, over the reference's.
    ratio: float | None = None
    low: float | None = None
    high: float | None = None
    method: Method | Literal[""] = ""
    rounds: int = 0
    loops: int = 0
    note: str = ""


Inquiry: TypeAlias = DiagnosisSpec | MinimizeSpec | BenchSpec
