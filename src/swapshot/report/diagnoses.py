"""Diagnoses on a terminal."""

from rich.padding import Padding
from rich.text import Text

from swapshot.escapes import printable
from swapshot.plan.current import diagnosis_holds
from swapshot.plan.plan import Plan
from swapshot.records import layout
from swapshot.records.diagnosis import DiagnosisRecord, DiagnosisSpec
from swapshot.records.files import read_json_if_whole
from swapshot.records.outputs import Status
from swapshot.report.console import console


def print_diagnoses(plan: Plan, specs: list[DiagnosisSpec], unscored: int) -> bool:
    """Whether each of them was made."""
    screen, complete = console(), True
    for spec in specs:
        found = read_json_if_whole(spec.record, DiagnosisRecord)
        found = found if found and diagnosis_holds(plan, spec, found) else None
        complete &= bool(found)
        subject = f"{spec.repeat.replay.case} on {spec.repeat.replay.backend.name}"
        screen.print(Text(printable(subject), "bold" if found else "bold red"))
        for line in _lines(spec, found) if found else _failure_lines(spec):
            screen.print(Padding(printable(line), (0, 0, 0, 2), expand=False))
    if not specs:
        screen.print("No selected pair has a wrong picture. `swapshot diagnose --passing` checks their stability.")
    if unscored:
        screen.print(f"Not diagnosed, for lack of a scored picture: {unscored}. `swapshot status` says why.")
    return complete


def _lines(spec: DiagnosisSpec, found: DiagnosisRecord) -> list[str]:
    return [found.text, *(f"{label}: {fact}" for label, fact in found.facts.items()), f"See {spec.folder}"]


def _failure_lines(spec: DiagnosisSpec) -> list[str]:
    for step in (spec.repeat, spec):
        status = read_json_if_whole(layout.status_of(step.record), Status)
        if status and status.failure:
            return [f"The step {step.step} failed: {status.failure.cause}", status.failure.finding.remedy]
    return ["The diagnosis was interrupted."]
