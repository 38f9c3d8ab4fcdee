"""Why a picture does not match, in words."""

from collections.abc import Callable

from swapshot.images.ssim_gates import deciding_score, passes_ssim_gates, passes_tile_gate
from swapshot.records.outputs import Breach, Comparison
from swapshot.records.specs import Criteria

_CHANNELS = ("red", "green", "blue")


def describe_mismatch(golden: str, found: Comparison, criteria: Criteria) -> str:
    """It continues "The picture"."""
    reasons = [describe_breach(breach) for breach in _most_telling(found.breaches)]
    if not passes_ssim_gates(found.ssim, found.ssim_global, found.worst_tile, criteria):
        reasons.insert(0, _describe_ssim(found, criteria))
    return f"differs from {golden} in {_pixels(found.differing_pixels)}: {'; '.join(reasons)}"


def way_back(found: Comparison, criteria: Criteria) -> str:
    """A further sentence for a mismatch that would pass as `ssim-only`."""
    fails_max_pixels = any(breach.gate == "max_pixels" for breach in found.breaches)
    if fails_max_pixels or not passes_ssim_gates(found.ssim, found.ssim_global, found.worst_tile, criteria):
        return ""
    return f" Its SSIM passes: to judge by SSIM alone, change `tolerance` from {criteria.tolerance} to ssim-only."


def describe_breach(breach: Breach) -> str:
    pixels, where, over = _pixels(int(breach.amount)), breach.region, _levels(breach.levels)
    limit = f"{breach.limit:,.0f}"
    match breach.gate:
        case "brightness":
            what, limit = f"it {_change(breach.change, _share)} overall", _share(breach.limit)
        case "colour":
            what, limit = f"the tile at {where} {_change(breach.change, _levels)}", _levels(breach.limit)
        case "spot":
            what = f"a spot at {where} has {pixels} off by more than {over}"
        case "line":
            what = f"a thin line or detail at {where} is missing or extra, with {pixels}"
        case "exact":
            what = f"the area {where} has {pixels} changed"
        case "max_pixels":
            what = f"the area {where} has {pixels} off by more than {over}"
    return f"{what} (over the {breach.gate} gate's limit of {limit})"


def _most_telling(breaches: tuple[Breach, ...]) -> list[Breach]:
    """A large fault trips the gates for smaller ones too, which would add nothing."""
    local = [breach for breach in breaches if breach.gate in ("colour", "spot", "line")]
    return [breach for breach in breaches if breach not in local[1:]]


def _change(change: tuple[float, ...], unit: Callable[[float], str]) -> str:
    """Such as "is 10% darker" or "has 120 levels less green"."""
    largest = max(change, key=abs)
    evenness = min(one / (largest or 1) for one in change)
    if evenness > 0.4:
        return f"is {'up to ' * (evenness < 0.9)}{unit(abs(largest))} {'brighter' if largest > 0 else 'darker'}"
    return "has " + " and ".join(
        f"{unit(abs(one))} {'more' if one > 0 else 'less'} {name}"
        for name, one in zip(_CHANNELS, change, strict=True)
        if abs(one) >= abs(largest) / 3
    )


def _describe_ssim(found: Comparison, criteria: Criteria) -> str:
    metric, value = deciding_score(found.ssim, found.ssim_global, criteria)
    overall = f"{value:.5f}" if value >= criteria.threshold else _below(value, criteria.threshold)
    tile = f"{found.worst_tile:.5f}"
    if not passes_tile_gate(found.worst_tile, criteria):
        tile = _below(found.worst_tile, criteria.tile_threshold)
    return f"{metric} is {overall} and the worst tile, at {found.worst_region}, is {tile}"


def _below(value: float, threshold: float) -> str:
    """Rounding must not make a failing score look as if it had reached the threshold."""
    return f"{f'{value:.5f}' if round(value, 5) < threshold else value} (below {threshold})"


def _pixels(count: int) -> str:
    return f"{count:,} pixel{'' if count == 1 else 's'}"


def _levels(levels: float) -> str:
    return f"{_rounded(levels)} level{'' if levels == 1 else 's'}"


def _share(share: float) -> str:
    return f"{_rounded(100 * share)}%"


def _rounded(value: float) -> str:
    return f"{round(value, 1 if value < 9.5 else 0):g}"
