"""Which operating system this is. Phones can be driven from any, and only Linux replays by itself."""

import os
import shutil
import sys
from pathlib import Path

IS_WINDOWS = sys.platform == "win32"
REPLAYS_HERE = sys.platform == "linux"

# Where RenderDoc's files lie in an installation or an unpacked archive.
QRENDERDOC = "qrenderdoc.exe" if IS_WINDOWS else "bin/qrenderdoc"
RENDERDOC_LIBRARY = "renderdoc.dll" if IS_WINDOWS else "librenderdoc.so"


def find_program(name: str) -> Path | None:
    """On PATH, or where RenderDoc's installer for Windows puts its programs, which it does not add to PATH."""
    installed = Path(os.environ.get("PROGRAMFILES", ""), "RenderDoc")
    found = shutil.which(name) or (IS_WINDOWS and shutil.which(name, path=installed))
    return Path(found).absolute() if found else None


def how_to_install(debian_package: str, elsewhere: str) -> str:
    return f"apt install {debian_package}" if REPLAYS_HERE else elsewhere


def print_in_utf8() -> None:
    """The C locale lacks most letters, as does the code page of what Windows redirects. Printing one would raise."""
    for stream in (sys.stdout, sys.stderr):
        if (reconfigure := getattr(stream, "reconfigure", None)) and (IS_WINDOWS or stream.encoding == "ascii"):
            reconfigure(encoding="utf-8", errors="backslashreplace")
