"""The manifest `<rdc>.json`. It has every key that MobileGL's capture script writes, for the sake of its readers."""

import shlex
from pathlib import Path
from typing import Any

from swapshot.records.errors import Failure
from swapshot.records.outputs import FORMAT_VERSION, CaptureRecord, Target


def describe_capture(rdc: Path, backend: str, made: CaptureRecord) -> dict[str, Any]:
    """For a capture that has been delivered and checked."""
    capture = made.capture
    return _common(rdc, backend, made.device, made.target, made.capture_frame, made.commands) | {
        "success": True,
        "targetSwapCall": made.target.swap_call,
        "targetSwapMapping": made.target.mapping,
        "capture": {
            "captureId": capture.capture_id,
            "path": capture.path,
            "frame": capture.frame,
            "byteSize": capture.byte_size,
            "api": capture.api,
            "local": not made.device,
        },
        "retraceResult": made.result,
        "byteSize": capture.byte_size,
        "sha256": capture.sha256.upper(),
        "traceSha256": made.trace.sha256.upper(),
        "renderer": made.renderer,
        "renderdocVersion": capture.renderdoc_version,
        "chosenOptions": made.chosen_options,
        "warnings": made.warnings,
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
        "output": rdc.as_posix(),
        "commands": commands,
        "commandLines": [shlex.join(command) for command in commands],
    }
