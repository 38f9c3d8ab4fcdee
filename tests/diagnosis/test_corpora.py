"""A real game's frame of 528 draws."""

import subprocess
import tarfile

import pytest

from tests.support.workspace import LLVMPIPE, ZINK

pytestmark = pytest.mark.slow

TARGET, DRAW = 78750, 77438


def test_neverball(workspace, corpora, x_display):
    with tarfile.open(corpora / "gl4es/neverball.tgz") as archive:
        (workspace / "neverball.trace").write_bytes(archive.extractfile("neverball.trace").read())
    argv = ["glretrace", "--headless", "-b", "-s", "exact", "-S", str(TARGET), "neverball.trace"]
    subprocess.run(
        argv, cwd=workspace.root, env=workspace.env | {"DISPLAY": x_display}, check=True, capture_output=True
    )
    softpipe = {"env": {"GALLIUM_DRIVER": "softpipe"}}
    workspace.configure({"llvmpipe": LLVMPIPE, "zink": ZINK, "softpipe": softpipe}, reference="llvmpipe")
    theirs = {"trace": "neverball.trace", "target_call": TARGET, "golden": corpora / "gl4es/neverball.0000078750.png"}
    workspace.table(
        {**theirs, "name": "dropped", "backends": "zink", "options": f"ignore-calls={DRAW}"},
        {**theirs, "name": "other-gpu", "backends": "zink"},
        {**theirs, "name": "strict", "backends": "softpipe", "golden": f"exact{TARGET:010}.png", "threshold": 1},
    )
    workspace.swapshot("diagnose", "--repeat", 0)
    found = {
        case: (row["diagnosis"].split()[0], row["first_bad_call"]) for (case, _), row in workspace.summary().items()
    }
    assert found == {
        "dropped": ("diverges", str(DRAW)),
        "other-gpu": ("stale-golden:", ""),
        "strict": ("unexplained:", ""),
    }
