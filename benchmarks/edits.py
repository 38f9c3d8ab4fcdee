"""200 seeded sequences of edits and kills, each followed by a run whose verdicts must be a fresh workspace's."""

import sys
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory

from swapshot.host.display import display
from tests.support.edits import Edited, edit_at_random, fresh_verdicts

SEQUENCES = 200
WORKSPACES = 2


def measure() -> list[tuple[str, str, str]]:
    with display(), ProcessPoolExecutor(WORKSPACES) as processes:
        counts = sum(processes.map(_live_through, range(WORKSPACES)), Counter[str]())
    statuses = ", ".join(f"{counts[status]} {status}" for status in ("pass", "fail", "error"))
    measured = f"{counts['same']} of {SEQUENCES} the same; their rows held {statuses}"
    return [("Verdicts after random edits and kills, against a fresh workspace's", "all the same", measured)]


def _live_through(first_seed: int) -> Counter[str]:
    counts = Counter[str]()
    with TemporaryDirectory() as folder:
        workspace = Edited(Path(folder, "edited"))
        workspace.verdicts()
        for seed in range(first_seed, SEQUENCES, WORKSPACES):
            story = edit_at_random(workspace, seed)
            found, fresh = workspace.verdicts(), fresh_verdicts(workspace)
            counts.update(["same"] * (found == fresh) + [*workspace.statuses().values()])
            if found != fresh:
                print(f"Seed {seed}, after {', '.join(story)}: {found}, not {fresh}", file=sys.stderr)
    return counts
