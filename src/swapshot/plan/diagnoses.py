"""The specs that diagnose one pair."""

from msgspec.structs import replace

from swapshot.plan.backends import Build, resolve_backends
from swapshot.plan.pairs import Pair
from swapshot.plan.plan import Plan
from swapshot.records.diagnosis import DiagnosisSpec, Question, Reference, RepeatSpec
from swapshot.records.files import digest_of
from swapshot.records.specs import Steps
from swapshot.replayers.registry import replayer_named

# Raise a step's number when a change to its code can change a result that it has already written.
_REVISIONS = {"repeat": 1, "diagnose": 2}


def record_of(pair: Pair) -> str:
    return f"{pair.folder}/diagnosis/diagnose.json"


def plan_diagnosis(plan: Plan, pair: Pair, steps: Steps, question: Question) -> DiagnosisSpec:
    """Repeats depend on neither goldens nor the reference, so they outlast a change of those."""
    last, limits = steps.capturing.validate_capture if steps.capturing else steps.replay, steps.replay.limits
    repeat = RepeatSpec(
        digest=digest_of("repeat", _REVISIONS["repeat"], last.digest, question.repeat),
        record=f"{pair.folder}/repeats/repeat.json",
        limits=limits,
        supersedes=("*",),
        replay=replace(steps.replay, attempts=1, wanted=None),  # a second attempt would hide what is looked for
        capturing=steps.capturing,
        times=question.repeat,
    )
    name = question.reference or plan.corpus.settings.reference
    obstacle = _obstacle(plan, steps, name)
    reference = None if obstacle else _reference(plan, pair, steps, name)
    identity = (
        [name, build_of(plan, name).with_env(reference.env).replay_digest, reference.options] if reference else obstacle
    )
    return DiagnosisSpec(
        digest=digest_of("diagnose", _REVISIONS["diagnose"], repeat.digest, steps.score.digest, identity),
        record=record_of(pair),
        limits=limits,
        supersedes=("*",),
        question=question,
        repeat=repeat,
        score=steps.score,
        reference=reference,
        no_reference=obstacle,
    )


def build_of(plan: Plan, backend: str) -> Build:
    """A reference may have no row, and is then resolved only for those who ask."""
    if backend not in plan.builds:
        plan.builds.update(resolve_backends(plan.corpus.settings, {backend}, plan.hashes))
    return plan.builds[backend]


def _obstacle(plan: Plan, steps: Steps, name: str) -> str:
    backends, own = plan.corpus.settings.backends, steps.replay.backend
    if name not in backends:
        return "none is named. Give --reference, or set `reference` in config.yaml."
    if name == own.name:
        return f"{name} is the reference itself. Give --reference another backend."
    if replayer_named(backends[name].replayer).TRAITS.format != replayer_named(own.replayer).TRAITS.format:
        return f"{name} replays another trace format. Give --reference another backend."
    return " ".join(build_of(plan, name).absent)  # without its build, it would replay on some other driver


def _reference(plan: Plan, pair: Pair, steps: Steps, name: str) -> Reference:
    """Never with the failing row's `options` or `env`, which may be the fault."""
    own_rows = (entry.case for entry in plan.corpus.entries if (entry.case.name, entry.backend) == (pair.case, name))
    row = next(own_rows, None)
    cells = row or plan.corpus.settings.defaults
    return Reference(
        backend=build_of(plan, name).with_env(cells.env).backend,
        options=cells.options,
        env=cells.env,
        timeout=row.timeout if row else steps.replay.timeout,
    )
