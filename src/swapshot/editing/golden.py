"""How much of a replay's picture becomes a golden."""

import shutil
from pathlib import Path

from PIL import Image

from swapshot.corpus.case import Case
from swapshot.images.area import shown_by
from swapshot.images.files import open_rgb
from swapshot.records.outputs import ReplayRecord


def golden_picture(replay: ReplayRecord, case: Case, max_pixels: int) -> Image.Image:
    """The recorded window, which is all that other replayers draw."""
    picture, part = open_rgb(Path(replay.actual), max_pixels), replay.window_part
    if not part:
        return picture
    size = part.width, part.height
    if case.crop or case.ignore:  # they must go on meaning the same pixels
        size = open_rgb(Path(case.golden[0]), max_pixels).size if case.golden else picture.size
    return shown_by(size, picture, part, case.criteria)


def write_golden(path: Path, replay: ReplayRecord, case: Case, max_pixels: int) -> None:
    if replay.window_part:
        golden_picture(replay, case, max_pixels).save(path, "PNG")
    else:
        shutil.copyfile(replay.actual, path)
