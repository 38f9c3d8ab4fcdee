"""The invocation of Snakemake that follows a run: which pairs fail is known only then."""

from pathlib import Path

from rich.padding import Padding
from rich.text import Text

from swapshot.corpus.mistakes import unknown
from swapshot.plan.current import Current, read_current, read_diagnosis, read_record
from swapshot.plan.diagnoses import plan_diagnosis
from swapshot.plan.pairs import Pair
from swapshot.plan.plan import Plan
from swapshot.records import layout
from swapshot.records.diagnosis import DiagnosisRecord, DiagnosisSpec, Question, RepeatRecord
from swapshot.records.errors import UsageError
from swapshot.records.files import read_json_if_whole
from swapshot.records.outputs import Status
from swapshot.report.baseline import read_summary
from swapshot.report.escapes import printable
from swapshot.report.summary import summarise, write_summary
from swapshot.report.terminal import console
from swapshot.run.jobs import Job, job, node_resources, pool_resource
from swapshot.run.order import Ending, Order


def check_reference(plan: Plan, question: Question) -> None:
    backends = plan.corpus.settings.backends
    if question.reference and question.reference not in backends:
        raise UsageError(f"--reference: {unknown('backend', question.reference, backends)}")


def never_run(plan: Plan, pairs: list[Pair]) -> list[Pair]:
    """Those that have neither a score nor a failure for their present settings."""
    return [pair for pair, current in _currents(plan, pairs) if not current.score and not _has_failed(current)]


class Diagnosing:
    """The selected pairs that have something to diagnose."""

    def __init__(self, plan: Plan, pairs: list[Pair], order: Order, question: Question) -> None:
        self._plan, self._pairs, self._order = plan, pairs, order
        currents = _currents(plan, pairs)
        self.specs = [
            plan_diagnosis(plan, pair, pair.steps, question)
            for pair, current in currents
            if pair.steps and current.score and (order.passing or current.score.image == "mismatch")
        ]
        self._errors = sum(not current.score and _has_failed(current) for _, current in currents)

    @property
    def backends(self) -> set[str]:
        return {name for spec in self.specs for name in _backends_of(spec)}

    def jobs(self) -> dict[str, Job]:
        """The run's records are not their inputs, so that nothing here can set off one of its steps."""
        jobs = []
        for spec in self.specs:
            own, *_ = names = _backends_of(spec)
            node = node_resources(self._plan, own)
            for step, after, backends in ((spec.repeat, None, [own]), (spec, spec.repeat, names)):
                phones = {pool: 1 for name in backends for pool in pool_resource(self._plan, name)}
                tethered = bool(phones or spec.repeat.replay.backend.renderdoc.remote)
                jobs.append(job(step, _subject(spec), after, resources=node | phones, tethered=tethered))
        return dict(jobs)

    def targets(self) -> list[str]:
        return [step.record for spec in self.specs for step in (spec.repeat, spec)]

    def outdated_records(self) -> set[str]:
        outdated = set()
        for spec in self.specs:
            found = read_diagnosis(self._plan, spec)
            if self._order.redo or not read_record(spec.repeat, RepeatRecord):
                outdated |= {spec.repeat.record, spec.record}
            elif not found or found.reference_failed:
                outdated.add(spec.record)
        return outdated

    def begin(self) -> None:
        """The summary stays: no diagnosis changes a status."""

    def finish(self, interrupted: bool) -> Ending:
        code, order = self._report(), self._order
        if order.exit_code is None:
            write_summary(self._plan)
            return Ending(code)
        summarise(self._plan, self._pairs, baseline=read_summary(Path(order.baseline)) if order.baseline else None)
        return Ending(order.exit_code)

    def _report(self) -> int:
        """Print each diagnosis, and give the exit code."""
        screen, failed = console(), False
        for spec in self.specs:
            found = read_diagnosis(self._plan, spec)
            failed |= not found
            screen.print(Text(printable(_subject(spec)), "bold" if found else "bold red"))
            for line in _lines(spec, found) if found else _failure_lines(spec):
                screen.print(Padding(printable(line), (0, 0, 0, 2), expand=False))
        if not self.specs:
            screen.print("No selected pair has a wrong picture. `swapshot diagnose --passing` checks their stability.")
        if self._errors:
            screen.print(f"Not diagnosed, for lack of a scored picture: {self._errors}. `swapshot status` says why.")
        return int(failed)


def _currents(plan: Plan, pairs: list[Pair]) -> list[tuple[Pair, Current]]:
    return [(pair, read_current(plan, pair, pair.steps)) for pair in pairs if pair.steps]


def _has_failed(current: Current) -> bool:
    return any(status.failure for status in current.unfinished.values())


def _backends_of(spec: DiagnosisSpec) -> list[str]:
    return [spec.repeat.replay.backend.name, *([spec.reference.backend.name] if spec.reference else [])]


def _subject(spec: DiagnosisSpec) -> str:
    return f"{spec.repeat.replay.case} on {spec.repeat.replay.backend.name}"


def _lines(spec: DiagnosisSpec, found: DiagnosisRecord) -> list[str]:
    return [found.text, *(f"{label}: {fact}" for label, fact in found.facts.items()), f"See {spec.folder}"]


def _failure_lines(spec: DiagnosisSpec) -> list[str]:
    for step in (spec.repeat, spec):
        status = read_json_if_whole(layout.status_of(Path(step.record)), Status)
        if status and status.failure:
            failure = status.failure
            return [f"The step {Path(step.record).stem} failed: {failure.cause}", failure.finding.remedy]
    return ["The diagnosis was interrupted."]
