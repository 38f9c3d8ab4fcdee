"""The `diagnose` step: try each explanation of a wrong picture in turn."""

import shutil
from pathlib import Path

from msgspec.structs import replace

from swapshot.diagnosis.diverges import diverges
from swapshot.diagnosis.events import diverges_at_event
from swapshot.diagnosis.flaky import flaky, steadiness
from swapshot.diagnosis.neighbours import off_by_one
from swapshot.diagnosis.noise import really_differ
from swapshot.diagnosis.side import Side
from swapshot.diagnosis.subject import Subject
from swapshot.diagnosis.transforms import transformed
from swapshot.host.display import shared_display
from swapshot.host.shell import shell_word
from swapshot.images.files import Pixels
from swapshot.records.diagnosis import DiagnosisRecord, DiagnosisSpec, RepeatRecord
from swapshot.records.errors import StepError
from swapshot.records.files import read_json, write_text
from swapshot.records.outputs import ScoreRecord


def diagnose(spec: DiagnosisSpec) -> DiagnosisRecord:
    scratch = spec.folder / "probes"
    try:
        with shared_display():
            record = _explain(Subject(spec, scratch))
    finally:
        shutil.rmtree(scratch, ignore_errors=True)
    record = replace(record, question=spec.question, commands=(*record.commands, _command(spec)))
    facts = [f"{label}: {fact}" for label, fact in record.facts.items()]
    lines = [record.text, "", *facts, "", "To reproduce it, in the workspace:", *record.commands]
    write_text(spec.folder / "diagnosis.txt", "\n".join(lines) + "\n")
    return record


def _explain(subject: Subject) -> DiagnosisRecord:
    repetitions = read_json(subject.spec.repeat.record, RepeatRecord).repetitions
    if found := flaky(subject, repetitions):
        return found
    steady = steadiness(subject, repetitions)
    score = read_json(subject.spec.score.record, ScoreRecord)
    if score.image != "mismatch":
        return DiagnosisRecord(text=f"stable: {steady}")
    found = _explain_steady_fault(subject)
    return replace(found, facts={"Failed": score.cause, **found.facts, "Repeats": steady})


def _explain_steady_fault(subject: Subject) -> DiagnosisRecord:
    if not subject.spec.reference:
        return _without_reference(subject, subject.spec.no_reference)
    reference = subject.reference(subject.spec.reference)
    try:
        picture = reference.pictures([subject.target])[subject.target.call]
    except StepError as error:
        why = f"{reference.name} cannot replay the case: {error.failure.cause}"
        return replace(_without_reference(subject, why), reference_failed=True)
    return replace(_with_reference(subject, reference, picture), reference_builds=reference.builds)


def _without_reference(subject: Subject, why: str) -> DiagnosisRecord:
    lack = f"There is no usable reference to search against: {why}"
    if found := off_by_one(subject):
        found = _noting(
            found, "Doubt", "A backend that skips the frame, or draws a still scene wrongly, gives the same result."
        )
    if found := found or transformed(subject):
        return _noting(found, "Reference", lack)
    return DiagnosisRecord(text=f"unexplained: no neighbouring swap and no simple transform matches the golden. {lack}")


def _with_reference(subject: Subject, reference: Side, path: Path) -> DiagnosisRecord:
    picture, name = subject.load(path), reference.name
    is_right = subject.golden_match(path).matches
    differs = really_differ(subject.actual, picture, subject.criteria)
    its_own = subject.spec.reference and subject.spec.reference.score
    if is_right:
        opinion = f"{name} matches the golden."
    elif differs and its_own and subject.golden_match(path, its_own).matches:
        opinion = f"{name} matches its own golden, under its own row's limits."
    elif differs:
        opinion = f"{name} does not match the golden either, so the fault may be {name}'s."
    else:
        opinion = f"{name} draws the same picture as this backend, so suspect the golden or the target."

    neighbour = off_by_one(subject, path)
    simple = neighbour or transformed(subject)
    comparable = picture.shape == subject.actual.shape
    # A transform tells what is wrong with the picture, but not which call made it so.
    if differs and comparable and not neighbour:
        by_events = subject.own.replayer.TRAITS.steps_through_events
        found = diverges_at_event(subject, reference) if by_events else diverges(subject, reference, path)
        return _noting(replace(found, text=f"{simple.text} It {found.text}") if simple else found, "Reference", opinion)
    if simple:
        return _noting(simple, "Reference", opinion)
    if not comparable:
        sizes = " and ".join(f"{one.shape[1]}x{one.shape[0]}" for one in (subject.actual, picture))
        why = f"the pictures of this backend and of {name} are {sizes}. Set the case's `width` and `height`."
        return DiagnosisRecord(text=f"unexplained: there is no usable reference to search against: {why}")
    return _like_the_reference(subject, name, picture, is_right)


def _like_the_reference(subject: Subject, name: str, picture: Pixels, is_right: bool) -> DiagnosisRecord:
    exhibits = (
        subject.exhibit(f"On {name}", "reference.png", picture),
        *subject.exhibit_difference(f"Difference from {name}", "difference.png", subject.actual, picture),
    )
    if is_right:
        text = (
            f"unexplained: {name} matches the golden, and the difference from its picture is too faint or scattered "
            "to tell from noise. If it looks harmless, loosen the row's limits or give this backend its own golden."
        )
    else:
        text = (
            f"stale-golden: {name} does not match the golden either, and draws the same picture as this backend. "
            "If that picture is right, use `swapshot accept`."
        )
    return DiagnosisRecord(text=text, pictures=exhibits)


def _noting(record: DiagnosisRecord, label: str, fact: str) -> DiagnosisRecord:
    return replace(record, facts=record.facts | {label: fact})


def _command(spec: DiagnosisSpec) -> str:
    pair = spec.replay
    argv = ["swapshot", "diagnose", "--redo", "--case", pair.case, "--backend", pair.backend.name]
    argv += ["--reference", spec.reference.backend.name] if spec.reference else []
    argv += ["--repeat", str(spec.question.repeat)]
    is_wrong = read_json(spec.score.record, ScoreRecord).image == "mismatch"
    return " ".join(map(shell_word, argv if is_wrong else [*argv, "--passing"]))
