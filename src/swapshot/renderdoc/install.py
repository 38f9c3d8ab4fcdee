"""Where RenderDoc's parts lie on this machine."""

import os
import re
import sys
from collections.abc import Iterable
from pathlib import Path

from msgspec import Struct

from swapshot.host.system import IS_WINDOWS, QRENDERDOC, RENDERDOC_LIBRARY, find_program
from swapshot.records.specs import CaptureApi, RenderDocSettings

_DEBIAN_MODULES = Path("/usr/lib/python3/dist-packages")
_DEBIAN_PYTHON = Path("/usr/bin/python3")
_PREFIXES = (Path("/usr"), Path("/usr/local"))
_LIBRARY_FOLDERS = ("",) if IS_WINDOWS else ("lib", "lib/renderdoc", "lib64/renderdoc", "lib64")
_LIBRARY_IN_AN_ARCHIVE = Path(_LIBRARY_FOLDERS[0], RENDERDOC_LIBRARY)
_NAMES_BYTES = 2**21  # a library's symbols, and the libraries that it links, are named near its start

_NAME_IT = "and set `renderdoc: {folder: DIR}` in config/config.yaml."
GET_IT = (
    f"Install RenderDoc from renderdoc.org, or unzip it {_NAME_IT}"
    if IS_WINDOWS
    else f"Unpack RenderDoc's Linux archive from renderdoc.org, {_NAME_IT} "
    "Your distribution's package of RenderDoc will do too, with qrenderdoc."
)


class Install(Struct, frozen=True, kw_only=True):
    """Each path is a file, or None if there is none. A capture is examined through the module, else in qrenderdoc."""

    library: Path | None  # librenderdoc.so
    qrenderdoc: Path | None
    module: Path | None  # renderdoc.so
    python: Path | None  # for the module
    vulkan_icd: Path | None  # the chosen one, else conda-forge's lavapipe
    mistake: str  # in the settings; then nothing is used

    @property
    def examiner(self) -> Path | None:
        return self.module or self.qrenderdoc

    def cannot_examine(self) -> str:
        return self.mistake or ("" if self.examiner else f"RenderDoc's qrenderdoc was not found. {GET_IT}")

    def cannot_capture(self, api: CaptureApi) -> str:
        """On this machine."""
        if self.mistake or not self.library:
            return self.mistake or f"RenderDoc's librenderdoc.so was not found. {GET_IT}"
        if api == "gl" and not _hooks_gl(self.library):
            return f"{self.library} was built without GL hooks, as `rdc setup-renderdoc` builds it. {GET_IT}"
        return ""


def find(settings: RenderDocSettings) -> Install:
    """Look, but start nothing. What the user chose is never replaced by something else."""
    prefix, no_folder = _folder(settings.folder)
    module, no_module = (None, "") if settings.folder and not settings.module else _module(settings.module)
    python, no_python = _python(settings.python, module)
    qrenderdoc = _first_file([prefix / QRENDERDOC]) if prefix else None if no_folder else find_program("qrenderdoc")
    if settings.library:
        library, no_library = _chosen_file("library", settings.library)
    else:
        library, no_library = _library_in([prefix]) if prefix else _library_beside(module, qrenderdoc), ""
    icd, no_icd = _vulkan_icd(settings.vulkan_icd)
    mistake = " ".join(filter(None, (no_folder, no_module, no_python, no_library, no_icd)))
    return Install(
        library=library, qrenderdoc=qrenderdoc, module=module, python=python, vulkan_icd=icd, mistake=mistake
    )


def _folder(setting: str) -> tuple[Path | None, str]:
    """An archive unpacks into a folder of its own, and the one above that will do."""
    if not setting:
        return None, ""
    folder = _expanded(setting)
    found = [prefix for prefix in (folder, *sorted(folder.glob("[Rr]ender[Dd]oc_*"))) if _library_in([prefix])]
    if len(found) == 1 or folder in found:
        return found[0], ""
    problem = (
        "holds several releases: name one" if found else f"holds no {_LIBRARY_IN_AN_ARCHIVE}: name the unpacked archive"
    )
    return None, f"renderdoc.folder is {setting}, which {problem}."


