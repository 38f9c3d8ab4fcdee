"""Each guide, followed word for word by a reader who has what it assumes."""

import hashlib
import json
import shutil
import subprocess
import zipfile

import pytest
import yaml
from PIL import Image

from swapshot import read_summary
from tests.support import growing_layer
from tests.support.demo import CUBE, DROPPED_TOWER
from tests.support.manual import Reader, blocks, commands, page
from tests.support.rig.phone import apk_text

pytestmark = pytest.mark.slow


def column(reader, name):
    summary = read_summary(reader.folder / "results/summary.csv")
    return {(case, backend): cell for case, backend, cell in summary[["case", "backend", name]].itertuples(index=False)}


def test_the_tutorial(tmp_path):
    reader = Reader(tmp_path)
    reader.follow(page("docs/tutorial.md"))
    goldens = column(reader, "golden")
    assert goldens["cube", "llvmpipe"] == "examples/goldens/cube.png" != goldens["cube", "zink"]


def test_gating_a_merge(tmp_path):
    reader = Reader(tmp_path)
    reader.follow(page("docs/ci.md"))
    assert column(reader, "status")["cube", "zink"] == "fail"


@pytest.mark.renderdoc
def test_chasing_a_wrong_picture_prints_what_the_readme_shows_too(tmp_path):
    layer, faulty = tmp_path / "layer", growing_layer.RED_TOWER
    history = {"Release": {}, "Count draws": {}, "Fold constants in shaders": faulty, "Tidy up": faulty}
    growing_layer.git(layer, "tag", "v1.0", growing_layer.make_history(layer, history)["Release"])
    (layer / "Makefile").write_text(f"all:\n\t{growing_layer.BUILD}\n")
    reader = Reader(tmp_path)
    reader.exact_numbers = False  # scores, times and the course of a search vary with Mesa and apitrace
    reader.type("swapshot init --demo .")

    reader.follow(page("docs/wrong-picture.md"))
    for command, shown in commands(dict(blocks(page("README.md")))["console"]):
        reader.check(command, shown)

    assert column(reader, "first_bad_call")["skyline", "layer"] == DROPPED_TOWER.first_bad_call
    pair = tmp_path / "results/pairs/skyline/layer"
    assert faulty["REPLACEMENT"] in (pair / "diagnosis/state.txt").read_text()
    assert any(name.endswith("repro.sh") for name in zipfile.ZipFile(pair / "repro.zip").namelist())
    actual, reference = (Image.open(path).tobytes() for path in pair.glob("repro/again/*/*.png"))
    assert actual != reference


def test_moving_over_from_piglit(tmp_path, x_display):
    (tmp_path / "replayer-db/demo").mkdir(parents=True)
    shutil.copy(CUBE.path, tmp_path / "replayer-db/demo")
    last_frame = ["eglretrace", "--headless", "-s", "last-", "-S", str(CUBE.swaps[-1]), CUBE.path]
    subprocess.run(["env", "GALLIUM_DRIVER=llvmpipe", "LIBGL_ALWAYS_SOFTWARE=1", *last_frame], cwd=tmp_path, check=True)
    checksum = hashlib.md5(Image.open(next(tmp_path.glob("last-*.png"))).tobytes()).hexdigest()
    traces = {"demo/cube.trace": {"gl-llvmpipe": {"checksum": checksum}}}
    (tmp_path / "traces.yml").write_text(yaml.safe_dump({"traces": traces}))
    with_checksums, with_goldens = page("docs/piglit.md").split("## Replace checksums")
    reader = Reader(tmp_path)
    reader.follow(with_checksums)

    replayed = next(tmp_path.glob("results/pairs/*/gl-llvmpipe/replay.json"))
    replayed_at = replayed.stat().st_mtime_ns
    table = tmp_path / "config/cases.csv"
    table.write_text(table.read_text().replace(checksum, ""))
    reader.follow(with_goldens)
    assert column(reader, "image") == {("demo/cube", "gl-llvmpipe"): "match"}
    assert replayed.stat().st_mtime_ns == replayed_at


@pytest.mark.android
@pytest.mark.renderdoc
def test_capturing_a_mobilegl_frame(tmp_path, phone):
    shutil.copy(CUBE.path, tmp_path / "world.trace")
    fixtures, build = tmp_path / "MobileGL/tools/trace_replay/fixtures", tmp_path / "MobileGL/build"
    for folder in (fixtures, build):
        folder.mkdir(parents=True)
    for file in (CUBE.path, CUBE.golden):
        shutil.copy(file, fixtures)
    case = {"name": "cube", "trace_archive": "cube.trace", "target_call": CUBE.target, "golden": "cube.png"}
    fixtures.with_name("trace_cases.json").write_text(json.dumps({"cases": [case]}))
    (build / "trace-1a2b3c.apk").write_text(apk_text(version=2))

    reader = Reader(tmp_path)
    reader.follow(page("docs/mobilegl.md"))
    assert phone.serial in reader.printed["swapshot devices"]
    assert json.loads((tmp_path / "frame.rdc.json").read_text())["validation"]["verdict"] == "valid"
    assert column(reader, "status") == {("cube", "DirectGLES"): "pass", ("cube", "DirectVulkan"): "pass"}
