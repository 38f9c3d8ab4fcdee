"""`blank`, `flipped`, `channels-swapped`, `shifted` and `brightness`: one simple change explains the difference."""

from collections.abc import Callable, Iterator
from itertools import permutations
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from skimage.registration import phase_cross_correlation

from swapshot.diagnosis.noise import FAINT, beyond_noise, judged
from swapshot.diagnosis.subject import Subject
from swapshot.images.compare import compare
from swapshot.images.files import Pixels
from swapshot.records.diagnosis import DiagnosisRecord
from swapshot.records.specs import Criteria

Kept = NDArray[np.bool_]

# A transform must remove nearly all of the squared error, or it would be credited with tipping a narrow failure over.
_ERROR_LEFT = 0.1
_SAMPLE = 100_000  # pixels that are enough to fit a curve to


class Guess(NamedTuple):
    """Both pictures as they are once the change is undone in one of them."""

    text: str
    actual: Pixels
    golden: Pixels


def transformed(subject: Subject) -> DiagnosisRecord | None:
    for golden in subject.goldens:
        if text := explain(subject.shown_by(golden, subject.actual), golden, subject.criteria):
            return DiagnosisRecord(text=text)
    return None


def explain(actual: Pixels, golden: Pixels, criteria: Criteria) -> str:
    """The diagnosis, or nothing if no transform explains the whole difference."""
    if not (parts := _shared_part(actual, golden, criteria)):
        return ""
    actual, golden, kept = parts
    if text := _blank(actual, golden, kept):
        return text
    allowed = _ERROR_LEFT * _error(actual, golden, kept)
    for guess_at in (_flips, _channel_orders, _shifts, _curves):
        best = min(guess_at(actual, golden, kept), key=lambda g: _error(g.actual, g.golden, kept), default=None)
        if best and _error(best.actual, best.golden, kept) < allowed and _is_explained(best, criteria):
            return best.text
    return ""


def _shared_part(actual: Pixels, golden: Pixels, criteria: Criteria) -> tuple[Pixels, Pixels, Kept] | None:
    """Both pictures at one size, and the pixels that are judged. None if there are none."""
    if actual.shape != golden.shape:  # only a crop lets them be compared, and it lies in what they share
        height, width = np.minimum(actual.shape, golden.shape)[:2]
        if not (criteria.crop and criteria.crop.width and criteria.crop.height):
            return None
        crop = criteria.crop
        if golden.shape[:2] == (crop.height, crop.width):  # it shows the cropped part alone
            golden = np.pad(golden, ((crop.y, 0), (crop.x, 0), (0, 0)))
            height, width = np.minimum(actual.shape, golden.shape)[:2]
        actual, golden = actual[:height, :width], golden[:height, :width]
    kept = judged(actual, criteria)
    return (actual, golden, kept) if kept.any() else None


def _is_explained(guess: Guess, criteria: Criteria) -> bool:
    actual, golden = np.ascontiguousarray(guess.actual), np.ascontiguousarray(guess.golden)
    return not beyond_noise(actual, golden, criteria).any() or compare(actual, golden, criteria).matches


def _error(actual: Pixels, golden: Pixels, kept: Kept) -> float:
    difference = actual.astype(np.float32) - golden
    return float(np.einsum("yxc,yxc->yx", difference, difference)[kept].mean())


def _blank(actual: Pixels, golden: Pixels, kept: Kept) -> str:
    spreads = {"picture": np.ptp(actual[kept], axis=0).max(), "golden": np.ptp(golden[kept], axis=0).max()}
    for name, picture, other in (("picture", actual, "golden"), ("golden", golden, "picture")):
        colour = picture[kept][0]
        # Of two plain pictures, only a black one has had nothing drawn into it.
        if spreads[name] <= 1 and (spreads[other] > FAINT or not colour.any()):
            return f"blank: the {name} is all #{bytes(colour).hex()}."
    return ""


