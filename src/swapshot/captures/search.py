"""Which of RenderDoc's frames is the target's. Its numbers can differ from the trace's, so the pixels decide.

A replay ends soon after the target swap, so frames that are queued beyond that cost nothing.
"""

import io
from collections.abc import Iterator, Mapping
from pathlib import Path

from swapshot.captures import offsets
from swapshot.captures.thumbnail import ThumbnailMatch, match_thumbnail, may_be_turned
from swapshot.images.files import load_rgb
from swapshot.records.aim import Aim, Heard
from swapshot.records.outputs import Target
from swapshot.records.specs import CaptureSpec
from swapshot.replayers.registry import replayer_named

# In frames, from the expected one.
_BEFORE, _AFTER, _FURTHEST = 2, 8, 32
_DRIFT = 2  # of an offset that was remembered


class Search:
    def __init__(self, spec: CaptureSpec, target: Target, usual_frame: int, *, by_number: bool) -> None:
        """`usual_frame` is kept if no frame matches. `by_number` asks for that one alone."""
        self._spec, self._target, self._usual, self._by_number = spec, target, usual_frame, by_number
        self._swap = target.swap or 0
        traits = replayer_named(spec.backend.replayer).TRAITS
        self._stops_short = traits.stops_short
        self._is_vulkan = spec.backend.capture_api == "vulkan"  # where no other window pushes the numbers up
        users_shots = traits.users_shots(spec.backend, spec.options) if traits.users_shots else ()
        self._runs_further = any(call > (target.swap_call or 0) + 1 for call in users_shots)
        self._thumbnails: Mapping[int, bytes] = {}
        self._device = ""
        self.tried: list[Aim] = []  # the last is that of the present replay
        self.picture: Path | None = None  # at the target swap
        self.matches: dict[int, ThumbnailMatch] = {}  # among the last replay's frames

    def aim(self, device: str) -> Aim:
        self._device = device
        self.tried = self.tried or [self._first_aim()]
        return self.tried[-1]

    def choose(self, thumbnails: Mapping[int, bytes], pictures: Mapping[int, Path]) -> int | None:
        self._thumbnails = thumbnails
        self.compare_with(pictures.get(self._target.swap_call or -1, self.picture))
        return self.best if self.matches else self._usual if self._usual in thumbnails else None

    @property
    def best(self) -> int:
        """Of frames that look alike, the last is the target's. But Zink presents a picture again to read it back."""
        from_the_swap_on = [frame for frame in self.matches if frame >= self._swap]
        takes_first = from_the_swap_on and (self._is_vulkan or self._runs_further)
        return min(from_the_swap_on) if takes_first else max(self.matches)

    def compare_with(self, picture: Path | None) -> None:
        """Judge the last replay's thumbnails."""
        self.picture, self.matches = picture, {}
        if picture and self._thumbnails and not self._by_number:
            pixels, turned = load_rgb(picture, self._spec.limits.image_pixels), may_be_turned(self._spec.backend)
            found = {
                frame: match_thumbnail(io.BytesIO(jpeg), pixels, turned) for frame, jpeg in self._thumbnails.items()
            }
            self.matches = {frame: match for frame, match in found.items() if match and not match.wrong_pixels}

    @property
    def is_over(self) -> bool:
        """A match at the end of the range may be followed by others that look alike."""
        if not self.matches:
            return False
        return not self._stops_short or self._is_vulkan or self.best < self.tried[-1].last

    def is_certain(self, *, ran_on: bool) -> bool:
        """Whether the best match is the target's frame, and not a neighbour in a still scene.

        `ran_on`: the replayer took the picture after the target swap.
        """
        if not self.is_over or self.best < self._target.earliest_frame:
            return False
        is_last = self.best == max(self._thumbnails)
        if self._is_vulkan or (ran_on and is_last and not self._runs_further):
            return True
        return len(self.matches) == 1 and (ran_on or not is_last or self._target.stop_call is None)

    def try_again(self, heard: Heard, *, has_usual: bool, is_last_try: bool) -> bool:
        """Aim anew while the search is not over, if there is any hope. `has_usual`: that frame is in hand."""
        usual = Aim(self._usual, self._usual, self.tried[-1].newest_window)
        never_asked = not has_usual and not any(self._usual in aim.frames for aim in self.tried)
        hopes = [aim for aim in self._hopes(heard, has_usual) if aim not in self.tried]
        if never_asked and (is_last_try or not hopes):
            hopes = [usual]
        elif not hopes and not has_usual and self._may_have_lost_a_race(heard):
            hopes = self.tried[-1:]
        self.tried += hopes[:1]
        return bool(hopes)

    def fall_back(self) -> None:
        self._by_number = True
        self.tried.append(Aim(self._usual, self._usual, self.tried[-1].newest_window))

    def remember(self) -> None:
        """Call it once a frame is known to be the target's."""
        aim = self.tried[-1]
        if self._stops_short and aim.last - aim.first > _DRIFT:
            is_distinct = len(self.matches) == 1 and self.best - 1 in self._thumbnails
            offset = self.best - self._swap if is_distinct else None
            offsets.remember(self._spec, self._device, offsets.LastFound(offset, aim.newest_window))

    def _first_aim(self) -> Aim:
        if self._by_number or not self._stops_short:
            return Aim(self._usual, self._usual)
        last = offsets.recall(self._spec, self._device)
        if last.offset is None or self._runs_further or (frame := self._swap + last.offset) < 1:
            return self._around(last.newest_window)
        return Aim(frame, frame + _DRIFT, last.newest_window)

    def _hopes(self, heard: Heard, has_usual: bool) -> Iterator[Aim]:
        aim = self.tried[-1]
        # A framebuffer object may hold anything, so that no thumbnail need be like it.
        if self._by_number or (has_usual and (self._target.fbo_bound or not self.picture)):
            return
        if has_usual and self._swap == 0 and not self._stops_short:  # it was drawn before the window had its size
            return
        if heard.windows > 1 and not heard.frames and self._is_vulkan:
            yield self._around(not aim.newest_window)  # there, even a hidden window that never presents is followed
        yield self._around(aim.newest_window)
        if aim.last in heard.frames:
            yield Aim(aim.last, self._swap + _FURTHEST, aim.newest_window)
        if heard.windows > 1:
            yield self._around(not aim.newest_window)

    def _may_have_lost_a_race(self, heard: Heard) -> bool:
        """With an app that did not wait for the request, or with the exit of a replayer whose driver presents late."""
        if self._stops_short or self._by_number:
            return heard.late and not heard.frames
        return self._usual - 1 in heard.frames and not self._target.damage_swaps

    def _around(self, newest_window: bool) -> Aim:
        """Frame 0 is left out: it holds a program's start-up, and can be huge."""
        expected = self._target.earliest_frame
        return Aim(max(expected - _BEFORE, min(self._swap, 1)), expected + _AFTER, newest_window)
