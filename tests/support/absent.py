"""The tools that tests need and this machine lacks. Outside CI, a test that needs one is skipped with the reason."""

import re
import shutil
import subprocess
from functools import cache
from pathlib import Path

from swapshot.records.specs import RenderDocSettings
from swapshot.renderdoc.install import find
from tests.support.rig.sandbox import UNPACKED

_PROGRAMS_BY_MARKER = {
    "android": ("adb", "bwrap", "ip"),
    "browser": ("chromium",),
    "gfxreconstruct": ("gfxrecon-replay",),
    "slurm": ("munged", "sbatch", "slurmctld", "slurmd"),
}
_OTHER_PROGRAMS = ("apitrace", "gcc", "gdb", "git", "qrenderdoc", "renderdoccmd", "weston", "Xvfb", "zstd")
_ABOUT_CAPTURES = re.compile(r"renderdoc|\brdc\b|captur(?!e_output)", re.IGNORECASE)
_RENDERDOC = find(RenderDocSettings())  # before any test hides it
_NO_RENDERDOC = "RenderDoc is absent: see tools/no-renderdoc.txt"


@cache
def for_marker(marker):
    """Why the tests with this marker cannot run, or nothing."""
    for program in _PROGRAMS_BY_MARKER.get(marker, ()):
        if _lacks(program):
            return f"{program} is absent: see tools/debian-*.txt"
    if marker == "android" and not UNPACKED.exists():
        return "The rig's adbd is absent: `make test` fetches it on Debian 12 and 13"
    if marker == "android" and subprocess.run(["unshare", "--net", "true"], capture_output=True).returncode:
        return "The rig needs a network namespace: run as root or under `unshare -Urn`"
    if marker == "lavapipe" and _RENDERDOC.cannot_examine():
        return _NO_RENDERDOC
    if marker == "lavapipe" and not _RENDERDOC.vulkan_icd:
        return "conda-forge's lavapipe is absent: install micromamba, then `make test`"
    return ""


def behind_failure(text):
    """The absent tool that a failure's traceback speaks of, or nothing. Too many tests use these to mark each."""
    if _RENDERDOC.cannot_examine() and _ABOUT_CAPTURES.search(text):
        return _NO_RENDERDOC
    named = (program for program in _OTHER_PROGRAMS if _lacks(program) and re.search(rf"\b{program}\b", text))
    return next((f"{program} is absent: see tools/debian-*.txt" for program in named), "")


@cache
def _lacks(program):
    return not shutil.which(program) and not Path("/usr/sbin", program).exists()
