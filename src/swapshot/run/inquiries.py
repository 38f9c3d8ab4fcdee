"""Which of the selected pairs `diagnose`, `minimize` or `bench` works on, once they all have a result."""

from msgspec.structs import replace

from swapshot.plan.current import diagnosis_holds, inquiry_holds
from swapshot.plan.inquiries import plan_bench, plan_diagnosis, plan_minimize
from swapshot.plan.plan import Plan
from swapshot.plan.reference import build_of
from swapshot.records.diagnosis import DiagnosisRecord, DiagnosisSpec, RepeatRecord
from swapshot.records.errors import Kind, UsageError
from swapshot.records.inquiries import BenchOptions, BenchSpec, Inquiry, MinimizeOptions, MinimizeSpec, ReproRecord
from swapshot.records.specs import Spec
from swapshot.records.step import read_record
from swapshot.run.options import RunOptions
from swapshot.verdicts.row import Verdict


def plan_inquiries(plan: Plan, verdicts: list[Verdict], options: RunOptions) -> list[Inquiry]:
    if options.minimize:
        failing = (one for one in verdicts if one.row.status in ("fail", "error", "xfail"))
        return [_minimizing(plan, one, options.minimize, options.redo) for one in failing]
    if options.bench:
        return [_timing(plan, one, options.bench, len(verdicts)) for one in verdicts]
    assert options.question
    return [
        plan_diagnosis(plan, one.pair, one.pair.steps, options.question)
        for one in verdicts
        if one.pair.steps and one.current.score and (options.passing or one.current.score.image == "mismatch")
    ]


def require_reference(plan: Plan, options: BenchOptions) -> None:
    """Or every pair would be inconclusive, and a gate would pass."""
    if not (name := options.reference or plan.corpus.settings.reference):
        raise UsageError("bench needs a backend to compare with. Give --reference, or set `reference` in config.yaml.")
    if absent := build_of(plan, name).absent + build_of(plan, name).absent_here:
        raise UsageError(*absent)


def steps_of(inquiry: Inquiry) -> tuple[Spec, ...]:
    return (inquiry.repeat, inquiry) if isinstance(inquiry, DiagnosisSpec) else (inquiry,)


def outdated_steps(plan: Plan, inquiry: Inquiry, forced: set[str]) -> tuple[Spec, ...]:
    """An earlier time is no measure of this machine now, so `bench` always runs."""
    if isinstance(inquiry, DiagnosisSpec):
        if "repeat" in forced or not read_record(inquiry.repeat, RepeatRecord):
            return steps_of(inquiry)
        found = read_record(inquiry, DiagnosisRecord)
        stands = bool(found and not found.reference_failed and diagnosis_holds(plan, inquiry, found))
    elif isinstance(inquiry, MinimizeSpec):
        made = read_record(inquiry, ReproRecord)
        stands = bool(made and made.is_complete and not inquiry.obstacle and inquiry_holds(plan, inquiry, made))
    else:
        stands = False
    return () if stands and inquiry.step not in forced else (inquiry,)


def backends_of(inquiry: Inquiry) -> list[str]:
    return [inquiry.replay.backend.name, *([inquiry.reference.backend.name] if inquiry.reference else [])]


def _minimizing(plan: Plan, verdict: Verdict, options: MinimizeOptions, afresh: bool) -> MinimizeSpec:
    row, current = verdict.row, verdict.current
    assert verdict.pair.steps
    spec = plan_minimize(plan, verdict.pair, verdict.pair.steps, options.reference)
    status, mapped, obstacle = current.unfinished.get("replay"), current.replay or current.map_swap, spec.obstacle
    failure = status and status.failure
    if row.image != "mismatch":
        if not failure or not failure.commands or failure.is_lost or failure.finding.kind == Kind.DRIVER_NOT_FOUND:
            obstacle = f"Only a wrong picture or a replay that the driver fails can be cut down. {row.cause}"
        elif failure.finding.module:  # a crash is known by its stack
            obstacle = ""
    if mapped and mapped.trace.format != "apitrace":
        obstacle = f"Only apitrace's files can be cut, and this one is {mapped.trace.format}'s."
    crashed = failure.finding.facts.get("call") if failure else None
    suspect = int(crashed) if crashed else row.first_bad_call
    return replace(
        spec, failure=failure, first_bad_call=suspect, minutes=options.minutes, afresh=afresh, obstacle=obstacle
    )


def _timing(plan: Plan, verdict: Verdict, options: BenchOptions, comparisons: int) -> BenchSpec:
    row = verdict.row
    assert verdict.pair.steps
    spec = plan_bench(plan, verdict.pair, verdict.pair.steps, options.reference)
    why = "" if row.image == "mismatch" else row.cause
    is_right = verdict.current.score and row.image != "mismatch" and row.failed_step != "replay"
    obstacle = spec.obstacle if is_right else f"Only a pair that draws the right picture is timed. {why}".strip()
    return replace(spec, method=options.method, comparisons=comparisons, obstacle=obstacle)
