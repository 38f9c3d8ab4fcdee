"""What tests need and this machine lacks. Outside CI, a test whose marker names such a thing is skipped."""

import shutil
import subprocess
from functools import cache
from pathlib import Path

from swapshot.records.specs import RenderDocSettings
from swapshot.renderdoc.install import find
from tests.support import this_mesa
from tests.support.rig.sandbox import UNPACKED

_PROGRAMS_BY_MARKER = {
    "android": ("adb", "bwrap", "ip"),
    "browser": ("chromium",),
    "gfxreconstruct": ("gfxrecon-replay",),
    "slurm": ("munged", "sbatch", "slurmctld", "slurmd"),
}
_RENDERDOC = find(RenderDocSettings())  # before any test hides it


@cache
def for_marker(marker):
    """Why the tests with this marker cannot run, or nothing."""
    for program in _PROGRAMS_BY_MARKER.get(marker, ()):
        if not shutil.which(program) and not Path("/usr/sbin", program).exists():
            return f"{program} is absent: see tools/debian-*.txt"
    if marker == "android" and not UNPACKED.exists():
        return "The rig's adbd is absent: `make test` fetches it on Debian 12 and 13"
    if marker == "android" and subprocess.run(["unshare", "--net", "true"], capture_output=True).returncode:
        return "The rig needs a network namespace: run as root or under `unshare -Urn`"
    if marker in ("renderdoc", "lavapipe") and not has_renderdoc():
        return "RenderDoc is absent: see tools/no-renderdoc.txt"
    if marker == "lavapipe" and not _RENDERDOC.vulkan_icd:
        return "conda-forge's lavapipe is absent: install micromamba, then `make test`"
    if marker == "multisampled" and not this_mesa.has_multisampled_glx():
        return "This X server offers no multisampled GLX window"
    return ""


def has_renderdoc():
    return not _RENDERDOC.cannot_examine()
