import re
import sys

import pytest

from tests.support.demo import CUBE
from tests.support.slurm import cluster
from tests.support.workspace import LLVMPIPE, row

pytestmark = [pytest.mark.slurm, pytest.mark.slow]


@pytest.mark.renderdoc
def test_replays_go_to_the_backends_partition_and_small_steps_stay_here(workspace):
    workspace.root = workspace.root.rename(workspace.root.with_name("Zoë at work"))  # the executor expands `$`
    workspace.configure(
        {
            "on-gpu": {**LLVMPIPE, "capture": "always", "resources": {"slurm_partition": "gpu", "mem_mb": 500}},
            "broken": {**LLVMPIPE, "args": ["--no-such-option"]},
            "phone": {"replayer": "mobilegl", "mode": "DirectGLES", "devices": "any", "adb_server": "127.0.0.1:1"},
        }
    )
    workspace.table(row(CUBE))
    paths = [workspace.env.get("PYTHONPATH"), f"{sys.prefix}/slurm"]  # where `make` puts the executor
    workspace.env["PYTHONPATH"] = ":".join(filter(None, paths))
    with cluster() as slurm:
        workspace.env["PATH"] = f"{slurm / 'bin'}:{workspace.env['PATH']}"
        output = workspace.swapshot("run", "--profile", "slurm", code=1)
        partitions = sorted(re.findall(r"Partition=(\w+)", (slurm / "jobs.txt").read_text()))

    rows = workspace.summary()
    assert (rows["cube", "on-gpu"]["status"], rows["cube", "on-gpu"]["capture"]) == ("pass", "valid"), output
    for backend in ("broken", "phone"):
        assert (rows["cube", backend]["status"], rows["cube", backend]["failed_step"]) == ("error", "replay")
    assert partitions == ["gpu", "gpu", "gpu", "plain"]  # two replays, a capture and its validation
    assert workspace.replays() == ["cube/broken", "cube/on-gpu", "cube/on-gpu+capture"]
    workspace.swapshot("run", "--backend", "on-gpu")
    assert workspace.replays() == []
