"""The `diagnose` step: try each explanation of a wrong picture in turn."""

import shlex
import shutil
from pathlib import Path

from msgspec.structs import replace

from swapshot.diagnosis.diverges import diverges
from swapshot.diagnosis.flaky import flaky, steadiness
from swapshot.diagnosis.neighbours import off_by_one
from swapshot.diagnosis.noise import beyond_noise
from swapshot.diagnosis.side import Side
from swapshot.diagnosis.subject import Subject
from swapshot.diagnosis.transforms import transformed
from swapshot.host.display import display
from swapshot.records.diagnosis import DiagnosisRecord, DiagnosisSpec, RepeatRecord
from swapshot.records.errors import StepError
from swapshot.records.files import read_json, write_text
from swapshot.records.outputs import ScoreRecord


def diagnose(spec: DiagnosisSpec) -> DiagnosisRecord:
    _forget_earlier_results(spec)
    scratch = spec.folder / "probes"
    try:
        with display():
            record = _explain(Subject(spec, scratch))
    finally:
        shutil.rmtree(scratch, ignore_errors=True)
    record = replace(record, question=spec.question, commands=(*record.commands, _command(spec)))
    lines = [record.text, "", *(f"{label}: {fact}" for label, fact in record.facts.items()), "", *record.commands]
    write_text(spec.folder / "diagnosis.txt", "\n".join(lines) + "\n")
    return record


def _explain(subject: Subject) -> DiagnosisRecord:
    repetitions = read_json(subject.spec.repeat.record, RepeatRecord).repetitions
    if found := flaky(subject, repetitions):
        return found
    steady = steadiness(subject, repetitions)
    if read_json(subject.spec.score.record, ScoreRecord).image != "mismatch":
        return DiagnosisRecord(text=f"stable: {steady}")
    found = _explain_steady_fault(subject)
    return replace(found, facts=found.facts | {"Repeats": steady})


def _explain_steady_fault(subject: Subject) -> DiagnosisRecord:
    if not subject.spec.reference:
        return _without_reference(subject, subject.spec.no_reference)
    reference = subject.side(subject.spec.reference, "reference")
    try:
        picture = reference.pictures([subject.target])[subject.target.call]
    except StepError as error:
        why = f"{reference.name} cannot replay the case: {error.failure.cause}"
        return replace(_without_reference(subject, why), reference_failed=True)
    return replace(_with_reference(subject, reference, picture), reference_builds=reference.builds)


def _without_reference(subject: Subject, why: str) -> DiagnosisRecord:
    lack = f"There is no usable reference to search against: {why}"
    if found := off_by_one(subject) or transformed(subject):
        return replace(found, facts=found.facts | {"Reference": lack})
    return DiagnosisRecord(text=f"unexplained: no neighbouring swap and no simple transform fits the golden. {lack}")


def _with_reference(subject: Subject, reference: Side, path: Path) -> DiagnosisRecord:
    picture, name = subject.load(path), reference.name
    is_right = subject.likeness(path).matches
    # If the reference draws the golden at this very call, a neighbour fits only because the scene stands still.
    if found := (None if is_right else off_by_one(subject)) or transformed(subject):
        return found
    if picture.shape != subject.actual.shape:
        sizes = " and ".join(f"{one.shape[1]}x{one.shape[0]}" for one in (subject.actual, picture))
        why = f"the pictures of this backend and of {name} are {sizes}. Set the case's `width` and `height`."
        return DiagnosisRecord(text=f"unexplained: there is no usable reference to search against: {why}")
    if beyond_noise(subject.actual, picture, subject.criteria).any():
        found = diverges(subject, reference, path)
        verdict = "matches the golden" if is_right else "does not match the golden either, so it may be the wrong one"
        return replace(found, facts=found.facts | {"Reference": f"{name} {verdict}."})
    exhibits = (
        subject.exhibit(f"On {name}", "reference.png", picture),
        *subject.exhibit_difference(f"Difference from {name}", "difference.png", subject.actual, picture),
    )
    if is_right:
        text = (
            f"unexplained: {name} matches the golden, and this picture differs from its picture only by the noise "
            "between correct drivers. Loosen the thresholds, or give this backend its own golden."
        )
    else:
        text = (
            f"stale-golden: {name} does not match the golden either, and draws the same picture as this backend. "
            "If that picture is right, use `swapshot accept`."
        )
    return DiagnosisRecord(text=text, pictures=exhibits)


def _command(spec: DiagnosisSpec) -> str:
    pair = spec.repeat.replay
    argv = ["swapshot", "diagnose", "--redo", "--case", pair.case, "--backend", pair.backend.name]
    argv += ["--reference", spec.reference.backend.name] if spec.reference else []
    argv += ["--repeat", str(spec.question.repeat)]
    is_wrong = read_json(spec.score.record, ScoreRecord).image == "mismatch"
    return shlex.join(argv if is_wrong else [*argv, "--passing"])


def _forget_earlier_results(spec: DiagnosisSpec) -> None:
    own = Path(spec.record).stem
    for path in spec.folder.iterdir():
        if path.is_dir():
            shutil.rmtree(path)
        elif not path.name.startswith(f"{own}."):
            path.unlink()
