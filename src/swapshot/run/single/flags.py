"""What `swapshot capture` was asked for. A flag that was left out is None, empty or false."""

import shutil
from collections.abc import Iterator
from pathlib import Path

from msgspec import Struct
from msgspec.structs import asdict

from swapshot.corpus.settings import BackendSettings
from swapshot.escapes import is_utf8
from swapshot.records.errors import Finding
from swapshot.replayers.registry import replayer_named


class PhoneFlags(Struct, frozen=True, kw_only=True):
    serial: str
    package: str
    activity: str
    action: str
    local_port: int | None
    target_ident: int | None
    connect_timeout: float | None
    no_setup_renderdoc: bool
    keep_device_files: bool
    keep_device_state: bool


class Flags(PhoneFlags, frozen=True, kw_only=True):
    """Paths are absolute."""

    trace: Path
    trace_file: str
    backend: str
    output: Path
    target_call: int | None
    target_swap: int | None
    capture_frame: int | None
    golden: Path | None
    ssim_threshold: float | None
    width: int | None
    height: int | None
    apitrace: str
    capture_timeout: float | None
    soft_memory_limit: int | None
    overwrite: bool


def mistakes_in(flags: Flags, own: BackendSettings) -> Iterator[str]:
    """Above all, the flags that could have no effect on this backend."""
    given = asdict(flags)
    idle: dict[str, str] = {}
    if own.devices is None:
        idle |= dict.fromkeys(PhoneFlags.__struct_fields__, "runs on this machine, not on a phone")
    traits = replayer_named(own.replayer).TRAITS
    if not traits.sets_size:
        idle |= dict.fromkeys(("width", "height"), "takes the surface's size from the trace")
    if traits.format != "apitrace":
        idle["apitrace"] = f"replays {traits.format} files"
    for key in idle:
        if given[key]:
            yield f"{flag_of(key)} does not apply, because {flags.backend} {idle[key]}: leave it out."
    for key, value in given.items():
        if isinstance(value, str | Path) and not is_utf8(str(value)):
            yield f"{flag_of(key)} is not UTF-8, so the manifest could not hold it: choose another name."
    if flags.ssim_threshold is not None and not flags.golden:
        yield "--ssim-threshold does not apply without a golden: add --golden, or leave it out."
    if flags.apitrace and not shutil.which(flags.apitrace):
        yield f"--apitrace: {flags.apitrace} was not found, or is not executable."


def remedy_in_flags(finding: Finding) -> str:
    """The steps speak of a case's columns, which are flags here."""
    columns = ("trace", "trace_file", "target_call", "target_swap", "capture_frame")
    return finding.remedy_with({column: flag_of(column) for column in columns} | {"timeout": "--capture-timeout"})


def flag_of(key: str) -> str:
    return f"--{key.replace('_', '-')}"
