"""Make this machine look like another one to a workspace."""

import contextlib
import json
import os
import shutil
import subprocess
import tempfile
from pathlib import Path

from swapshot.host.processes import child
from tests.support.compiling import shared_library
from tests.support.waiting import wait_until

SURFACELESS = {"WAFFLE_PLATFORM": "surfaceless_egl"}
MESA_CI = SURFACELESS | {"DISPLAY": "", "EGL_PLATFORM": "surfaceless"}


def hide_programs(workspace, *names):
    """It also has no display then."""
    folder = workspace / "programs"
    folder.mkdir()
    paths = [path for entry in workspace.env["PATH"].split(":") for path in Path(entry).absolute().glob("*")]
    for name, path in {path.name: path for path in reversed(paths) if path.name not in names}.items():
        if name.startswith("python"):  # a link would lose its virtual environment
            workspace.write(folder / name, f'#!/bin/sh\nexec "{path}" "$@"\n').chmod(0o755)
        else:
            (folder / name).symlink_to(path)
    for name in names:
        (workspace / "bin" / name).unlink(missing_ok=True)
    workspace.env["PATH"] = str(folder)
    workspace.env.pop("DISPLAY", None)


def note_xvfb(workspace):
    """Gives a file that gets a line for each Xvfb that is started."""
    workspace.env.pop("DISPLAY", None)
    workspace.write("bin/Xvfb", f'#!/bin/sh\necho >> xvfb.txt\nexec {shutil.which("Xvfb")} "$@"\n').chmod(0o755)
    return workspace / "xvfb.txt"


def remove_waffle(workspace):
    """glretrace stands in for upstream's eglretrace: it too replays EGL's calls, and knows only X11."""
    for name in ("eglretrace", "glretrace"):
        shutil.copy(shutil.which("glretrace", path=workspace.env["PATH"]), workspace / "bin" / name)


def add_vendor(workspace, folder):
    """One that glvnd prefers to Mesa, for GLX and for EGL."""
    library = shared_library(folder / "libGLX_other.so.0", Path(__file__).with_name("other_vendor.c"))
    manifest = {"file_format_version": "1.0.0", "ICD": {"library_path": str(library)}}
    (folder / "10_other.json").write_text(json.dumps(manifest))
    workspace.env |= {
        "LD_LIBRARY_PATH": str(folder),
        "__GLX_VENDOR_LIBRARY_NAME": "other",
        "__EGL_VENDOR_LIBRARY_DIRS": f"{folder}:/usr/share/glvnd/egl_vendor.d",
    }


@contextlib.contextmanager
def compositor():
    """Gives the variables that lead to a headless Weston."""
    with tempfile.TemporaryDirectory() as folder:  # a socket's path must be short
        env = {"XDG_RUNTIME_DIR": folder, "WAYLAND_DISPLAY": "weston"}
        argv = ["weston", "--backend=headless-backend.so", "--socket=weston", "--idle-time=0", "--no-config"]
        with child(argv, os.environ | env, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL):
            wait_until(Path(folder, "weston").exists)
            yield env


def said(output):
    """Without the line breaks and the padding of a table."""
    return " ".join(output.split())
