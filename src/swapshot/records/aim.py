"""What RenderDoc is asked to capture from one run of a program, and what it told about that run."""

from msgspec import Struct


class Aim(Struct, frozen=True):
    """RenderDoc numbers frames by counting the presents of all windows, but captures only those of one."""

    first: int
    last: int
    newest_window: bool = False  # move on to each new window; otherwise it stays with the first

    @property
    def frames(self) -> range:
        return range(self.first, self.last + 1)

    def __str__(self) -> str:
        return f"frame {self.first}" if self.first == self.last else f"frames {self.first} to {self.last}"


class Heard(Struct, frozen=True, kw_only=True):
    queued: bool = False
    late: bool = False  # the program had presented before then, so a frame may have passed
    presented: bool = False
    windows: int = 0  # the most that could be captured at one time
    frames: tuple[int, ...] = ()  # whose captures arrived


class Try(Struct, frozen=True):
    """One replay under RenderDoc."""

    aim: Aim
    heard: Heard
    matches: tuple[int, ...]  # the frames whose thumbnail is the picture at the target swap

    def __str__(self) -> str:
        window = "newest" if self.aim.newest_window else "first"
        arrived, matching = (", ".join(map(str, frames)) or "none" for frames in (self.heard.frames, self.matches))
        asked = f"Asked for {self.aim}, in the {window} of {self.heard.windows} windows."
        return f"{asked} Arrived: {arrived}. Matched: {matching}."
