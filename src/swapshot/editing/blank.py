"""A golden of one colour is also matched by a driver that draws nothing, so its case would pass for ever."""

from contextlib import suppress

from swapshot.corpus.case import Case
from swapshot.editing.golden import golden_picture
from swapshot.images.area import judged_area
from swapshot.records.errors import StepError
from swapshot.records.outputs import ReplayRecord


def why_blank(replay: ReplayRecord, case: Case, max_pixels: int) -> str:
    """A sentence if all that the case judges of the picture has one colour, else ""."""
    picture = golden_picture(replay, case, max_pixels)
    counts, part = picture.histogram(), ""
    if (case.crop or case.ignore) and not case.checksum:  # a checksum covers the whole picture
        with suppress(StepError):  # scoring tells what is wrong with the regions
            area = judged_area(picture, picture, case.criteria)
            counts, part = area.actual.histogram(area.kept), " in the part that `crop` and `ignore` leave"
    levels = [index % 256 for index, count in enumerate(counts) if count]
    if len(levels) > 3:
        return ""
    return (
        f"The picture at call {replay.target.call} has only the colour #{bytes(levels).hex()}{part}, "
        "so as a golden it would pass a driver that draws nothing."
    )


def better_target(replay: ReplayRecord, swap_option: str, call_option: str) -> str:
    """Programs often begin and end with empty frames."""
    swap = replay.target.swap
    example = f", such as {swap // 2}" if swap and replay.target.mapping == "last-swap" else ""
    return (
        f"Choose a frame that shows something with {swap_option}{example}, or a draw with {call_option}; "
        "`swapshot explain TRACE` lists the swaps. If one colour is right, give --force."
    )
