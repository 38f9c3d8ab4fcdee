"""The demo corpus, the outside corpora and a real crash, from the command line to the summary."""

import csv
import hashlib
import json
import shutil
import subprocess
import sys
import zipfile

import pytest

from tests.support.demo import CHECKOUT
from tests.support.workspace import LLVMPIPE, ZINK

pytestmark = pytest.mark.slow


@pytest.mark.lavapipe
@pytest.mark.gfxreconstruct
def test_the_wheel_runs_the_demo_outside_the_checkout_with_a_bare_snakemake(workspace, tmp_path):
    subprocess.run(
        [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path], cwd=CHECKOUT, check=True
    )
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(tmp_path / "site")
    workspace.env |= {"PYTHONPATH": str(tmp_path / "site"), "UNRELATED_SECRET": "hunter2"}
    for folder in ("config", "examples"):
        shutil.rmtree(workspace / folder)

    workspace.swapshot("init", "--demo", ".")
    assert "would overwrite" in workspace.swapshot("init", ".", code=2)
    assert "1 xfail, 10 pass" in workspace.swapshot(program="snakemake")
    assert str(tmp_path / "site/swapshot/workflow") in workspace.swapshot("run", "-v", "--", "--printshellcmds")
    assert workspace.empty_files() == []

    rows = {pair: cells for pair, cells in workspace.summary().items() if cells["kind"] != "other-format"}
    assert len(rows) == 11
    for (case, backend), cells in rows.items():
        assert cells["renderer"].startswith("llvmpipe" if backend == "lavapipe" else backend)
        if case == "fractal":
            assert (cells["capture"], cells["target_swap"]) == ("unsupported", "")
            continue
        assert cells["capture"] == "valid"
        text = (workspace / f"{cells['rdc']}.json").read_text()
        manifest = json.loads(text)
        api = "Vulkan" if backend != "llvmpipe" else "OpenGL" if case == "bloom" else "OpenGLES"
        assert (manifest["success"], manifest["capture"]["frame"], manifest["capture"]["api"]) == (True, 8, api)
        assert manifest["sha256"] == hashlib.sha256((workspace / cells["rdc"]).read_bytes()).hexdigest().upper()
        assert "hunter2" not in text
    with (workspace / "results/matrix.csv").open() as matrix, (workspace / "results/backends.csv").open() as backends:
        assert ["missing-tower", "", "pass", "xfail"] in csv.reader(matrix)
        assert [(counts["pass"], counts["xfail"]) for counts in csv.DictReader(backends)] == [
            ("1", "0"),
            ("5", "0"),
            ("4", "1"),
        ]

    table = workspace / "config/cases.csv"
    table.write_text("".join(line for line in table.read_text().splitlines(True) if not line.startswith("cube")))
    workspace.replays()
    workspace.clean()
    assert sorted(path.name for path in (workspace / "results/pairs").iterdir())[:3] == [
        "bloom",
        "bloom-vulkan",
        "fractal",
    ]
    assert not (workspace / ".swapshot/unpacked").exists()
    workspace.swapshot("run")
    assert workspace.replays() == []


def test_traces_of_other_projects_give_their_known_swaps_and_scores(workspace, corpora):
    gl4es = {"glxgears": (8203, "310", 1.0, 1.0), "neverball": (78750, "2", 0.98252, 0.99144)}
    last_swaps = {"tri": "0", "tri_glsl": "1", "glxsimple": "5", "glthreads": "2", "zlib-no-eof": "0"}
    workspace.configure({"llvmpipe": LLVMPIPE, "zink": ZINK})
    workspace.table(
        *(
            {
                "name": name,
                "trace": corpora / f"gl4es/{name}.tgz",
                "target_call": call,
                "golden": corpora / f"gl4es/{name}.{call:010}.png",
                "threshold": 0.98,
            }
            for name, (call, *_) in gl4es.items()
        ),
        *({"name": name, "trace": corpora / f"apitrace-tests/{name}.trace"} for name in last_swaps),
    )
    workspace.swapshot("run", code=1)
    for (case, _), cells in workspace.summary().items():
        if case in last_swaps:
            assert (cells["status"], cells["target_swap"]) == ("new", last_swaps[case])
        else:
            assert (cells["status"], cells["target_swap"]) == ("pass", gl4es[case][1])
            assert [float(cells["ssim"]), float(cells["ssim_global"])] == pytest.approx(gl4es[case][2:], abs=1e-4)
