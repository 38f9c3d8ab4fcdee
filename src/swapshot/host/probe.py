"""Which driver an environment selects."""

import os
import re
import sys
import tempfile
from collections.abc import Mapping
from pathlib import Path

import msgspec

from swapshot.host.display import Platform, uses_x
from swapshot.host.gl_probe import STAGES
from swapshot.host.processes import child, wait

_PROGRAM = Path(__file__).with_name("gl_probe.py")
_TIMEOUT = 60

IGNORED_PRELOAD = rb"ld\.so: object '([^\n]*)' from LD_PRELOAD cannot be preloaded"


class Probe(msgspec.Struct, frozen=True):
    renderers: dict[str, str] = {}  # by "egl-gles", "egl-gl" and "glx-gl"; a context that cannot be made has none
    libraries: tuple[str, ...] = ()
    dead_display: str = ""  # DISPLAY, if it is to be used and cannot be opened
    ignored_preload: str = ""  # a library that the loader could not load, and went on without


def vulkan_devices(env: Mapping[str, str]) -> list[str]:
    lines = _printed_by(_PROGRAM.with_name("vulkan_probe.py"), [], env).splitlines()
    return next((msgspec.json.decode(line)["devices"] for line in lines if line.startswith(b'{"devices"')), [])


def probe(env: Mapping[str, str], platform: Platform = "any") -> Probe:
    """Load GL in a child process with `env` on top of ours. For a platform that uses X, call it with a display."""
    stages = [stage for stage in STAGES if uses_x(platform) or stage.startswith("egl")]
    reports: list[Probe] = []
    while stages:
        finished = _run_stages([platform, *stages], env)
        reports += finished
        del stages[: len(finished) + 1]  # a driver that crashes in one way may still replay in another
    return Probe(
        renderers={stage: renderer for report in reports for stage, renderer in report.renderers.items()},
        libraries=tuple(sorted({library for report in reports for library in report.libraries})),
        dead_display=reports[0].dead_display if reports else "",
        ignored_preload=reports[0].ignored_preload if reports else "",
    )


def _printed_by(program: Path, arguments: list[str], env: Mapping[str, str]) -> bytes:
    argv = [sys.executable, "-IS", str(program), *arguments]
    with tempfile.TemporaryFile() as output:
        with child(argv, {**os.environ, **env}, stdout=output, stderr=output) as process:
            wait(process, _TIMEOUT)
        output.seek(0)
        return output.read()


def _run_stages(arguments: list[str], env: Mapping[str, str]) -> list[Probe]:
    printed = _printed_by(_PROGRAM, arguments, env)
    ignored = found[1].decode(errors="replace") if (found := re.search(IGNORED_PRELOAD, printed)) else ""
    lines = (line for line in printed.splitlines() if line.startswith(b'{"renderers"'))  # drivers print too
    return [msgspec.structs.replace(msgspec.json.decode(line, type=Probe), ignored_preload=ignored) for line in lines]
