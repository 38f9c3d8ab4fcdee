"""The manifest `<rdc>.json`. It has every key that MobileGL's capture script writes, for the sake of its readers."""

import shlex
from pathlib import Path
from typing import Any

from swapshot.records.errors import Failure
from swapshot.records.files import write_json
from swapshot.records.layout import manifest_of
from swapshot.records.outputs import FORMAT_VERSION, ReplayRecord, Target


def write_manifest(rdc: Path, backend: str, replay: ReplayRecord) -> None:
    write_json(manifest_of(rdc), describe_capture(rdc, backend, replay))


def describe_capture(rdc: Path, backend: str, replay: ReplayRecord) -> dict[str, Any]:
    """For a capture that has been delivered and checked."""
    capture = replay.capture
    return _common(rdc, backend, replay.device, replay.target, replay.capture_frame, replay.commands) | {
        "success": True,
        "targetSwapCall": replay.target.swap_call,
        "targetSwapMapping": replay.target.mapping,
        "capture": {
            "captureId": capture.capture_id,
            "path": capture.path,
            "frame": capture.frame,
            "byteSize": capture.byte_size,
            "api": capture.api,
            "local": not replay.device,
        },
        "retraceResult": replay.result,
        "byteSize": capture.byte_size,
        "sha256": capture.sha256.upper(),
        "traceSha256": replay.trace.sha256.upper(),
        "renderer": replay.renderer,
        "renderdocVersion": capture.renderdoc_version,
        "chosenOptions": replay.chosen_options,
        "warnings": replay.warnings,
    }


def describe_failure(
    rdc: Path, backend: str, failure: Failure, target: Target | None = None, capture_frame: int | None = None
) -> dict[str, Any]:
    """For a capture that was not made. Give the target and the frame if the failure came after they were known."""
    commands = tuple(tuple(shlex.split(line)) for line in failure.commands)
    return _common(rdc, backend, failure.device, target, capture_frame, commands) | {"error": failure.cause}


def _common(
    rdc: Path,
    backend: str,
    device: str,
    target: Target | None,
    frame: int | None,
    commands: tuple[tuple[str, ...], ...],
) -> dict[str, object]:
    return {
        "formatVersion": FORMAT_VERSION,
        "success": False,
        "deviceSerial": device or None,
        "backend": backend,
        "targetCall": target.call if target else None,
        "targetSwap": target.swap if target else None,
        "captureFrame": frame,
        "output": str(rdc),
        "commands": commands,
        "commandLines": [shlex.join(command) for command in commands],
    }
