"""The specs of one pair. What goes into each digest decides what a change makes out of date."""

from pathlib import Path

from msgspec import Struct
from msgspec.structs import asdict, replace

from swapshot.corpus.case import CaptureMode, Case, Expectation
from swapshot.corpus.pairing import Entry
from swapshot.plan.backends import Build
from swapshot.plan.downloads import Downloads
from swapshot.records import layout
from swapshot.records.files import digest_of
from swapshot.records.hashes import FileHashes
from swapshot.records.specs import (
    CaptureSpec,
    Capturing,
    Limits,
    MapSpec,
    PullSpec,
    ReplaySpec,
    ScoreSpec,
    Steps,
    TraceSource,
    UnpackSpec,
    ValidateSpec,
)

# Raise a step's number when a change to its code can change a result that it has already written.
_REVISIONS = {
    "unpack": 1,
    "map_swap": 1,
    "replay": 1,
    "score": 1,
    "capture": 1,
    "pull_capture": 1,
    "validate_capture": 1,
}

_FLAKY_ATTEMPTS = 3
_VALIDATION = ("validate_capture.*", "thumbnail.*")
_AFTER_BOTH = (*_VALIDATION, "repeats", "diagnosis")
_OF_REPLAY = ("replay", layout.ACTUAL, "score.*", layout.DIFF, *_AFTER_BOTH)
_OF_CAPTURE = ("capture", "capture.*", "swap.png", "pull_capture.*", *_AFTER_BOTH)


class Pair(Struct, frozen=True, kw_only=True):
    case: str
    backend: str
    expect: Expectation
    expect_kind: tuple[str, ...]
    reason: str
    env: dict[str, str]
    tags: tuple[str, ...]
    capture: CaptureMode
    steps: Steps | None  # None if it is skipped, for `reason`
    is_other_format: bool  # than its backend replays
    folder: Path

    @property
    def place(self) -> str:
        """Its folder, as records and rules spell it."""
        return self.folder.as_posix()


def plan_pair(
    entry: Entry,
    folder: Path,
    build: Build | None,
    capture: CaptureMode,
    limits: Limits,
    hashes: FileHashes,
    downloads: Downloads,
) -> Pair:
    case, steps = entry.case, None
    if build and not entry.skipped:
        case, fetches = downloads.localised(case)
        trace = plan_trace(case, limits, hashes, layout.TRACES)
        steps = plan_steps(case, trace, build, capture, hashes, folder)
        steps = replace(steps, fetches=fetches)
    return Pair(
        case=case.name,
        backend=entry.backend,
        expect=case.expect,
        expect_kind=case.expect_kind,
        env=case.env,
        is_other_format=entry.is_other_format,
        reason=entry.skipped or case.reason,
        tags=case.tags,
        capture=capture,
        steps=steps,
        folder=folder,
    )


def _digest(step: str, *values: object) -> str:
    return digest_of(step, _REVISIONS[step], *values)


def plan_trace(case: Case, limits: Limits, hashes: FileHashes, root: Path) -> tuple[UnpackSpec, MapSpec]:
    inputs = hashes.as_planned(case.trace)
    source = TraceSource(path=case.trace, sha256=inputs[case.trace][1], member=case.trace_file)

    # Records of a trace are named after their digest, so all rows with the same content and target share them.
    unmet = [case.trace_sha256] if case.trace_sha256 not in ("", source.sha256) else []  # then no record may stand
    digest = _digest("unpack", source.sha256 or source.path, *unmet)
    unpack = UnpackSpec(
        digest=digest,
        record=f"{root.as_posix()}/{digest}/unpack.json",
        limits=limits,
        inputs=inputs,
        source=TraceSource(path=source.path, sha256=source.sha256),
        expected_sha256=case.trace_sha256,
    )
    digest = _digest("map_swap", unpack.digest, source.member, case.target_call, case.target_swap)
    map_swap = MapSpec(
        digest=digest,
        record=f"{root.as_posix()}/{unpack.digest}/{digest}/map_swap.json",
        limits=limits,
        inputs=inputs,
        source=source,
        target_call=case.target_call,
        target_swap=case.target_swap,
        timeout=case.timeout,
    )
    return unpack, map_swap


