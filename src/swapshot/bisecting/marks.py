"""What a commit's results say to git. A commit that fails in another way says nothing about the fault."""

from pathlib import Path

import numpy as np

from swapshot.bisecting.replays import PairResult
from swapshot.bisecting.repository import Mark
from swapshot.diagnosis.noise import wrong_pixels
from swapshot.images.files import load_rgb
from swapshot.records.specs import Criteria
from swapshot.triage.signature import is_same_failure

_LEAST_SHARE = 0.5  # of a commit's wrong pixels, that must be wrong as they are at the bad end
_LEAST_COSINE = 0.9  # between two changes of a pixel's colour that count as alike


def mark_of(result: PairResult, good: PairResult, bad: PairResult, criteria: Criteria, max_pixels: int) -> Mark:
    if not result.problem:
        return "good"
    if result.failure and bad.failure:
        return "bad" if is_same_failure(result.failure.finding, bad.failure.finding) else "skip"
    if result.failure or bad.failure:
        return "skip"
    now, right, wrong = (load_rgb(Path(one.picture), max_pixels) for one in (result, good, bad))
    if not now.shape == right.shape == wrong.shape:
        return "bad" if now.shape == wrong.shape else "skip"
    # Later commits may have spoilt more, or the same pixels further.
    spoilt = wrong_pixels(now, right, criteria).mask
    spoilt = spoilt if spoilt.any() else (now != right).any(axis=2)
    ours, theirs = (picture[spoilt].astype(np.float32) - right[spoilt] for picture in (now, wrong))
    lengths = np.linalg.norm(ours, axis=1) * np.linalg.norm(theirs, axis=1)
    alike = (ours * theirs).sum(axis=1) > _LEAST_COSINE * lengths
    return "bad" if alike.size and alike.mean() >= _LEAST_SHARE else "skip"
