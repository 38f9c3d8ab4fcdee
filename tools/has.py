"""Exit with 0 if this machine has the named thing, so that set-up installs only what is needed."""

import csv
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from swapshot.checks.egl_names import eglretrace_lacks_them
from swapshot.corpus.load import load_settings
from swapshot.records.errors import UsageError
from swapshot.records.specs import RenderDocSettings
from swapshot.renderdoc.install import find


def egl_names() -> bool:
    return not eglretrace_lacks_them(Path("examples"))


def renderdoc() -> bool:
    try:
        keys = load_settings().renderdoc.model_dump()
    except UsageError:  # the run names the mistake
        keys = {}
    install = find(RenderDocSettings(**keys))
    return bool(install.library or install.mistake)  # a mistake is named by the run, too


def vulkan_replay() -> bool:
    """Whether a Vulkan capture of the demo replays. Debian 12's lavapipe crashes on one."""
    passed = Path(sys.prefix, "replays-vulkan")
    if passed.exists() or any(Path(sys.prefix).glob("lavapipe/share/vulkan/icd.d/lvp_icd*.json")):
        return True
    print("Trying whether this machine's lavapipe replays a Vulkan capture", flush=True)
    with TemporaryDirectory() as folder:
        for arguments in (["init", "--demo"], ["run", "--case", "cube", "--backend", "zink"]):
            subprocess.run([Path(sys.prefix, "bin/swapshot"), *arguments], cwd=folder, capture_output=True)
        summary = Path(folder, "results/summary.csv")
        rows = csv.DictReader(summary.read_text().splitlines() if summary.exists() else [])
        if any(row["capture"] == "valid" for row in rows):
            passed.touch()
    return passed.exists()


if __name__ == "__main__":
    has = {"egl-names": egl_names, "renderdoc": renderdoc, "vulkan-replay": vulkan_replay}[sys.argv[1]]
    sys.exit(not has())