def _flips(actual: Pixels, golden: Pixels, _kept: Kept) -> Iterator[Guess]:
    yield Guess("flipped: the picture is the golden upside down.", actual[::-1], golden)
    yield Guess("flipped: the picture is the golden mirrored left to right.", actual[:, ::-1], golden)
    yield Guess("flipped: the picture is the golden turned by 180 degrees.", actual[::-1, ::-1], golden)


def _channel_orders(actual: Pixels, golden: Pixels, _kept: Kept) -> Iterator[Guess]:
    for order in list(permutations(range(3)))[1:]:
        letters = "".join("RGB"[channel] for channel in order)
        yield Guess(f"channels-swapped: the picture holds the golden's {letters} as RGB.", actual, golden[..., order])


def _shifts(actual: Pixels, golden: Pixels, kept: Kept) -> Iterator[Guess]:
    """By phase correlation. What moved in from outside cannot be judged, and is taken as right."""
    height, width = kept.shape
    greys = [picture.mean(axis=2, dtype=np.float32) for picture in (actual, golden)]
    if not all(np.ptp(grey[kept]) for grey in greys):
        return
    levelled = ((grey - grey[kept].mean()) * kept for grey in greys)
    down, right = map(int, phase_cross_correlation(*levelled)[0])
    if (down or right) and abs(down) <= height // 4 and abs(right) <= width // 4:
        shared = np.s_[max(down, 0) : height + min(down, 0), max(right, 0) : width + min(right, 0)]
        moved = actual.copy()
        moved[shared] = np.roll(golden, (down, right), axis=(0, 1))[shared]
        # Unless it also helps where the two overlap, a shift merely hides a fault at the edge.
        if _error(actual, moved, kept) < _ERROR_LEFT * _error(actual[shared], golden[shared], kept[shared]):
            steps = [(right, "right", "left"), (down, "down", "up")]
            way = " and ".join(f"{abs(by)} px {ahead if by > 0 else back}" for by, ahead, back in steps if by)
            yield Guess(f"shifted: the picture is the golden moved {way}.", actual, moved)


def _curves(actual: Pixels, golden: Pixels, kept: Kept) -> Iterator[Guess]:
    """Clipping cannot be undone, so each curve is tried in both directions."""
    step = max(1, int(kept.sum()) // _SAMPLE)
    ours, theirs = actual[kept][::step].ravel(), golden[kept][::step].ravel()
    lead = f"brightness: the picture is {'brighter' if ours.mean() > theirs.mean() else 'darker'}."
    for name, table in _fitted(theirs, ours):
        yield Guess(f"{lead} It is the golden {name}.", actual, table[golden])
    for name, table in _fitted(ours, theirs):
        yield Guess(f"{lead} The golden is the picture {name}.", table[actual], golden)


def _fitted(source: NDArray[np.uint8], result: NDArray[np.uint8]) -> Iterator[tuple[str, NDArray[np.uint8]]]:
    """Curves from one picture's levels to the other's, as tables."""

    def table(curve: Callable[[NDArray[np.float64]], NDArray[np.float64]]) -> NDArray[np.uint8]:
        return np.asarray(np.rint(255 * curve(np.arange(256) / 255).clip(0, 1)), np.uint8)

    yield (
        "encoded as sRGB once more",
        table(lambda x: np.where(x < 0.0031308, 12.92 * x, 1.055 * x ** (1 / 2.4) - 0.055)),
    )
    unclipped = (result > 0) & (result < 255)
    x, y = source[unclipped] / 255, result[unclipped] / 255
    if x.any():
        factor = x @ y / (x @ x)
        yield f"times {factor:.2f}", table(lambda x: factor * x)
    if x.size and np.ptp(x):
        gain, offset = np.polyfit(x, y, 1)
        if gain > 0:
            yield f"times {gain:.2f}, plus {round(255 * offset)} levels", table(lambda x: gain * x + offset)
    if (inner := (x > 0) & (x < 1)).any():
        gamma = np.median(np.log(y[inner]) / np.log(x[inner]))
        yield f"with a gamma of {gamma:.2f}", table(lambda x: x**gamma)
