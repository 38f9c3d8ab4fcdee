"""`swapshot capture`. Its flags are those of MobileGL's capture_android_retrace.py."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

if TYPE_CHECKING:
    from swapshot.run.single.manifest import Manifest

_LARGEST_INT = 2**31 - 1  # for Android's extras and RenderDoc's fields
_HELP = {
    "--trace": "Replay this .trace or .pat file, or an archive that holds one.",
    "--backend": (
        "Replay on this backend: DirectGLES or DirectVulkan for MobileGL on a phone, or any backend of this workspace."
    ),
    "--output": "Write the capture to this file, and its manifest to F.rdc.json.",
    "--trace-file": "Use this file in the archive, if the archive holds several traces.",
    "--target-call": "Take the picture at this call number. The default is the call of the target swap.",
    "--target-swap": (
        "Capture the frame that ends at this swap, counting from 0. "
        "The default is the first swap at or after --target-call, or the last swap if neither is given."
    ),
    "--capture-frame": (
        "Capture the frame that RenderDoc gives this number. "
        "By default, swapshot looks for the frame that shows the target's picture."
    ),
    "--golden": "Score the picture against this golden. The score does not change the exit code.",
    "--ssim-threshold": "Count the picture as a match if its SSIM against --golden is at least X. The default is 0.99.",
    "--width": "Make the replay surface N pixels wide. The default for MobileGL is 854.",
    "--height": "Make the replay surface N pixels high. The default for MobileGL is 480.",
    "--apitrace": "Find the trace's swaps with this apitrace program. The default is the one on PATH.",
    "--capture-timeout": (
        "Wait this long for each replay, and on a phone as long again for its capture. The default is 90."
    ),
    "--soft-memory-limit": "Set RenderDoc's soft memory limit, in MiB. The default is 256 for Vulkan on a phone.",
    "--serial": "Use the phone with this adb serial. It is needed if several phones are attached.",
    "--package": "Start the replay app with this Android package name, if your build has changed it.",
    "--activity": "Start this activity of the replay app, if your build has renamed it.",
    "--action": "Start the replay app with this intent action, if your build has renamed it.",
    "--local-port": "Reach RenderDoc in the app through this port on this machine. The default is any free port.",
    "--target-ident": (
        "Connect to RenderDoc in the app at the socket with this number. The default is the first free one from 38920."
    ),
    "--connect-timeout": "Wait this long for RenderDoc to answer after the app has started. The default is 20.",
    "--no-setup-renderdoc": (
        "Do not start RenderDoc's server on the phone. "
        "Unless one is already running, a Vulkan capture is then unverified."
    ),
    "--keep-device-files": "Leave the trace, the app's output and the capture on the phone.",
    "--keep-device-state": "Leave the phone's debug settings changed and the app running.",
    "--overwrite": "Replace the output file if it already exists.",
    "--json": "Print the manifest as JSON, instead of the capture's path.",
}


def _option(flag: str, metavar: str | None = None, least: float | None = None, most: float | None = None) -> Any:
    return typer.Option(flag, metavar=metavar, min=least, max=most, help=_HELP[flag])


def capture(
    *,
    trace: Annotated[Path, _option("--trace", "FILE")],
    backend: Annotated[str, _option("--backend", "NAME")],
    output: Annotated[Path, _option("--output", "F.rdc")],
    trace_file: Annotated[str, _option("--trace-file", "MEMBER")] = "",
    target_call: Annotated[int | None, _option("--target-call", "N", 0)] = None,
    target_swap: Annotated[int | None, _option("--target-swap", "N", 0)] = None,
    capture_frame: Annotated[int | None, _option("--capture-frame", "N", 0, _LARGEST_INT)] = None,
    golden: Annotated[Path | None, _option("--golden", "PNG")] = None,
    ssim_threshold: Annotated[float | None, _option("--ssim-threshold", "X", 0, 1)] = None,
    width: Annotated[int | None, _option("--width", "N", 1, _LARGEST_INT)] = None,
    height: Annotated[int | None, _option("--height", "N", 1, _LARGEST_INT)] = None,
    apitrace: Annotated[str, _option("--apitrace", "PROGRAM")] = "",
    capture_timeout: Annotated[float | None, _option("--capture-timeout", "SECONDS", 0.001, 10**6)] = None,
    soft_memory_limit: Annotated[int | None, _option("--soft-memory-limit", "MIB", 0, _LARGEST_INT)] = None,
    serial: Annotated[str, _option("--serial", "SERIAL")] = "",
    package: Annotated[str, _option("--package", "NAME")] = "",
    activity: Annotated[str, _option("--activity", "NAME")] = "",
    action: Annotated[str, _option("--action", "NAME")] = "",
    local_port: Annotated[int | None, _option("--local-port", "N", 1, 65535)] = None,
    target_ident: Annotated[int | None, _option("--target-ident", "N", 1, 65535)] = None,
    connect_timeout: Annotated[float | None, _option("--connect-timeout", "SECONDS", 0.001, 10**6)] = None,
    no_setup_renderdoc: Annotated[bool, _option("--no-setup-renderdoc")] = False,
    keep_device_files: Annotated[bool, _option("--keep-device-files")] = False,
    keep_device_state: Annotated[bool, _option("--keep-device-state")] = False,
    overwrite: Annotated[bool, _option("--overwrite")] = False,
    as_json: Annotated[bool, _option("--json")] = False,
) -> None:
    """Make a RenderDoc capture of one frame of one trace, and check that it holds that frame.

    This command needs no workspace. It writes a manifest beside the capture, also when it fails. The exit code is 0 if
    the capture is valid, or was made but could not be verified.
    """
    given = {key: value.absolute() if isinstance(value, Path) else value for key, value in locals().items()}
    import msgspec

    from swapshot.host.processes import interrupt_on_termination
    from swapshot.run.single.flags import Flags
    from swapshot.run.single.steps import capture_once

    interrupt_on_termination()
    manifest = capture_once(msgspec.convert(given, Flags))
    _tell(manifest)
    if as_json:
        print(msgspec.json.encode(manifest).decode())
    elif manifest["success"]:
        print(manifest["output"])
    raise typer.Exit(0 if manifest["success"] else 1)


def _tell(manifest: "Manifest") -> None:
    from swapshot.escapes import printable

    lines = [f"warning: {warning}" for warning in manifest["warnings"]]
    if checked := manifest["validation"]:
        lines.append(f"capture: {checked['verdict']}, frame {manifest['captureFrame']}. {checked['note']}")
    if score := manifest["score"]:
        lines.append(f"picture: {score['image'] or 'not scored'}. {score['cause']}")
    if not manifest["success"]:
        lines.append(f"error: {manifest['error']} {manifest['remedy']}")
    lines.append(f"manifest: {manifest['output']}.json")
    for line in lines:
        print(printable(line.strip()), file=sys.stderr)
