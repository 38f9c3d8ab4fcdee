"""What a replayer's own processes loaded and drew with. witness.c does the part inside them."""

import os
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from swapshot.host.compiler import compiled

REPLAYING_LIBRARY = "SWAPSHOT_REPLAYER"  # the variable for a replayer that is a library, and not the program
_SOURCE = Path(__file__).with_name("witness.c")
_FIELDS = 5
_GRAPHICS = re.compile(r"/lib(EGL|GL|GLX|GLESv\d\w*|OpenGL|OSMesa|vulkan)\.so")


class Renderer(NamedTuple):
    name: str
    version: str
    library: str


@dataclass
class Sighting:
    """One program. Files are absolute paths, each with the stamp that it had when the loader looked at it."""

    mounts: str  # its mount namespace: in another than ours, its paths may mean other files
    started: int  # in nanoseconds, like a file's times
    folder: Path  # in which it started
    variables: dict[str, str] = field(default_factory=dict)  # the loaders' own
    loaded: dict[str, str] = field(default_factory=dict)
    searched: dict[str, str] = field(default_factory=dict)  # by path or along LD_LIBRARY_PATH, there or not
    gl: list[Renderer] = field(default_factory=list)
    vulkan: list[Renderer] = field(default_factory=list)


def witness_variables(report: Path, env: Mapping[str, str]) -> dict[str, str]:
    """What to add to `env`, so that the program and its children tell `report`. May raise CompileError."""
    auditors = ":".join(filter(None, [env.get("LD_AUDIT"), str(compiled(_SOURCE))]))
    # With an auditor, glibc lays out thread-local storage before it knows what the program's libraries need.
    spare = 2**21 if re.search("lib[tl]san", env.get("LD_PRELOAD", "")) else 2**14
    tunables = ":".join(filter(None, [f"glibc.rtld.optional_static_tls={spare}", env.get("GLIBC_TUNABLES")]))
    return {"LD_AUDIT": auditors, "GLIBC_TUNABLES": tunables, "SWAPSHOT_WITNESS": str(report.absolute())}


def read_sightings(report: Path) -> list[Sighting]:
    """The programs that drew, without the shells and helpers around them."""
    fields = os.fsdecode(report.read_bytes()).split("\0")[:-1]
    programs: list[Sighting] = []
    running: dict[str, Sighting] = {}
    for process, kind, *values in zip(*[iter(fields)] * _FIELDS, strict=False):
        if kind == "start":
            running[process] = Sighting(mounts=values[0], started=int(values[1]), folder=Path(values[2]))
            programs.append(running[process])
        elif process in running:
            _note(running[process], kind, *values)
    drawing = [program for program in programs if program.gl or program.vulkan]
    return drawing or [program for program in programs if any(map(_GRAPHICS.search, program.loaded))]


def _note(sighting: Sighting, kind: str, first: str, second: str, third: str) -> None:
    if kind == "variable":
        name, _, value = first.partition("=")
        sighting.variables[name] = value
    elif kind in ("gl", "vulkan"):
        getattr(sighting, kind).append(Renderer(*map(_text, (first, second, third))))
    elif kind == "searched" or second:  # the kernel's own library is no file
        getattr(sighting, kind).setdefault(str(Path(third, first)), second)


def _text(field: str) -> str:
    return os.fsencode(field).decode(errors="replace")
