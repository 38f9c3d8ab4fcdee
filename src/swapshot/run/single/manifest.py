"""The manifest of a single capture: the pipeline's, with the verdicts that a summary would hold."""

import shlex
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from swapshot.captures.manifest import describe_capture, describe_failure
from swapshot.records.errors import Failure
from swapshot.records.outputs import PairRecords, ScoreRecord, ValidateRecord
from swapshot.records.specs import Criteria
from swapshot.run.single.flags import Flags, remedy_in_flags
from swapshot.run.single.outputs import Outputs

Manifest = dict[str, Any]


class Progress(PairRecords):
    """What the steps have found so far."""

    criteria: Criteria = Criteria()
    frame: int | None = None
    failure: Failure | None = None


def describe(flags: Flags, outputs: Outputs, progress: Progress) -> Manifest:
    """Call it once the files are delivered."""
    manifest = _pipeline_keys(flags, outputs, progress)
    replay, failure = progress.capture or progress.replay, progress.failure
    if folders := _folders_written_by(manifest["commands"], outputs.work):
        commands = [("mkdir", "-p", *folders), *manifest["commands"]]
        manifest |= {"commands": commands, "commandLines": [shlex.join(command) for command in commands]}
    if failure:
        finding = failure.finding
        manifest |= {"success": False, "error": failure.cause, "remedy": remedy_in_flags(finding)}
        manifest |= {"kind": finding.kind, "blame": finding.blame, "evidence": finding.evidence}
    files = {"log": outputs.log, "actual": outputs.actual, "diff": outputs.diff}
    return manifest | {
        "trace": flags.trace.as_posix(),
        **{key: path.as_posix() if path.exists() else None for key, path in files.items()},
        "retraceResult": replay and replay.result,
        "warnings": replay.warnings if replay else (),
        "validation": progress.validate_capture and _validation(progress.validate_capture),
        "score": progress.score and _score(progress.score, flags, progress.criteria),
    }


def _pipeline_keys(flags: Flags, outputs: Outputs, progress: Progress) -> Manifest:
    made, target = progress.capture, progress.map_swap.target if progress.map_swap else None
    if made and progress.pull_capture:
        manifest = describe_capture(outputs.rdc, flags.backend, made)
        if not made.device:  # RenderDoc wrote it into the work folder
            manifest["capture"]["path"] = outputs.rdc.as_posix()
        return manifest
    assert progress.failure
    manifest = describe_failure(outputs.rdc, flags.backend, progress.failure, target, progress.frame)
    if not target:
        manifest |= {"targetCall": flags.target_call, "targetSwap": flags.target_swap}
    return manifest | {"deviceSerial": (made or progress.failure).device or flags.serial or None}


def _folders_written_by(commands: Iterable[Iterable[str]], work: Path) -> list[str]:
    """They will be gone, so whoever repeats the commands must make them first."""
    words = [word for command in commands for word in command]
    folders = (path.as_posix() for path in work.rglob("*") if path.is_dir())
    return sorted(folder for folder in folders if any(folder in word for word in words))


def _validation(record: ValidateRecord) -> Manifest:
    return {
        "verdict": record.verdict,
        "note": record.note,
        "frame": record.frame,
        "api": record.api,
        "events": record.events,
        "draws": record.draws,
        "passes": record.passes,
        "messages": record.messages,
        "thumbnailSsim": record.thumbnail_ssim,
        "captureSsim": record.capture_ssim,
        "validatedOn": record.validated_on,
    }


def _score(record: ScoreRecord, flags: Flags, criteria: Criteria) -> Manifest:
    found = record.comparison
    return {
        "image": record.image,
        "cause": record.cause,
        "golden": flags.golden and flags.golden.as_posix(),
        "threshold": criteria.threshold,
        "ssimGlobal": found and found.ssim_global,
        "ssim": found and found.ssim,
        "worstTile": found and found.worst_tile,
        "differingPixels": found and found.differing_pixels,
    }
