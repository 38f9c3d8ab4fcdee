"""The pair that is being diagnosed."""

from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace
from PIL import Image

from swapshot.diagnosis.side import Side, as_reference
from swapshot.diagnosis.timeline import Timeline, read_timeline
from swapshot.images.area import judged_area, shown_by
from swapshot.images.compare import compare
from swapshot.images.files import Pixels, checksum, load_rgb, save_png
from swapshot.images.heatmap import heatmap
from swapshot.images.ssim_gates import deciding_score
from swapshot.records.diagnosis import DiagnosisSpec, Exhibit, Reference
from swapshot.records.errors import Kind, StepError
from swapshot.records.files import read_json, write_text
from swapshot.records.outputs import MapRecord, ReplayRecord
from swapshot.records.specs import Criteria, ScoreSpec
from swapshot.replayers.protocol import Shot
from swapshot.replayers.replay import request_for

_LOG = "replays.log"


class GoldenMatch(NamedTuple):
    """Of a picture to the case's best golden. Greater is better."""

    matches: bool
    score: float


class Subject:
    def __init__(self, spec: DiagnosisSpec, scratch: Path) -> None:
        self.spec = spec
        self.replay = read_json(spec.score.replay_record, ReplayRecord)
        self.criteria = spec.score.criteria
        request = request_for(spec.replay, MapRecord(trace=self.replay.trace, target=self.replay.target), set())
        self.trace = request.trace
        self.own = Side(replace(request, folder=scratch / "own", log=spec.folder / _LOG))

    def reference(self, setup: Reference) -> Side:
        return Side(as_reference(self.own.request, setup))

    @property
    def target(self) -> Shot:
        target = self.replay.target
        assert target.call is not None
        return Shot(target.call, target.swap if target.call == target.swap_call else None)

    @cached_property
    def actual(self) -> Pixels:
        return self.load(self.replay.actual)

    @cached_property
    def goldens(self) -> list[Pixels]:
        return [self.load(golden) for golden in self.spec.score.goldens]

    @cached_property
    def timeline(self) -> Timeline:
        return read_timeline(self.trace, self.target.call, self.replay.trace.api == "gles", self.own.request.timeout)

    def load(self, path: Path | str) -> Pixels:
        return load_rgb(Path(path), self.spec.limits.image_pixels)

    def shown_by(self, golden: Pixels, picture: Pixels, criteria: Criteria | None = None) -> Pixels:
        """As much of a picture as is held against that golden."""
        if not self.replay.window_part or picture.shape != self.actual.shape:
            return picture
        size = golden.shape[1], golden.shape[0]
        return np.array(shown_by(size, Image.fromarray(picture), self.replay.window_part, criteria or self.criteria))

    def golden_match(self, path: Path | str, row: ScoreSpec | None = None) -> GoldenMatch:
        """Judge a picture as the pair's own was judged, or by another row's goldens and limits."""
        goldens, score = map(self.load, row.goldens) if row else self.goldens, row or self.spec.score
        picture, wanted = self.load(path), score.checksum.lower()
        best = max((self._match_with(picture, one, score.criteria) for one in goldens), default=GoldenMatch(True, 0))
        right_checksum = not wanted or checksum(Path(path), self.spec.limits.image_pixels) == wanted
        return GoldenMatch(best.matches and right_checksum, best.score)

    def _match_with(self, picture: Pixels, golden: Pixels, criteria: Criteria) -> GoldenMatch:
        try:
            found = compare(self.shown_by(golden, picture, criteria), golden, criteria)
        except StepError as error:
            if error.failure.finding.kind not in (Kind.SIZE_MISMATCH, Kind.CROP_OUT_OF_BOUNDS):
                raise
            return GoldenMatch(False, 0)
        return GoldenMatch(found.matches, deciding_score(found.ssim, found.ssim_global, criteria)[1])

    def exhibit(self, title: str, name: str, picture: Pixels) -> Exhibit:
        """Keep a picture in the diagnosis's folder."""
        save_png(self.spec.folder / name, picture)
        return Exhibit(title, (self.spec.folder / name).as_posix())

    def exhibit_difference(self, title: str, name: str, first: Pixels, second: Pixels) -> list[Exhibit]:
        if first.shape != second.shape:
            return []
        backdrop = Image.fromarray(first)
        save_png(self.spec.folder / name, heatmap(backdrop, judged_area(backdrop, Image.fromarray(second), Criteria())))
        return [Exhibit(title, (self.spec.folder / name).as_posix())]

    def exhibit_text(self, title: str, name: str, text: str) -> Exhibit:
        write_text(self.spec.folder / name, text)
        return Exhibit(title, (self.spec.folder / name).as_posix())
