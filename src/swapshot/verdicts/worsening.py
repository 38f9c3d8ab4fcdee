"""Whether a picture that was wrong in the baseline has become much worse."""

from collections.abc import Iterator

from swapshot.verdicts.row import Row

# Less growth than this is noise, even where it doubles a small value.
_LEAST_PIXELS = 8
_LEAST_LEVELS = 0.01
_LEAST_SCORE = 0.0001


def doubled_faults(old: Row, new: Row) -> str:
    """The measures that have doubled, or "" if none has."""
    if not (_is_wrong(old) and _is_wrong(new)):
        return ""
    return ", ".join(
        f"{name} {before:.8g} -> {after:.8g}"
        for name, before, after, least in _measures(old, new)
        if before is not None and after is not None and round(after - before, 9) >= max(round(before, 9), least)
    )


def _is_wrong(row: Row) -> bool:
    return row.status in ("fail", "xfail") or row.image == "mismatch"


def _measures(old: Row, new: Row) -> Iterator[tuple[str, float | None, float | None, float]]:
    yield "wrong pixels", old.wrong_pixels, new.wrong_pixels, _LEAST_PIXELS
    # A driver that only rounds differently changes most pixels, which is a fault only where they must be equal.
    if new.tolerance == "exact" or old.wrong_pixels is None or new.wrong_pixels is None:
        yield "differing pixels", old.differing_pixels, new.differing_pixels, _LEAST_PIXELS
    yield "mean difference", old.mean_difference, new.mean_difference, _LEAST_LEVELS
    # Both rows are read by the present metric, which a change of the table may have switched.
    if new.metric != "ssim_global" and old.ssim is not None and new.ssim is not None:
        yield "1 - ssim", _distance(old.ssim), _distance(new.ssim), _LEAST_SCORE
    else:
        yield "1 - ssim_global", _distance(old.ssim_global), _distance(new.ssim_global), _LEAST_SCORE


def _distance(score: float | None) -> float | None:
    return None if score is None else 1 - score
