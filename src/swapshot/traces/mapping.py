"""The map_swap step: from a case's target to the call, the swap and the place to stop."""

from contextlib import closing
from dataclasses import dataclass
from typing import Literal

from swapshot.records.errors import StepError, step_error
from swapshot.records.outputs import MapRecord, Target
from swapshot.records.specs import MapSpec
from swapshot.traces.index import facts_of, reader_of
from swapshot.traces.reader import Landmark, Reader
from swapshot.traces.unpack import unpacked_trace

# A call is numbered when it begins and replayed when it ends, so one thread's swap can be overtaken by other threads'
# calls. This many are read past a swap, in case one with a lower number is still to come.
_OVERTAKING_CALLS = 100_000


def map_swap(spec: MapSpec) -> MapRecord:
    trace = unpacked_trace(spec.source, spec.limits)
    reader = reader_of(trace.path, trace.name, spec.timeout)
    reader.check_whole()
    target = find_target(reader, trace.name, spec.target_call, spec.target_swap)
    return MapRecord(trace=facts_of(reader, trace.path, trace.sha256, target), target=target)


def find_target(reader: Reader, name: str, call: int | None, swap: int | None) -> Target:
    """Read the trace as far as the target needs."""
    search = _TargetSearch(call, swap)
    # A draw is only a place to stop at, and after the last swap the replay can as well run to its end.
    with closing(reader.landmarks(draws=call is not None or swap is not None)) as landmarks:
        for landmark in landmarks:
            search.see(landmark)
            if search.is_settled(reader.in_order):
                break
    if swap is not None and search.found is None:
        ending = f"its last swap is {search.swaps - 1}, counted from 0" if search.swaps else "it has no swap"
        raise _past_the_end("target_swap", swap, name, ending)
    if call is not None and call > search.highest and reader.lists_calls:
        _require_call(reader, name, call, max(search.highest, 0))
    return search.target(reader)


@dataclass
class _TargetSearch:
    call: int | None
    swap: int | None
    # So far.
    swaps: int = 0
    damage_swaps: int = 0
    highest: int = -1
    # The best swap so far.
    found: Landmark | None = None
    found_index: int = 0
    found_damage_swaps: int = 0
    stop_call: int | None = None

    def see(self, landmark: Landmark) -> None:
        self.highest = max(self.highest, landmark.number)
        if self.found and self.stop_call is None and landmark.number > max(self.found.number, self.call or 0):
            self.stop_call = landmark.number
        if landmark.is_swap:
            self.damage_swaps += landmark.with_damage
            if self._is_better(landmark):
                self.found, self.found_index, self.found_damage_swaps = landmark, self.swaps, self.damage_swaps
                self.stop_call = None
            self.swaps += 1

    def _is_better(self, swap: Landmark) -> bool:
        if self.swap is not None:
            return self.swaps == self.swap
        if self.call is None:
            return True
        return swap.number >= self.call and (self.found is None or swap.number < self.found.number)

    def is_settled(self, in_order: bool) -> bool:
        if self.found is None or self.stop_call is None:
            return False
        if self.swap is not None or self.call is None:
            return self.swap is not None
        return in_order or self.found.number == self.call or self.highest > self.found.number + _OVERTAKING_CALLS

    def target(self, reader: Reader) -> Target:
        if self.found is None:
            return Target(call=self.call, swap=None, swap_call=None, mapping="no-swap")
        return Target(
            call=self.found.number if self.call is None else self.call,
            swap=self.found_index,
            swap_call=self.found.number,
            mapping=self._mapping(self.found),
            stop_call=self.stop_call,
            fbo_bound=reader.is_fbo_bound(self.found),
            damage_swaps=self.found_damage_swaps,
        )

    def _mapping(self, found: Landmark) -> Literal["explicit", "last-swap", "exact-swap-call", "first-swap-after-call"]:
        if self.swap is not None:
            return "explicit"
        if self.call is None:
            return "last-swap"
        return "exact-swap-call" if found.number == self.call else "first-swap-after-call"


def _require_call(reader: Reader, name: str, call: int, last_known: int) -> None:
    """For a target behind every draw and swap, which the first pass cannot have seen."""
    with closing(reader.calls(first=last_known)) as calls:
        for later in calls:
            if later.number >= call:
                return
            last_known = max(last_known, later.number)
    raise _past_the_end("target_call", call, name, f"its last call is {last_known}")


def _past_the_end(column: str, value: int, name: str, ending: str) -> StepError:
    return step_error(
        f"{column} {value} is past the end of {name}: {ending}.",
        kind="target-past-end",
        blame="config",
        remedy="Correct {}, or leave it out for the last swap.",
        column=column,
    )
