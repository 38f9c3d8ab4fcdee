"""`swapshot capture`. Its flags are those of MobileGL's capture_android_retrace.py."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

if TYPE_CHECKING:
    from swapshot.run.single.manifest import Manifest

_LARGEST_INT = 2**31 - 1  # for Android's extras and RenderDoc's fields


def _number(metavar: str, least: float, most: float, meaning: str) -> Any:
    return typer.Option(metavar=metavar, min=least, max=most, help=meaning)


def _index(meaning: str) -> Any:
    return typer.Option(metavar="N", min=0, help=meaning)


def _name(flag: str, meaning: str) -> Any:
    return typer.Option(flag, metavar="NAME", help=meaning)


def capture(
    *,
    trace: Annotated[Path, typer.Option(metavar="FILE", help="A .trace or .pat file, or an archive with one.")],
    backend: Annotated[str, _name("--backend", "DirectGLES, DirectVulkan, or a backend of this workspace.")],
    output: Annotated[Path, typer.Option(metavar="F.rdc", help="The capture. Its manifest is F.rdc.json.")],
    trace_file: Annotated[str, typer.Option(metavar="MEMBER", help="Which trace of an archive.")] = "",
    target_call: Annotated[int | None, _index("Take the picture at this call. Default: at the swap.")] = None,
    target_swap: Annotated[int | None, _index("From 0. Default: the first from that call on, or the last.")] = None,
    capture_frame: Annotated[int | None, _number("N", 0, _LARGEST_INT, "Default: found by its pixels.")] = None,
    golden: Annotated[Path | None, typer.Option(metavar="PNG", help="Score the picture against this one.")] = None,
    ssim_threshold: Annotated[float | None, _number("X", 0, 1, "The lowest matching score. Default: 0.99.")] = None,
    width: Annotated[int | None, _number("N", 1, _LARGEST_INT, "Of the surface. MobileGL's default: 854.")] = None,
    height: Annotated[int | None, _number("N", 1, _LARGEST_INT, "Likewise: 480.")] = None,
    apitrace: Annotated[str, typer.Option(metavar="PROGRAM", help="The apitrace that finds the swap.")] = "",
    capture_timeout: Annotated[
        float | None, _number("SECONDS", 0.001, 10**6, "For the replay, then for its capture. Default: 90.")
    ] = None,
    soft_memory_limit: Annotated[
        int | None, _number("MIB", 0, _LARGEST_INT, "RenderDoc's. Default: 256 for Vulkan on a phone.")
    ] = None,
    serial: Annotated[str, _name("--serial", "The phone. Default: the only one.")] = "",
    package: Annotated[str, _name("--package", "Of the app, if not the replayer's own.")] = "",
    activity: Annotated[str, _name("--activity", "Likewise.")] = "",
    action: Annotated[str, _name("--action", "Likewise.")] = "",
    local_port: Annotated[int | None, _number("N", 1, 65535, "To the app's RenderDoc. Default: a free one.")] = None,
    target_ident: Annotated[int | None, _number("N", 1, 65535, "Of its socket. Default: the first free.")] = None,
    connect_timeout: Annotated[
        float | None, _number("SECONDS", 0.001, 10**6, "For it to answer once the app has started. Default: 20.")
    ] = None,
    no_setup_renderdoc: Annotated[
        bool, typer.Option("--no-setup-renderdoc", help="Do not start RenderDoc's server on the phone.")
    ] = False,
    keep_device_files: Annotated[
        bool, typer.Option("--keep-device-files", help="Leave the trace, the app's output and the capture on it.")
    ] = False,
    keep_device_state: Annotated[
        bool, typer.Option("--keep-device-state", help="Leave its settings changed and the app running.")
    ] = False,
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Replace an earlier capture.")] = False,
    as_json: Annotated[bool, typer.Option("--json", help="Print the manifest in place of the capture's path.")] = False,
) -> None:
    """Capture one frame of one trace, validate it, and write a manifest. It needs no workspace."""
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
