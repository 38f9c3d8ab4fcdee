"""Release 0.1, out of this repository's history, to run beside the present code."""

import contextlib
import io
import subprocess
import sys
import tarfile

from tests.support.demo import CHECKOUT

COMMIT = "1ee754e"


def unpack_release(folder):
    archive = subprocess.run(["git", "-C", CHECKOUT, "archive", COMMIT], capture_output=True)
    assert archive.returncode == 0, f"{archive.stderr.decode()} In a shallow clone, run `git fetch --unshallow`."
    with tarfile.open(fileobj=io.BytesIO(archive.stdout)) as files:
        files.extractall(folder)
    subprocess.run([sys.executable, "-m", "compileall", "-q", folder / "src"], check=True)
    return folder


@contextlib.contextmanager
def on_release(workspace, release):
    """Within the block, the workspace's commands are those of the release."""
    former = dict(workspace.env)
    workspace.env["PYTHONPATH"] = str(release / "src")
    try:
        yield
    finally:
        workspace.env = former
