"""The specs of one pair. What goes into each digest decides what a change makes out of date."""

import re
from pathlib import Path

from msgspec import Struct

from swapshot.corpus.case import CaptureMode, Expectation
from swapshot.corpus.pairing import Entry
from swapshot.plan.backends import Build
from swapshot.plan.hashes import FileHashes
from swapshot.records import layout
from swapshot.records.files import digest_of
from swapshot.records.specs import (
    CaptureSpec,
    Criteria,
    Limits,
    MapSpec,
    ReplaySpec,
    ScoreSpec,
    Spec,
    TraceSource,
    UnpackSpec,
)

# Raise a step's number when a change to its code can change a result that it has already written.
_REVISIONS = {"unpack": 1, "map_swap": 1, "replay": 1, "pull_capture": 1, "validate_capture": 1, "score": 1}


class Steps(Struct, frozen=True):
    unpack: UnpackSpec
    map_swap: MapSpec
    replay: ReplaySpec
    score: ScoreSpec
    pull_capture: CaptureSpec | None  # these two are absent under `capture: never`
    validate_capture: CaptureSpec | None

    def all(self) -> list[Spec]:
        return [spec for name in self.__struct_fields__ if (spec := getattr(self, name))]


class Pair(Struct, frozen=True, kw_only=True):
    case: str
    backend: str
    expect: Expectation
    reason: str
    tags: tuple[str, ...]
    capture: CaptureMode
    steps: Steps | None  # None if it is skipped, for `reason`

    @property
    def folder(self) -> Path:
        return folder_of(self.case, self.backend)


def folder_of(case: str, backend: str) -> Path:
    return layout.PAIRS / file_name(case) / file_name(backend)


def file_name(name: str) -> str:
    """The name itself if it is safe in a path and a wildcard, else a safe likeness that no other name has."""
    safe = re.sub(r"[^A-Za-z0-9._-]+|^[.-]", "_", name)[:100]
    return name if safe == name else f"{safe}+{digest_of(name)[:8]}"


def plan_pair(entry: Entry, build: Build | None, capture: CaptureMode, limits: Limits, hashes: FileHashes) -> Pair:
    case = entry.case
    return Pair(
        case=case.name,
        backend=entry.backend,
        expect=case.expect,
        reason=entry.skipped or case.reason,
        tags=case.tags,
        capture=capture,
        steps=_steps(entry, build, capture != "never", limits, hashes) if build and not entry.skipped else None,
    )


def _digest(step: str, *values: object) -> str:
    return digest_of(step, _REVISIONS[step], *values)


def _steps(entry: Entry, build: Build, capture: bool, limits: Limits, hashes: FileHashes) -> Steps:
    case, folder = entry.case, folder_of(entry.case.name, entry.backend)
    source = TraceSource(path=case.trace, sha256=hashes.of(case.trace), member=case.trace_file)

    # Records of a trace are named after their digest, so all rows with the same content and target share them.
    digest = _digest("unpack", source.sha256 or source.path)
    unpack = UnpackSpec(
        digest=digest,
        record=f"{layout.TRACES}/{digest}/unpack.json",
        limits=limits,
        source=TraceSource(path=source.path, sha256=source.sha256),
    )
    digest = _digest("map_swap", unpack.digest, source.member, case.target_call, case.target_swap)
    map_swap = MapSpec(
        digest=digest,
        record=f"{unpack.folder}/{digest}/map_swap.json",
        limits=limits,
        source=source,
        target_call=case.target_call,
        target_swap=case.target_swap,
        timeout=case.timeout,
    )
    capturing = capture and [build.capture_digest, case.capture_frame]
    replay = ReplaySpec(
        digest=_digest(
            "replay", map_swap.digest, build.replay_digest, case.width, case.height, case.options, capturing
        ),
        record=f"{folder}/replay.json",
        limits=limits,
        case=case.name,
        source=source,
        map_record=map_swap.record,
        backend=build.backend,
        capture=capture,
        capture_frame=case.capture_frame,
        width=case.width,
        height=case.height,
        options=case.options,
        timeout=case.timeout,
    )
    criteria = Criteria(
        metric=case.metric,
        threshold=case.threshold,
        tile_threshold=case.tile_threshold,
        crop=case.crop,
        ignore=case.ignore,
    )
    goldens = [(golden, hashes.of(golden)) for golden in case.golden]
    score = ScoreSpec(
        digest=_digest("score", replay.digest, goldens, case.checksum, criteria),
        record=f"{folder}/score.json",
        limits=limits,
        replay_record=replay.record,
        goldens=case.golden,
        checksum=case.checksum,
        criteria=criteria,
    )
    if not capture:
        return Steps(unpack, map_swap, replay, score, None, None)
    pull = _capture_spec(replay, "pull_capture", replay.digest)
    validate = _capture_spec(replay, "validate_capture", pull.digest, build.validation_digest)
    return Steps(unpack, map_swap, replay, score, pull, validate)


def _capture_spec(replay: ReplaySpec, step: str, *values: object) -> CaptureSpec:
    return CaptureSpec(
        digest=_digest(step, *values),
        record=f"{replay.folder}/{step}.json",
        limits=replay.limits,
        case=replay.case,
        replay_record=replay.record,
        rdc=f"{replay.folder}/{layout.RDC}",
        backend=replay.backend,
        timeout=replay.timeout,
    )
