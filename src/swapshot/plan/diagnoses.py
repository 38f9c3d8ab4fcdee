"""The specs that diagnose one pair."""

from msgspec.structs import replace

from swapshot.plan.pairs import Pair
from swapshot.plan.plan import Plan
from swapshot.plan.reference import plan_reference
from swapshot.records.diagnosis import DiagnosisSpec, Question, RepeatSpec
from swapshot.records.files import digest_of
from swapshot.records.specs import Steps

# Raise a step's number when a change to its code can change a result that it has already written.
_REVISIONS = {"repeat": 1, "diagnose": 2}


def record_of(pair: Pair) -> str:
    return f"{pair.place}/diagnosis/diagnose.json"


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
        record=record_of(pair),
        limits=limits,
        supersedes=("*",),
        question=question,
        repeat=repeat,
        score=steps.score,
        reference=reference,
        no_reference=obstacle,
    )