def plan_steps(
    case: Case, trace: tuple[UnpackSpec, MapSpec], build: Build, capture: CaptureMode, hashes: FileHashes, folder: Path
) -> Steps:
    (unpack, map_swap), build, place = trace, build.with_env(case.env), folder.as_posix()
    replay = ReplaySpec(
        # The last value is where release 0.1 had its capture settings, so its plain replays have this very digest.
        digest=_digest("replay", map_swap.digest, build.replay_digest, case.width, case.height, case.options, False),
        record=f"{place}/replay.json",
        limits=map_swap.limits,
        inputs=map_swap.inputs,
        # With no capture to come, one of an earlier build would stay beside the new picture.
        supersedes=_OF_REPLAY + _OF_CAPTURE if capture == "never" else _OF_REPLAY,
        case=case.name,
        source=map_swap.source,
        map_record=map_swap.record,
        picture=f"{place}/{layout.ACTUAL}",
        log=f"{place}/{layout.REPLAY_LOG}",
        backend=build.backend,
        width=case.width,
        height=case.height,
        options=case.options,
        timeout=case.timeout,
    )
    score = _scoring(case, replay, hashes)
    if case.expect == "flaky":  # how often it is replayed depends on what it is judged by
        digest, inputs = _digest("replay", "flaky", score.digest), replay.inputs | score.inputs
        replay = replace(replay, digest=digest, inputs=inputs, attempts=_FLAKY_ATTEMPTS, wanted=score)
        score = _scoring(case, replay, hashes)
    capturing = None if capture == "never" else _capturing(case, build, capture, replay, place)
    return Steps(unpack, map_swap, replay, score, capturing)


def _scoring(case: Case, replay: ReplaySpec, hashes: FileHashes) -> ScoreSpec:
    criteria, inputs = case.criteria, hashes.as_planned(*case.golden)
    goldens = [(golden, inputs[golden][1]) for golden in case.golden]
    return ScoreSpec(
        digest=_digest("score", replay.digest, goldens, case.checksum, criteria),
        record=(replay.folder / "score.json").as_posix(),
        limits=replay.limits,
        inputs=inputs,
        supersedes=(layout.DIFF,),
        replay_record=replay.record,
        diff=(replay.folder / layout.DIFF).as_posix(),
        goldens=case.golden,
        checksum=case.checksum,
        criteria=criteria,
    )


def _capturing(case: Case, build: Build, mode: CaptureMode, replay: ReplaySpec, place: str) -> Capturing:
    is_named = case.capture_frame is not None or build.backend.offset_is_named
    capture = replace(
        CaptureSpec(**asdict(replay)),
        inputs={case.trace: replay.inputs[case.trace]},
        wanted=None,
        digest=_digest("capture", replay.digest, build.capture_digest, case.capture_frame, is_named),
        record=f"{place}/capture.json",
        supersedes=_OF_CAPTURE,
        picture=f"{place}/capture/target.png",
        log=f"{place}/{layout.CAPTURE_LOG}",
        capture_frame=case.capture_frame,
        score_record=f"{place}/score.json" if mode == "on-failure" else "",
        replay_record=replay.record,
        offsets=layout.OFFSETS.as_posix(),
    )
    pull = PullSpec(
        digest=_digest("pull_capture", capture.digest),
        record=f"{place}/pull_capture.json",
        limits=replay.limits,
        capture_record=capture.record,
        rdc=f"{place}/{layout.RDC}",
        backend=replay.backend,
        required=mode == "always",
    )
    validate = ValidateSpec(
        digest=_digest("validate_capture", pull.digest, build.validation_digest),
        record=f"{place}/validate_capture.json",
        limits=replay.limits,
        supersedes=_VALIDATION,
        capture_record=capture.record,
        replay_record=replay.record,
        frame_is_named=is_named,
        rdc=pull.rdc,
        backend=replay.backend,
        timeout=replay.timeout,
    )
    return Capturing(capture, pull, validate)
