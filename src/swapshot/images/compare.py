"""Whether a picture matches a golden."""

from statistics import fmean

from PIL import Image
from PIL.ImageStat import Stat

from swapshot.images.area import REACH, ROUNDING, WINDOW, Area, judged_area
from swapshot.images.files import Pixels
from swapshot.images.ssim_gates import passes_ssim_gates
from swapshot.images.ssim_global import ssim_global
from swapshot.records.errors import step_error
from swapshot.records.outputs import Breach, Comparison
from swapshot.records.specs import Criteria, Metric


def compare(actual: Pixels, golden: Pixels, criteria: Criteria) -> Comparison:
    return compare_area(judged_area(Image.fromarray(actual), Image.fromarray(golden), criteria), criteria)


def compare_area(area: Area, criteria: Criteria) -> Comparison:
    has_ssim = _has_ssim(area, criteria.metric)
    differing = area.pixels_over(0)
    ssim, whole, worst_tile, worst_region = (1.0 if has_ssim else None), 1.0, 1.0, None
    breaches: tuple[Breach, ...] = ()
    if differing:
        # Equal pictures do not wait for numpy and scikit-image to load.
        from swapshot.images.gates import breaches_of
        from swapshot.images.ssim_map import SsimMap

        breaches = breaches_of(area, criteria)
        ssim_map = SsimMap(area)
        ssim = ssim_map.mean() if has_ssim else None
        whole = ssim_global(area)
        worst_tile, worst_region = ssim_map.worst_tile()
    return Comparison(
        matches=passes_ssim_gates(ssim, whole, worst_tile, criteria) and not breaches,
        ssim=ssim,
        ssim_global=whole,
        worst_tile=worst_tile,
        worst_region=worst_region,
        differing_pixels=differing,
        wrong_pixels=area.pixels_over(ROUNDING),
        mean_difference=fmean(Stat(area.difference, area.kept).mean) if differing else 0.0,
        breaches=breaches,
    )


def _has_ssim(area: Area, metric: Metric) -> bool:
    """`ssim` is a mean over the kept pixels whose window lies inside the picture, and there may be none."""
    width, height = area.kept.size
    if min(width, height) < WINDOW:
        return False
    if area.kept.crop((REACH, REACH, width - REACH, height - REACH)).getbbox():
        return True
    if metric == "ssim_global":
        return False
    cause = f"`ignore` leaves only pixels within {REACH} of the edge, where there is no `ssim`."
    remedy = "Make the ignored regions smaller, or set `metric` to ssim_global."
    raise step_error(cause, kind="nothing-to-compare", blame="config", remedy=remedy)
