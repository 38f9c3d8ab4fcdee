"""Follow the difference back from the target, as far as the probes so far allow.

On one surface, go back for as long as some of the wrong pixels stay wrong: a difference that was painted over ends
there. If the write that spoilt them reads another surface that differs, go on from that surface.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from swapshot.diagnosis.noise import Mask, within
from swapshot.diagnosis.timeline import Write

Masks = Mapping[Write, Mask | None]

_NEAREST_REPAINTS = 8


@dataclass
class Trail:
    first_bad: Write  # so far
    region: Mask  # of its surface
    last_good: Write | None = None
    through: list[Write] = field(default_factory=list)  # the writes that carry it to the target, latest first
    unseen: list[Write] = field(default_factory=list)  # just before it or read by it, with no picture to judge
    # What to probe. Each list is latest first. With nothing in the first three, `first_bad` is the answer.
    landmarks: list[Write] = field(default_factory=list)
    between: list[Write] = field(default_factory=list)  # after the last good write, and before the first bad one
    inputs: list[Write] = field(default_factory=list)
    doubts: list[list[Write]] = field(default_factory=list)  # a good one among these would lead another way


@dataclass
class _Stretch:
    """Writes to one surface, back to one that is good, or to the start of the target's frame or of the trace."""

    first_bad: Write
    region: Mask
    first_draw: Write  # the earliest bad write that is no clear
    unknown: list[Write] = field(default_factory=list)  # before `first_bad`
    passed: list[Write] = field(default_factory=list)  # unknown too, but after it
    unseen: list[Write] = field(default_factory=list)  # before `first_bad`, and probed in vain
    good: Write | None = None
    earlier_frame: Write | None = None  # where it would go on


def follow(target: Write, masks: Masks, skipped: Iterable[Write] = ()) -> Trail:
    """`skipped` are the writes that one backend left out, which need no other reason to differ."""
    write, region, skipped = target, masks[target], set(skipped)
    through: list[Write] = []
    doubts: list[list[Write]] = []
    while True:
        assert region is not None
        stretch = _scan(write, region, masks, target.frame)
        first_bad, edge = stretch.first_bad, stretch.earlier_frame
        doubts.append([w for w in stretch.passed if w.is_clear or w.opens_pass][:_NEAREST_REPAINTS])
        open_edge = [edge] if edge and edge not in masks else []
        # A frame that starts with no clear inherits the last one's fault, but its first draw most likely covers it.
        suspects = [
            w
            for w in (first_bad, *stretch.unknown, *stretch.unseen, *([stretch.first_draw] if edge else []))
            if w not in skipped
        ]
        bad, unknown = _inputs(suspects, masks)
        if bad:
            if not all(bad in suspect.inputs for suspect in (first_bad, *stretch.unknown)):
                doubts.append(stretch.unknown)
            doubts.append(open_edge)
            through.append(next((suspect for suspect in suspects if bad in suspect.inputs), first_bad))
            write, region = bad, masks[bad]
        elif edge and not (stretch.unknown or unknown or open_edge):
            write, region = edge, stretch.region if (mask := masks[edge]) is None else within(mask, stretch.region)
        else:
            clears = [w for w in stretch.unknown if w.is_clear][:1] if first_bad is write else []
            return Trail(
                first_bad,
                stretch.region,
                stretch.good,
                through,
                unseen=[*stretch.unseen, *(w for w in first_bad.inputs if w in masks and masks[w] is None)],
                landmarks=clears or ([] if stretch.unknown else open_edge),
                between=stretch.unknown,
                inputs=unknown,
                doubts=[group for group in (*doubts, open_edge) if group],
            )


def _scan(write: Write, region: Mask, masks: Masks, frame: int) -> _Stretch:
    stretch = _Stretch(write, region, write)
    earlier = write.previous
    while earlier:
        mask = masks.get(earlier)
        still_wrong = None if mask is None else within(mask, stretch.region)
        if still_wrong is not None and not still_wrong.any():
            stretch.good = earlier
            break
        if earlier.frame < frame == write.frame:
            stretch.earlier_frame = earlier
            break
        if still_wrong is not None:
            stretch.passed += stretch.unknown
            stretch.first_bad, stretch.unknown, stretch.unseen = earlier, [], []
            stretch.first_draw = stretch.first_draw if earlier.is_clear else earlier
            stretch.region = still_wrong if still_wrong.shape == stretch.region.shape else stretch.region
        else:
            (stretch.unseen if earlier in masks else stretch.unknown).append(earlier)
        earlier = earlier.previous
    return stretch


def _inputs(suspects: list[Write], masks: Masks) -> tuple[Write | None, list[Write]]:
    """The latest input that differs, and those not yet probed. One that cannot be seen stands for its own inputs."""
    found: set[Write] = set()
    waiting = list({source for suspect in suspects for source in suspect.inputs})
    while waiting:
        if (source := waiting.pop()) not in found:
            found.add(source)
            if source in masks and masks[source] is None:
                waiting += source.inputs
    latest_first = sorted(found, key=lambda source: -source.call)
    bad = next((source for source in latest_first if (mask := masks.get(source)) is not None and mask.any()), None)
    return bad, [source for source in latest_first if source not in masks]
