"""What `diagnose` is asked, and what it found out about a pair."""

from msgspec import Struct

from swapshot.records.errors import Failure
from swapshot.records.outputs import Record, ValidateRecord
from swapshot.records.specs import Backend, Capturing, ReplaySpec, ScoreSpec, Spec

USUAL_REPEATS = 3


class Question(Struct, frozen=True, kw_only=True):
    """The choices of the command line. A record keeps them, so that any command can tell whether it is current."""

    reference: str = ""  # empty: the configuration's
    repeat: int = USUAL_REPEATS


class RepeatSpec(Spec, frozen=True, kw_only=True):
    replay: ReplaySpec
    capturing: Capturing | None
    times: int


class Repetition(Struct, frozen=True, kw_only=True):
    picture: str = ""
    capture: ValidateRecord | None = None
    failure: Failure | None = None  # of the replay


class RepeatRecord(Record, frozen=True, kw_only=True):
    repetitions: tuple[Repetition, ...]  # the first is the pair's own replay


class Reference(Struct, frozen=True, kw_only=True):
    backend: Backend
    options: dict[str, str] = {}
    env: dict[str, str] = {}  # of its row, and already in the backend's
    timeout: float = 900
    score: ScoreSpec | None = None  # of its row, if that judges the same picture by other goldens or limits


class DiagnosisSpec(Spec, frozen=True, kw_only=True):
    question: Question
    repeat: RepeatSpec
    score: ScoreSpec
    reference: Reference | None
    no_reference: str = ""  # why there is none

    @property
    def replay(self) -> ReplaySpec:
        return self.repeat.replay


class Exhibit(Struct, frozen=True):
    title: str
    path: str


class DiagnosisRecord(Record, frozen=True, kw_only=True):
    text: str  # the summary's `diagnosis`, which starts with the kind of fault
    first_bad_call: int | None = None
    facts: dict[str, str] = {}  # by label, in the order to show them
    pictures: tuple[Exhibit, ...] = ()
    files: tuple[Exhibit, ...] = ()  # text: shaders, state
    commands: tuple[str, ...] = ()  # shell lines that reproduce it
    question: Question = Question()
    reference_builds: dict[str, str] = {}  # like a replay's `builds`
    reference_failed: bool = False  # so the next `diagnose` tries again
