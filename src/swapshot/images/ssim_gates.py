"""The two gates on SSIM. Reports use them too, so nothing here loads an image library."""

from swapshot.records.specs import Criteria, Metric


def passes_ssim_gates(ssim: float | None, whole: float, worst_tile: float, criteria: Criteria) -> bool:
    return deciding_score(ssim, whole, criteria)[1] >= criteria.threshold and passes_tile_gate(worst_tile, criteria)


def deciding_score(ssim: float | None, whole: float, criteria: Criteria) -> tuple[Metric, float]:
    """The metric that is held against the threshold, and its value."""
    if criteria.metric == "ssim" and ssim is not None:
        return "ssim", ssim
    return "ssim_global", whole


def passes_tile_gate(worst_tile: float, criteria: Criteria) -> bool:
    return criteria.tile_threshold == 0 or worst_tile >= criteria.tile_threshold  # a tile can be negative