def _library_beside(module: Path | None, qrenderdoc: Path | None) -> Path | None:
    """Of the same release as what examines the captures, if that can be told."""
    if module:
        return _first_file([module.with_name(RENDERDOC_LIBRARY)]) or _library_in(_PREFIXES)
    return _library_in([*([qrenderdoc.resolve().parents[1]] if qrenderdoc else []), *_PREFIXES])


def _library_in(prefixes: Iterable[Path]) -> Path | None:
    return _first_file(prefix / folder / RENDERDOC_LIBRARY for prefix in prefixes for folder in _LIBRARY_FOLDERS)


def _module(setting: str) -> tuple[Path | None, str]:
    if IS_WINDOWS:  # where qrenderdoc always comes along
        return None, ""
    variable = "RENDERDOC_PYTHON_PATH"
    for source, folder in (("renderdoc.module", setting), (variable, os.environ.get(variable))):
        if folder:
            module = _module_in(_expanded(folder))
            return module, "" if module else f"{source} is {folder}, which is not a folder with renderdoc.so in it."
    built = Path.home() / ".local/renderdoc"
    is_outdone = (
        (built / RENDERDOC_LIBRARY).is_file() and not _hooks_gl(built / RENDERDOC_LIBRARY) and _library_in(_PREFIXES)
    )
    return (None if is_outdone else _module_in(built)) or _module_in(_DEBIAN_MODULES), ""


def _module_in(folder: Path) -> Path | None:
    return _first_file([folder / "renderdoc.so", *sorted(folder.glob("renderdoc.cpython-*.so"))])


def _python(setting: str, module: Path | None) -> tuple[Path | None, str]:
    if setting:
        python = find_program(str(_expanded(setting)))
        return python, "" if python else f"renderdoc.python is {setting}, which is not a program."
    if not module:
        return None, ""
    if module.parent == _DEBIAN_MODULES and _DEBIAN_PYTHON.is_file():
        return _DEBIAN_PYTHON, ""
    wanted = _built_for(module)
    if wanted in ("", f"3.{sys.version_info.minor}"):
        return Path(sys.executable), ""
    python = find_program(f"python{wanted}")
    return python, "" if python else f"{module} needs Python {wanted}: install it, or set renderdoc.python."


def _built_for(module: Path) -> str:
    """The Python version in the module's file name or among the libraries that it links. Many builds have neither."""
    found = re.search(rb"(?:cpython-3|libpython3\.)(\d+)", os.fsencode(module.name) + _start_of(module))
    return f"3.{found[1].decode()}" if found else ""


def _hooks_gl(library: Path) -> bool:
    return bool(re.search(rb"(?:glX|egl)SwapBuffers\0", _start_of(library)))


def _start_of(library: Path) -> bytes:
    with library.open("rb") as stream:
        return stream.read(_NAMES_BYTES)


def _vulkan_icd(setting: str) -> tuple[Path | None, str]:
    if setting:
        return _chosen_file("vulkan_icd", setting)
    return _first_file(sorted(Path(sys.prefix, "lavapipe/share/vulkan/icd.d").glob("lvp_icd*.json"))), ""


def _chosen_file(key: str, setting: str) -> tuple[Path | None, str]:
    path = _first_file([_expanded(setting)])
    return path, "" if path else f"renderdoc.{key} is {setting}, which is not a file."


def _expanded(setting: str) -> Path:
    return Path(os.path.expanduser(setting))  # noqa: PTH111 (it leaves an unknown user's ~ alone)


def _first_file(candidates: Iterable[Path]) -> Path | None:
    return next((path.absolute() for path in candidates if path.is_file()), None)
