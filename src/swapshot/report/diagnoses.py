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
from swapshot.records.specs import ReplaySpec, Spec
from swapshot.report.console import console


def print_diagnoses(plan: Plan, specs: list[DiagnosisSpec], unscored: int) -> bool:
    """Whether each of them was made."""
    screen, complete = console(), True
    for spec in specs:
        found = read_json_if_whole(spec.record, DiagnosisRecord)
        found = found if found and diagnosis_holds(plan, spec, found) else None
        complete &= bool(found)
        lines = _lines(spec, found) if found else failure_lines(spec.repeat, spec)
        print_about(spec.replay, lines or ["The diagnosis was interrupted."], bool(found))
    if not specs:
        screen.print("No selected pair has a wrong picture. `swapshot diagnose --passing` checks their stability.")
    if unscored:
        screen.print(f"Not diagnosed, for lack of a scored picture: {unscored}. `swapshot status` says why.")
    return complete


def _lines(spec: DiagnosisSpec, found: DiagnosisRecord) -> list[str]:
    return [found.text, *(f"{label}: {fact}" for label, fact in found.facts.items()), f"See {spec.folder}"]


def print_about(pair: ReplaySpec, lines: list[str], went_well: bool) -> None:
    screen = console()
    screen.print(Text(printable(f"{pair.case} on {pair.backend.name}"), "bold" if went_well else "bold red"))
    for line in filter(None, lines):
        screen.print(Padding(printable(line), (0, 0, 0, 2), expand=False))


def failure_lines(*steps: Spec) -> list[str]:
    for step in steps:
        status = read_json_if_whole(layout.status_of(step.record), Status)
        if status and status.failure:
            return [f"The step {step.step} failed: {status.failure.cause}", status.failure.finding.remedy]
    return []
