"""The specs that minimize or time one pair."""

from swapshot.plan.pairs import Pair
from swapshot.plan.plan import Plan
from swapshot.plan.reference import plan_reference
from swapshot.records.files import digest_of
from swapshot.records.inquiries import BenchSpec, MinimizeSpec
from swapshot.records.specs import Steps

# Raise a step's number when a change to its code can change a result that it has already written.
_REVISIONS = {"minimize": 1, "bench": 1}


def inquiry_record(pair: Pair, step: str) -> str:
    return f"{pair.place}/{step}.json"


def plan_minimize(plan: Plan, pair: Pair, steps: Steps, asked_reference: str) -> MinimizeSpec:
    """No replay supersedes it: a crash is replayed in every run, and its reproducer may have taken long."""
    reference = plan_reference(plan, pair, steps, asked_reference)
    return MinimizeSpec(
        digest=digest_of(
            "minimize", _REVISIONS["minimize"], steps.replay.digest, steps.score.criteria, reference.identity
        ),
        record=inquiry_record(pair, "minimize"),
        limits=steps.replay.limits,
        inputs=steps.replay.inputs,
        replay=steps.replay,
        score=steps.score,
        env=pair.env,
        asked_reference=asked_reference,
        reference=reference.setup,
        obstacle=reference.obstacle and f"There is no usable reference: {reference.obstacle}",
    )


def plan_bench(plan: Plan, pair: Pair, steps: Steps, asked_reference: str) -> BenchSpec:
    """A backend may be timed against itself, which shows this machine's noise."""
    reference = plan_reference(plan, pair, steps, asked_reference, for_timing=True)
    return BenchSpec(
        digest=digest_of("bench", _REVISIONS["bench"], steps.score.digest, reference.identity),
        record=inquiry_record(pair, "bench"),
        limits=steps.replay.limits,
        inputs=steps.replay.inputs,
        replay=steps.replay,
        score=steps.score,
        env=pair.env,
        asked_reference=asked_reference,
        reference=reference.setup,
        obstacle=reference.obstacle and f"There is no usable reference: {reference.obstacle}",
    )
