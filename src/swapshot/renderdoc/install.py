"""Where RenderDoc's parts lie on this machine."""

import os
import re
import shutil
import sys
from collections.abc import Iterable
from pathlib import Path

from msgspec import Struct

from swapshot.records.errors import step_error
from swapshot.records.specs import RenderDocSettings
from swapshot.renderdoc.launch import launch

_DEBIAN_MODULES = Path("/usr/lib/python3/dist-packages")
_DEBIAN_PYTHON = Path("/usr/bin/python3")
_LIBRARY_FOLDERS = ("/usr/lib", "/usr/lib/renderdoc", "/usr/lib64/renderdoc", "/usr/local/lib")
_START_SECONDS = 60

_NO_MODULE = (
    "RenderDoc's Python module was not found: install python3-renderdoc, run `rdc setup-renderdoc`, "
    "or set renderdoc.module."
)
_NO_LIBRARY = "librenderdoc.so was not found: install librenderdoc, or set renderdoc.library."


class Install(Struct, frozen=True, kw_only=True):
    """Each path is a file, or None if there is none."""

    module: Path | None  # renderdoc.so
    python: Path | None
    library: Path | None  # librenderdoc.so
    vulkan_icd: Path | None  # the chosen one, else conda-forge's lavapipe; being without is no `problem`
    problem: str  # what is absent and how to get it; empty if RenderDoc can be used


def find(settings: RenderDocSettings) -> Install:
    """Look, but start nothing. What the user chose is never replaced by something else."""
    module, no_module = _module(settings.module)
    python, no_python = _python(settings.python, module)
    library, no_library = _library(settings.library, module)
    icd, no_icd = _vulkan_icd(settings.vulkan_icd)
    problem = " ".join(filter(None, (no_module, no_python, no_library, no_icd)))
    return Install(module=module, python=python, library=library, vulkan_icd=icd, problem=problem)


def version(install: Install) -> str:
    """RenderDoc's version, such as "1.24", from really starting it. Raises StepError if it cannot start."""
    cause = install.problem
    if install.python and install.module:
        with launch(install.python, install.module, "replay.start", {}) as program:
            facts = program.hear_all(_START_SECONDS)
            if facts.get("started"):
                return str(facts["version"])
            cause = f"{install.python} {program.fate()} on starting {install.module}."
    remedy = "Set renderdoc.module to RenderDoc's Python module, and renderdoc.python to the Python it was built for."
    raise step_error(cause, kind="renderdoc-unusable", blame="config", remedy=remedy)


def _module(setting: str) -> tuple[Path | None, str]:
    variable = "RENDERDOC_PYTHON_PATH"
    for source, folder in (("renderdoc.module", setting), (variable, os.environ.get(variable))):
        if folder:
            module = _module_in(Path(folder).expanduser())
            return module, "" if module else f"{source} is {folder}, which is not a folder with renderdoc.so in it."
    module = _module_in(Path.home() / ".local/renderdoc") or _module_in(_DEBIAN_MODULES)
    return module, "" if module else _NO_MODULE


def _module_in(folder: Path) -> Path | None:
    return _first_file([folder / "renderdoc.so", *sorted(folder.glob("renderdoc.cpython-*.so"))])


def _python(setting: str, module: Path | None) -> tuple[Path | None, str]:
    if setting:
        python = _program(str(Path(setting).expanduser()))
        return python, "" if python else f"renderdoc.python is {setting}, which is not a program."
    if not module:
        return None, ""
    if module.parent == _DEBIAN_MODULES and _DEBIAN_PYTHON.is_file():
        return _DEBIAN_PYTHON, ""
    wanted = _built_for(module)
    if wanted in ("", f"3.{sys.version_info.minor}"):
        return Path(sys.executable), ""
    python = _program(f"python{wanted}")
    return python, "" if python else f"{module} needs Python {wanted}: install it, or set renderdoc.python."


def _built_for(module: Path) -> str:
    """The Python version in the module's file name or among the libraries it links, which are named near its start."""
    with module.open("rb") as stream:
        found = re.search(rb"(?:cpython-3|libpython3\.)(\d+)", os.fsencode(module.name) + stream.read(2**21))
    return f"3.{found[1].decode()}" if found else ""


def _library(setting: str, module: Path | None) -> tuple[Path | None, str]:
    if setting:
        return _chosen_file("library", setting)
    folders = [*([module.parent] if module else []), *map(Path, _LIBRARY_FOLDERS)]
    library = _first_file(folder / "librenderdoc.so" for folder in folders)
    return library, "" if library else _NO_LIBRARY


def _vulkan_icd(setting: str) -> tuple[Path | None, str]:
    if setting:
        return _chosen_file("vulkan_icd", setting)
    return _first_file(sorted(Path(sys.prefix, "lavapipe/share/vulkan/icd.d").glob("lvp_icd*.json"))), ""


def _chosen_file(key: str, setting: str) -> tuple[Path | None, str]:
    path = _first_file([Path(setting).expanduser()])
    return path, "" if path else f"renderdoc.{key} is {setting}, which is not a file."


def _first_file(candidates: Iterable[Path]) -> Path | None:
    return next((path.absolute() for path in candidates if path.is_file()), None)


def _program(name: str) -> Path | None:
    found = shutil.which(name)
    return Path(found).absolute() if found else None
