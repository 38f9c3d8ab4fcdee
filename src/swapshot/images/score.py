"""The `score` step: judge a replay's picture by its goldens and its checksum."""

from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace
from PIL import Image

from swapshot.images.area import Area, judged_area
from swapshot.images.compare import compare_area, deciding_score, passes_tile_gate
from swapshot.images.files import checksum, open_rgb, save_png
from swapshot.images.heatmap import heatmap
from swapshot.records.errors import Kind, StepError, step_error
from swapshot.records.files import read_json
from swapshot.records.outputs import Comparison, ReplayRecord, ScoreRecord
from swapshot.records.specs import Criteria, ScoreSpec


class _ScoredGolden(NamedTuple):
    golden: str
    area: Area
    comparison: Comparison


def score(spec: ScoreSpec, draw_diff: bool = True) -> ScoreRecord:
    if not spec.goldens and not spec.checksum:
        return ScoreRecord(image="")
    path = _picture_of(spec)
    record, faults = ScoreRecord(image="match"), []
    if spec.goldens:
        actual = open_rgb(path, spec.limits.image_pixels)
        best = _best_golden(actual, spec)
        if draw_diff:
            save_png(Path(spec.diff), heatmap(actual, best.area))
        record = replace(record, golden=best.golden, comparison=best.comparison, diff=spec.diff)
        if not best.comparison.matches:
            faults.append(_describe_mismatch(best, spec.criteria))
    if spec.checksum:
        record = replace(record, checksum=checksum(path, spec.limits.image_pixels))
        if record.checksum != spec.checksum.lower():
            faults.append(f"has the checksum {record.checksum}, not {spec.checksum}")
    if faults:
        return replace(record, image="mismatch", cause=f"The picture {'; it also '.join(faults)}.")
    return record


def _picture_of(spec: ScoreSpec) -> Path:
    if actual := read_json(spec.replay_record, ReplayRecord).actual:
        return Path(actual)
    raise step_error(
        "The trace has no swap and the case no `target_call`, so there is no picture to judge.",
        kind="no-picture",
        blame="config",
        remedy="Set `target_call` to the call that finishes the picture, or remove the golden and the checksum.",
    )


def _best_golden(actual: Image.Image, spec: ScoreSpec) -> _ScoredGolden:
    """Every golden is read, so that a broken one is found before the day when it is needed."""

    def rank(candidate: _ScoredGolden) -> tuple[bool, float]:
        found = candidate.comparison
        return found.matches, deciding_score(found.ssim, found.ssim_global, spec.criteria)[1]

    best, misfits = None, []
    for golden in spec.goldens:
        try:
            area = judged_area(actual, open_rgb(Path(golden), spec.limits.image_pixels), spec.criteria)
        except StepError as error:
            if error.failure.finding.kind != Kind.SIZE_MISMATCH:
                raise
            misfits.append(replace(error.failure, cause=f"{error.failure.cause.removesuffix('.')} ({golden})."))
            continue
        candidate = _ScoredGolden(golden, area, compare_area(area, spec.criteria))
        best = max(best or candidate, candidate, key=rank)
    # A golden of another size may be meant for another phone, which excuses it only if one of the rest matches.
    if best is None or (misfits and not best.comparison.matches):
        raise StepError(misfits[0])
    return best


def _describe_mismatch(candidate: _ScoredGolden, criteria: Criteria) -> str:
    found = candidate.comparison
    metric, value = deciding_score(found.ssim, found.ssim_global, criteria)
    overall = f"{value:.5f}" if value >= criteria.threshold else _below(value, criteria.threshold)
    tile = f"{found.worst_tile:.5f}"
    if not passes_tile_gate(found.worst_tile, criteria):
        tile = _below(found.worst_tile, criteria.tile_threshold)
    pixels = f"{found.differing_pixels:,} pixel{'' if found.differing_pixels == 1 else 's'}"
    return (
        f"differs from {candidate.golden} in {pixels}: "
        f"{metric} is {overall} and the worst tile, at {found.worst_region}, is {tile}"
    )


def _below(value: float, threshold: float) -> str:
    """Rounding must not make a failing score look as if it had reached the threshold."""
    return f"{f'{value:.5f}' if round(value, 5) < threshold else value} (below {threshold})"
