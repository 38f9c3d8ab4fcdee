"""The specs of the inquiries into one pair: `diagnose`, `minimize` and `bench`."""

from typing import TypeVar

from msgspec.structs import replace

from swapshot.plan.pairs import Pair
from swapshot.plan.plan import Plan
from swapshot.plan.reference import PlannedReference, plan_reference
from swapshot.records.diagnosis import DiagnosisSpec, Question, RepeatSpec
from swapshot.records.files import digest_of
from swapshot.records.inquiries import BenchSpec, InquirySpec, MinimizeSpec
from swapshot.records.specs import Steps

S = TypeVar("S", bound=InquirySpec)

# Raise a step's number when a change to its code can change a result that it has already written.
_REVISIONS = {"repeat": 1, "diagnose": 2, "minimize": 1, "bench": 1}


def diagnosis_record(pair: Pair) -> str:
    return f"{pair.place}/diagnosis/diagnose.json"


def inquiry_record(pair: Pair, step: str) -> str:
    return f"{pair.place}/{step}.json"


def plan_diagnosis(plan: Plan, pair: Pair, steps: Steps, question: Question) -> DiagnosisSpec:
    """Repeats depend on neither goldens nor the reference, so they outlast a change of those."""
    last, limits = steps.capturing.validate_capture if steps.capturing else steps.replay, steps.replay.limits
    repeat = RepeatSpec(
        digest=digest_of("repeat", _REVISIONS["repeat"], last.digest, question.repeat),
        record=f"{pair.place}/repeats/repeat.json",
        limits=limits,
        supersedes=("*",),
        replay=replace(steps.replay, attempts=1, wanted=None),  # a second attempt would hide what is looked for
        capturing=steps.capturing,
        times=question.repeat,
    )
    reference, obstacle, identity = plan_reference(plan, pair, steps, question.reference)
    its_row = [reference.score.digest] if reference and reference.score else []
    return DiagnosisSpec(
        digest=digest_of("diagnose", _REVISIONS["diagnose"], repeat.digest, steps.score.digest, identity, *its_row),
        record=diagnosis_record(pair),
        limits=limits,
        supersedes=("*",),
        question=question,
        repeat=repeat,
        score=steps.score,
        reference=reference,
        no_reference=obstacle,
    )


def plan_minimize(plan: Plan, pair: Pair, steps: Steps, asked_reference: str) -> MinimizeSpec:
    """No replay supersedes it: a crash is replayed in every run, and its reproducer may have taken long."""
    reference = plan_reference(plan, pair, steps, asked_reference)
    digest = digest_of(
        "minimize", _REVISIONS["minimize"], steps.replay.digest, steps.score.criteria, reference.identity
    )
    return _spec(MinimizeSpec, digest, inquiry_record(pair, "minimize"), pair, steps, asked_reference, reference)


def plan_bench(plan: Plan, pair: Pair, steps: Steps, asked_reference: str) -> BenchSpec:
    """A backend may be timed against itself, which shows this machine's noise."""
    reference = plan_reference(plan, pair, steps, asked_reference, for_timing=True)
    digest = digest_of("bench", _REVISIONS["bench"], steps.score.digest, reference.identity)
    return _spec(BenchSpec, digest, inquiry_record(pair, "bench"), pair, steps, asked_reference, reference)


def _spec(
    shape: type[S], digest: str, record: str, pair: Pair, steps: Steps, asked: str, reference: PlannedReference
) -> S:
    return shape(
        digest=digest,
        record=record,
        limits=steps.replay.limits,
        inputs=steps.replay.inputs,
        replay=steps.replay,
        score=steps.score,
        env=pair.env,
        asked_reference=asked,
        reference=reference.setup,
        obstacle=reference.obstacle and f"There is no usable reference: {reference.obstacle}",
    )
