"""The demo corpus through 30 seeded kill -9s."""

from pathlib import Path
from tempfile import TemporaryDirectory

from tests.support.kills import kill_a_run, strays, use_demo, verdicts
from tests.support.workspace import Workspace

KILLS = 30


def measure() -> list[tuple[str, str, str]]:
    with TemporaryDirectory() as folder:
        workspace = Workspace(Path(folder, "workspace"))
        use_demo(workspace)
        workspace.swapshot("run")
        undisturbed = verdicts(workspace)
        same = left = 0
        for seed in range(KILLS):
            kill_a_run(workspace, seed)
            with workspace.start("run") as run:
                run.communicate()
            same += run.returncode == 0 and verdicts(workspace) == undisturbed
            left += len(strays(workspace))
    measured = f"{same} of {KILLS} the same; {left} stray processes"
    return [("The demo's verdicts on the run after a kill -9", "all the same; no stray process", measured)]
