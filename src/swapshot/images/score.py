"""The `score` step: judge a replay's picture by its goldens and its checksum."""

from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace
from PIL import Image

from swapshot.images.area import Area, judged_area, shown_by
from swapshot.images.compare import compare_area
from swapshot.images.files import checksum, open_rgb, save_png
from swapshot.images.heatmap import heatmap
from swapshot.images.ssim_gates import deciding_score, passes_ssim_gates
from swapshot.images.wording import describe_mismatch, way_back
from swapshot.records.errors import Kind, StepError, step_error
from swapshot.records.files import read_json
from swapshot.records.outputs import Comparison, ReplayRecord, ScoreRecord
from swapshot.records.specs import Region, ScoreSpec


class _ScoredGolden(NamedTuple):
    golden: str
    actual: Image.Image  # as much as the golden shows
    area: Area
    comparison: Comparison


def score(spec: ScoreSpec, draw_diff: bool = True) -> ScoreRecord:
    if not spec.goldens and not spec.checksum:
        return ScoreRecord(image="")
    return score_replay(spec, read_json(spec.replay_record, ReplayRecord), draw_diff)


def score_replay(spec: ScoreSpec, replay: ReplayRecord, draw_diff: bool) -> ScoreRecord:
    path = _picture_of(replay)
    record, faults = ScoreRecord(image="match"), []
    if spec.goldens:
        actual = open_rgb(path, spec.limits.image_pixels)
        best = _best_golden(actual, replay.window_part, spec)
        if draw_diff:
            save_png(Path(spec.diff), heatmap(best.actual, best.area))
        record = replace(record, golden=best.golden, comparison=best.comparison, diff=spec.diff)
        if not best.comparison.matches:
            faults.append(describe_mismatch(best.golden, best.comparison, spec.criteria))
    if spec.checksum:
        record = replace(record, checksum=checksum(path, spec.limits.image_pixels))
        if record.checksum != spec.checksum.lower():
            faults.append(f"has the checksum {record.checksum}, not {spec.checksum}")
    if not faults:
        return record
    cause = f"The picture {'; it also '.join(faults)}."
    if record.comparison and record.checksum == spec.checksum.lower():
        cause += way_back(record.comparison, spec.criteria)
    return replace(record, image="mismatch", cause=" ".join((cause, *replay.caveats)))


def _picture_of(replay: ReplayRecord) -> Path:
    if replay.actual:
        return Path(replay.actual)
    raise step_error(
        "The trace has no swap and the case no `target_call`, so there is no picture to judge.",
        kind=Kind.NO_PICTURE,
        blame="config",
        remedy="Set `target_call` to the call that finishes the picture, or remove the golden and the checksum.",
    )


def _best_golden(picture: Image.Image, window: Region | None, spec: ScoreSpec) -> _ScoredGolden:
    """Every golden is read, so that a broken one is found before the day when it is needed."""

    def rank(candidate: _ScoredGolden) -> tuple[bool, bool, float]:
        found = candidate.comparison
        passes_ssim = passes_ssim_gates(found.ssim, found.ssim_global, found.worst_tile, spec.criteria)
        return found.matches, passes_ssim, deciding_score(found.ssim, found.ssim_global, spec.criteria)[1]

    best, misfits = None, []
    for golden in spec.goldens:
        expected = open_rgb(Path(golden), spec.limits.image_pixels)
        actual = shown_by(expected.size, picture, window, spec.criteria)
        try:
            area = judged_area(actual, expected, spec.criteria)
        except StepError as error:
            if error.failure.finding.kind != Kind.SIZE_MISMATCH:
                raise
            misfits.append(replace(error.failure, cause=f"{error.failure.cause.removesuffix('.')} ({golden})."))
            continue
        candidate = _ScoredGolden(golden, actual, area, compare_area(area, spec.criteria))
        best = max(best or candidate, candidate, key=rank)
    # A golden of another size may be meant for another phone, which excuses it only if one of the rest matches.
    if best is None or (misfits and not best.comparison.matches):
        raise StepError(misfits[0])
    return best
