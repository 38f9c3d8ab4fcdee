"""The paretrace of these tests, real or stand-in, does what the real one did in each recorded run."""

import json
import os
import re
import shlex
import shutil
import subprocess

import pytest

from swapshot.triage.explain import explain
from tests.support.pat_samples import RUNS, same, unpack

# The lines that swapshot or its triage reads.
DECIDING = re.compile(r"Snapshot \(.*|No stored EGL config.*|Never rendered anything|Frame cnt = \d+|Renderer: \w+")


def gist(folder):
    """The result without its times, and without what an error says of the GPU."""
    result = json.loads((folder / "results.json").read_text())
    if result and "error" in result:
        return result["error"], re.split(r", tex_|, status|\. However", result["error_description"][0])[0]
    return result and [result["result"][0][key] for key in ("frames", "start_frame", "end_frame")]


@pytest.mark.parametrize("run", sorted(RUNS.iterdir()), ids=lambda run: run.name)
def test_it_repeats_the_recorded_run(run, tmp_path):
    line, ending = (run / "command.txt").read_text().splitlines()
    argv = shlex.split(line)
    if (run / "params.json").exists():
        name = json.loads(shutil.copyfile(run / "params.json", tmp_path / "params.json").read_text())["file"]
    else:
        name = argv[-1]
    trace = unpack(name.removesuffix(".pat").removesuffix("-cut"), tmp_path)
    if name == "window-cut.pat":
        (tmp_path / name).write_bytes(trace.read_bytes()[:-150])
    env = os.environ | {"GALLIUM_DRIVER": "llvmpipe"}
    if run.name in ("window-no-display", "unclosed-remedy"):
        del env["DISPLAY"]

    with (tmp_path / "replay.log").open("w") as log:
        code = subprocess.call(argv, cwd=tmp_path, env=env, stdout=log, stderr=log)

    assert f"exit {code if code >= 0 else 128 - code}" == ending
    assert gist(tmp_path) == gist(run)
    snapshots = sorted(path.name for path in run.glob("*.png"))
    assert sorted(path.name for path in tmp_path.glob("*.png")) == snapshots
    assert [name for name in snapshots if not same(tmp_path / name, run / name)] == []
    ours, theirs = tmp_path / "replay.log", run / "replay.log"
    assert DECIDING.findall(ours.read_text()) == DECIDING.findall(theirs.read_text())
    assert (explain(ours).kind, explain(ours).remedy) == (explain(theirs).kind, explain(theirs).remedy)
