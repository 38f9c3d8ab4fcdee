"""`accept --refresh`, with real replays."""

import subprocess

import pytest
from PIL import Image

from tests.support.demo import CUBE, DROPPED_CUBE
from tests.support.files import users_files
from tests.support.workspace import LLVMPIPE, row

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("x_display")]


def differing(workspace):
    return {backend: int(cells["differing_pixels"]) for (_, backend), cells in workspace.summary().items()}


def test_passing_pairs_get_exact_goldens_and_no_other_pair_changes(workspace):
    broken = LLVMPIPE | {"args": [f"--ignore-calls={DROPPED_CUBE.ignore}"]}
    workspace.configure({"one": LLVMPIPE, "two": LLVMPIPE, "broken": broken})
    picture = Image.open(CUBE.golden).convert("RGB")
    picture.putpixel((5, 5), tuple(level ^ 1 for level in picture.getpixel((5, 5))))
    picture.save(workspace / "near.png")
    workspace.table(row(CUBE, golden="near.png"))
    workspace.swapshot("run", code=1)
    before, pixels = users_files(workspace.root), differing(workspace)
    assert pixels["one"] == pixels["two"] > 0
    workspace.replays()

    assert "add --refresh" in workspace.swapshot("accept", "--pair", "cube", "one")
    assert users_files(workspace.root) == before

    first = workspace.swapshot("accept", "--refresh", "--backend", "one")
    assert f"differs from near.png in {pixels['one']} pixel" in first
    assert differing(workspace) == pixels | {"one": 0}

    second = workspace.swapshot("accept", "--refresh")
    assert "Left alone: cube on broken" in second
    assert "Nothing to refresh in 1 pair" in second
    assert differing(workspace) == pixels | {"one": 0, "two": 0}
    assert workspace.statuses() == {"cube/broken": "fail", "cube/one": "pass", "cube/two": "pass"}
    assert (workspace / "near.png").read_bytes() == before["near.png"]
    assert workspace.replays() == []

    for output in (second, first):
        subprocess.run(["sh", output.partition("To undo it: sh ")[2].split()[0]], cwd=workspace.root, check=True)
    assert users_files(workspace.root) == before


def test_a_shared_refresh_takes_no_exact_golden_from_a_selected_backend(workspace):
    other = LLVMPIPE | {"args": [f"--ignore-calls={DROPPED_CUBE.ignore}"]}
    workspace.configure({"exact": LLVMPIPE, "near": other})
    workspace.table(row(CUBE, golden="", threshold=0, tile_threshold=0))
    workspace.swapshot("run", code=1)
    workspace.swapshot("accept", "--shared", "--backend", "exact")
    assert "different pictures on near and exact" in workspace.swapshot("accept", "--refresh", "--shared", code=2)
    assert differing(workspace)["exact"] == 0
