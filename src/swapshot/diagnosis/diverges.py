"""`diverges`: search for the first bad call, and gather what a person needs to understand it."""

from collections.abc import Callable
from contextlib import closing
from functools import partial
from pathlib import Path

from msgspec.structs import replace

from swapshot.diagnosis.event import event_in_capture
from swapshot.diagnosis.noise import bounds
from swapshot.diagnosis.probes import Probes
from swapshot.diagnosis.search import search
from swapshot.diagnosis.side import Side
from swapshot.diagnosis.state import compare_state
from swapshot.diagnosis.subject import Subject
from swapshot.diagnosis.timeline import Write
from swapshot.diagnosis.trail import Trail
from swapshot.records.diagnosis import DiagnosisRecord, Exhibit
from swapshot.replayers.protocol import Shot
from swapshot.traces.index import calls

_LONGEST_TEXT = 500
_ROLES = ("actual", "reference")  # in file names, which a backend's name may not suit


def diverges(subject: Subject, reference: Side, reference_picture: Path) -> DiagnosisRecord:
    probes = Probes(subject, reference, reference_picture)
    trail = search(subject.timeline, probes)
    write = trail.first_bad
    skipper = probes.skipped_by.get(write)
    # A skipped call can give no state, but the call before it leaves the same.
    state = compare_state(subject, reference, write.call - 1 if skipper else write.call)
    event = "None: the call was not replayed." if skipper is subject.own else event_in_capture(subject, write)
    facts = {"Event in the capture": event, **state.facts}
    found = describe(subject, probes, trail, "call", partial(_text_of, subject), facts)
    made = [texture for texture in state.textures if texture.maker and not write.is_clear]
    more = f" So do {len(made) - 1} more." if len(made) > 2 else " So does one more." if len(made) > 1 else ""
    return replace(found, text=f"{found.text} Its bound {made[0]}.{more}" if made else found.text, files=state.files)


def describe(
    subject: Subject, probes: Probes, trail: Trail, unit: str, text_of: Callable[[Write], str], further: dict[str, str]
) -> DiagnosisRecord:
    """`unit` is what the writes' numbers count."""
    write, good = trail.first_bad, trail.last_good
    facts = {
        f"First bad {unit}": f"{write.call} {text_of(write)}",
        "Frame": str(write.frame),
        "Render pass": f"{write.render_pass} of its frame, into {write.surface}",
        f"Last good {unit}": f"{good.call} {text_of(good)}" if good else "None seen.",
        **_remarks(trail, probes, unit),
        **further,
        "Search": f"Replays on each backend: {probes.rounds}. Writes checked: {probes.count} of "
        f"{len(subject.timeline):,}. Tolerance: {probes.tolerance} levels.",
    }
    return DiagnosisRecord(
        text=f"diverges from {probes.sides[1].name} at {unit} {write.call}, {write.name}, "
        f"in pass {write.render_pass} of frame {write.frame}.",
        first_bad_call=write.call,
        facts=facts,
        pictures=(*_pictures(subject, probes, good, "before"), *_pictures(subject, probes, write, "after")),
        commands=_commands(subject, probes, trail),
    )


def _text_of(subject: Subject, write: Write) -> str:
    with closing(calls(subject.trace, write.call, write.call)) as found:
        text = next(found).text or write.name
    return text if len(text) <= _LONGEST_TEXT else f"{text[:_LONGEST_TEXT]}..."


def _remarks(trail: Trail, probes: Probes, unit: str) -> dict[str, str]:
    remarks = {}
    if trail.region.size > 1:
        remarks["Wrong pixels"] = f"Within {bounds(trail.region)}."
    if skipper := probes.skipped_by.get(trail.first_bad):
        remarks["No snapshot"] = f"{skipper.name} gave no snapshot at this {unit}, so its picture counts as unchanged."
    if trail.through:
        steps = [f"{unit} {write.call} into {write.surface}" for write in reversed(trail.through)]
        shown = steps if len(steps) <= 6 else [*steps[:3], "...", *steps[-2:]]
        remarks["Reaches the picture"] = f"Through {', then '.join(shown)}."
    if trail.unseen:
        numbers = ", ".join(str(write.call) for write in reversed(trail.unseen[:10]))
        remarks["Not visible"] = f"No snapshot shows the result of these {unit}s, so any may be the cause: {numbers}."
    if earlier := _earlier_difference(trail, probes):
        remarks["Earlier difference"] = (
            f"{unit.title()} {earlier.call}, {earlier.name} into {earlier.surface}, differs too. Its colours were not "
            "seen to reach the picture, but depth, stencil or a wrong binding may."
        )
    if trail.doubts:
        remarks["Doubt"] = f"Not all later {unit}s were checked, so one of them may have painted over this one."
    if probes.disturbed:
        remarks["Timing"] = (
            "The fault goes away when one replay takes many snapshots, which hints at a missing barrier."
        )
    return remarks


def _earlier_difference(trail: Trail, probes: Probes) -> Write | None:
    """The first write of the frame that was seen to differ, if the trail does not end there."""
    blamed = trail.first_bad
    differing = (write for write, mask in probes.masks.items() if mask is not None and mask.any())
    earlier = [w for w in differing if w.frame == blamed.frame and w.call < blamed.call and w not in probes.guessed]
    return min(earlier, key=lambda write: write.call, default=None)


def _pictures(subject: Subject, probes: Probes, write: Write | None, when: str) -> list[Exhibit]:
    pictures, exhibits = [], []
    for role, side in zip(_ROLES, probes.sides, strict=True):
        if write and (path := probes.picture(side, write)):
            pictures.append(subject.load(path))
            exhibits.append(subject.exhibit(f"{when.capitalize()}, on {side.name}", f"{when}-{role}.png", pictures[-1]))
    if len(pictures) == len(_ROLES):
        exhibits += subject.exhibit_difference(f"Difference {when}", f"{when}-difference.png", *pictures)
    return exhibits


def _commands(subject: Subject, probes: Probes, trail: Trail) -> tuple[str, ...]:
    writes = [write for write in (trail.last_good, trail.first_bad) if write]
    shots = [subject.target if write.call == subject.target.call else Shot(write.shot) for write in writes]
    lines = [
        side.command_line(
            shots if side.replayer.TRAITS.many_shots else shots[-1:], subject.spec.folder / "again" / role
        )
        for role, side in zip(_ROLES, probes.sides, strict=True)
    ]
    return tuple(filter(None, lines))
