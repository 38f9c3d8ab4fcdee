"""Choose what each replay probes, until the first bad write is known."""

from itertools import pairwise

from swapshot.diagnosis.probes import Probes
from swapshot.diagnosis.timeline import Timeline, Write
from swapshot.diagnosis.trail import Trail, follow

# After so many rounds, only what the answer cannot do without is probed.
_THOROUGH_ROUNDS = 4
_THOROUGH_SINGLE_PROBES = 40
_FEW_INPUTS = 4


def search(timeline: Timeline, probes: Probes) -> Trail:
    retaken: set[Write] = set()
    while True:
        trail = follow(timeline[-1], probes.masks, probes.skipped_by)
        evidence = [write for write in (trail.last_good, trail.first_bad) if write]
        probes.tidy(evidence)
        # Probing these can only show that one was skipped, which is not worth many replays.
        if len(invisible := [write for write in trail.between if not write.visible]) > max(probes.at_once, 4):
            probes.masks |= dict.fromkeys(invisible)
            continue
        if wanted := _next_probes(timeline, trail, probes):
            probes.take(wanted)
            continue
        deleted = [write for write in evidence if write not in retaken and _lacks_pictures(write, probes)]
        if not deleted:
            return trail
        retaken.update(deleted[: probes.at_once])
        probes.take(deleted[: probes.at_once])


def _lacks_pictures(write: Write, probes: Probes) -> bool:
    sides = [side for side in probes.sides if probes.skipped_by.get(write) is not side]
    return probes.masks.get(write) is not None and not all(probes.picture(side, write) for side in sides)


def _next_probes(timeline: Timeline, trail: Trail, probes: Probes) -> list[Write]:
    budget = probes.at_once
    chosen: dict[Write, None] = {}

    def choose(writes: list[Write], share: float = 1) -> None:
        fresh = [write for write in writes if write not in chosen and write not in probes.masks]
        chosen.update(dict.fromkeys(spread(fresh, int(share * (budget - len(chosen))))))

    # With inputs still unknown the trail may lead to any other surface: look at whole passes first, then into them.
    earlier = [write for write in timeline if write.call < trail.first_bad.call] if trail.inputs and budget > 1 else []
    if len(trail.inputs) <= _FEW_INPUTS:  # one that differs saves the search of this surface
        choose(trail.inputs)
    choose(trail.landmarks)
    choose(trail.inputs, 0.25)
    choose(
        [write for write in _pass_ends(earlier, trail.first_bad.frame) if write not in probes.masks][: budget * 3 // 4]
    )
    choose(trail.between)
    choose(trail.inputs)
    if chosen or probes.rounds < (_THOROUGH_ROUNDS if budget > 1 else _THOROUGH_SINGLE_PROBES):
        for group in trail.doubts:
            choose(group)
    choose([write for write in earlier if write.frame == trail.first_bad.frame])
    return list(chosen)


def _pass_ends(writes: Timeline, frame: int) -> list[Write]:
    """The last write of each pass of this frame, and of each surface. Latest first."""
    ends = {write.surface: write for write in writes}.values()
    in_frame = [write for write, after in pairwise(writes) if write.frame == frame and after.opens_pass]
    return sorted({*ends, *in_frame}, key=lambda write: -write.call)


def spread(writes: list[Write], count: int) -> list[Write]:
    """At most `count` of them, which cut the rest into equal parts."""
    if len(writes) <= count:
        return writes
    return [writes[(len(writes) + 1) * part // (count + 1) - 1] for part in range(1, count + 1)]
