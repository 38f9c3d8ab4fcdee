"""The small C libraries that go into a replayer's process. Each is compiled on first use."""

import hashlib
import os
import platform
import shutil
import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory

from swapshot.host.processes import child
from swapshot.host.user_cache import own_cache

_COMPILERS = ("cc", "gcc", "clang")


class CompileError(Exception):
    """The message says why, and what to do."""


def compiler() -> str | None:
    return next(filter(None, map(shutil.which, _COMPILERS)), None)


def compiled(source: Path) -> Path:
    """A home folder may be shared by machines of several kinds, so the name tells which one it is for."""
    machine = f"{platform.machine()} {os.confstr('CS_GNU_LIBC_VERSION')}"
    digest = hashlib.sha256(machine.encode() + source.read_bytes()).hexdigest()[:24]
    library = own_cache() / f"libswapshot-{source.stem}-{digest}.so"
    if not library.is_file():
        try:
            _compile(source, library)
        except OSError as error:
            raise CompileError(f"{library} cannot be written ({error.strerror}): set XDG_CACHE_HOME.") from error
    return library


def _compile(source: Path, library: Path) -> None:
    if not (program := compiler()):
        raise CompileError("It needs a C compiler, once, for a small library: install gcc and libc6-dev.")
    library.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=library.parent) as folder:
        scratch = Path(folder, library.name)
        argv = [program, "-shared", "-fPIC", "-O2", "-o", str(scratch), str(source), "-ldl"]
        with child(argv, stderr=subprocess.PIPE) as process:
            said = " ".join(process.communicate()[1].decode(errors="replace").split())[:300]
        if process.returncode:
            raise CompileError(f"{program} cannot build {source.name} ({said}): install gcc and libc6-dev.")
        scratch.replace(library)
