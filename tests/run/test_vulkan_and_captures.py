"""Vulkan traces and RenderDoc captures as cases, from the command line."""

import hashlib
import re
import shutil

import pytest
import yaml
from PIL import Image

from swapshot.records.specs import RenderDocSettings
from swapshot.renderdoc.install import find
from tests.support.demo import BLOOM, CUBE
from tests.support.vulkan import FRAMES, GFXR, LAVAPIPE, ROW, with_a_small_planet
from tests.support.workspace import LLVMPIPE, Workspace, row

pytestmark = [pytest.mark.slow, pytest.mark.lavapipe, pytest.mark.gfxreconstruct, pytest.mark.usefixtures("x_display")]

RENDERDOC = LLVMPIPE | {"replayer": "renderdoc", "renderer": "llvmpipe"}
NEW_LAVAPIPE = find(RenderDocSettings()).vulkan_icd
PLANET_EVENT = 12


@pytest.fixture(scope="module")
def captures(tmp_path_factory, x_display):
    """Of the bloom's frame, through GL and through Vulkan."""
    workspace = Workspace(tmp_path_factory.mktemp("captures") / "workspace")
    workspace.configure({"gl": LLVMPIPE, "vulkan": LAVAPIPE}, capture="always")
    workspace.table(row(BLOOM, backends="gl"), ROW | {"backends": "vulkan"})
    workspace.swapshot("run")
    return {backend: workspace / cells["rdc"] for (_, backend), cells in workspace.summary().items()}


def outcomes(workspace):
    return {case: cells["kind"] or cells["status"] for (case, _), cells in workspace.summary().items()}


def md5_of(path, mode):
    with Image.open(path) as picture:
        return hashlib.md5(picture.convert(mode).tobytes()).hexdigest()


def test_a_vulkan_trace_is_added_and_its_faults_are_explained(workspace):
    workspace.configure({"llvmpipe": LLVMPIPE, "lavapipe": LAVAPIPE})
    workspace.write("config/cases.csv", "name,trace\n")
    (workspace / "bloom.gfxr").write_bytes(GFXR)
    (workspace / "cut.gfxr").write_bytes(GFXR[:-5])
    assert "Vulkan offers llvmpipe" in workspace.swapshot("doctor")
    assert "on lavapipe" in workspace.swapshot("add", "bloom.gfxr", "--target-swap", 8)
    assert re.search(rf"frames +{FRAMES}\n", workspace.swapshot("explain", "bloom.gfxr"))

    workspace.configure({"lavapipe": LAVAPIPE})
    workspace.table(
        ROW | {"golden": "goldens/bloom.png", "tolerance": "exact"},
        ROW | {"name": "next frame", "target_swap": 9},
        ROW | {"name": "past the end", "target_swap": FRAMES},
        ROW | {"name": "within a frame", "target_swap": "", "target_call": 900},
        ROW | {"name": "cut", "trace": "cut.gfxr"},
        ROW | {"name": "no gpu", "options": "gpu=3"},
    )
    workspace.swapshot("run", code=1)
    assert outcomes(workspace) == {
        "bloom": "pass",
        "next frame": "fail",
        "past the end": "target-past-end",
        "within a frame": "no-picture",
        "cut": "trace-damaged",
        "no gpu": "gpu-absent",
    }


def test_diagnose_names_the_spoilt_draw_of_a_vulkan_trace(workspace):
    workspace.configure({"good": LAVAPIPE, "bad": with_a_small_planet(workspace / "shaders")}, reference="good")
    workspace.table(ROW)
    workspace.swapshot("diagnose", "--repeat", 1)
    cells = workspace.summary()["bloom", "bad"]
    folder = workspace / "results/pairs/bloom/bad/diagnosis"
    assert (cells["status"], f"event {cells['first_bad_call']}, vkCmdDraw," in cells["diagnosis"]) == ("fail", True)

    def differ(moment):
        return md5_of(folder / f"{moment}-actual.png", "RGB") != md5_of(folder / f"{moment}-reference.png", "RGB")

    assert (differ("before"), differ("after")) == (False, True)


def test_a_capture_is_scored_at_its_end_or_at_an_event(workspace, captures):
    whole = captures["gl"].read_bytes()
    (workspace / "cut.rdc").write_bytes(whole[: len(whole) // 2])
    (workspace / "newer.rdc").write_bytes(whole[:8] + b"\x7f" + whole[9:])
    case = {"name": "gl", "trace": captures["gl"], "golden": ROW["golden"]}
    workspace.configure({"rdc": RENDERDOC}, capture="always")
    workspace.table(
        case,
        case | {"name": "other golden", "golden": CUBE.golden, "width": 64, "height": 64},
        case | {"name": "past the end", "target_call": 9999},
        case | {"name": "no draw", "target_call": 1},
        case | {"name": "cut", "trace": "cut.rdc"},
        case | {"name": "newer", "trace": "newer.rdc"},
        case | {"name": "vulkan", "trace": captures["vulkan"], "env": f"VK_ICD_FILENAMES={NEW_LAVAPIPE}"},
        case | {"name": "planet", "target_call": PLANET_EVENT, "golden": ""},
    )
    workspace.swapshot("run", code=1)
    assert "no effect" in workspace.summary()["other golden", "rdc"]["warnings"]
    assert outcomes(workspace) == {
        "gl": "pass",
        "planet": "new",
        "other golden": "fail",
        "past the end": "target-past-end",
        "no draw": "no-picture",
        "cut": "trace-damaged",
        "newer": "capture-refused",
        "vulkan": "pass",
    }
    rows = workspace.summary()
    assert ("Mesa" in rows["gl", "rdc"]["driver"], rows["gl", "rdc"]["warnings"]) == (True, "")
    assert "lavapipe" in rows["vulkan", "rdc"]["driver"]
    assert md5_of(workspace / rows["planet", "rdc"]["actual"], "RGB") != md5_of(BLOOM.golden, "RGB")


def test_diagnose_names_the_spoilt_draw_of_a_capture(workspace, captures):
    shaders = workspace / "shaders"
    shaders.mkdir()
    workspace.configure({"good": RENDERDOC}, defaults={"env": "MESA_SHADER_DUMP_PATH=shaders"})
    workspace.table({"name": "bloom", "trace": captures["gl"], "golden": ROW["golden"]})
    workspace.swapshot("run")
    (planet,) = (shader for shader in shaders.iterdir() if "0.34" in shader.read_text())
    planet.write_text(planet.read_text().replace("0.34", "0.2"))

    bad = RENDERDOC | {"env": RENDERDOC["env"] | {"MESA_SHADER_READ_PATH": "shaders"}}
    workspace.configure({"good": RENDERDOC, "bad": bad}, reference="good")
    workspace.swapshot("diagnose", "--repeat", 1)
    cells = workspace.summary()["bloom", "bad"]
    assert (cells["first_bad_call"], "glDrawArrays" in cells["diagnosis"]) == (str(PLANET_EVENT), True)


def test_a_traces_yml_of_all_formats_passes_with_two_commands_and_again_without_its_server(
    own_cache, workspace, server, captures
):
    files = {"cube.trace": CUBE.path.read_bytes(), "bloom.gfxr": GFXR, "bloom.rdc": captures["gl"].read_bytes()}
    for name, content in files.items():
        (workspace / name).write_bytes(content)
        server.serve(f"/db/{name}", content)
    workspace.configure({"trace": LLVMPIPE, "gfxr": LAVAPIPE, "rdc": RENDERDOC})
    workspace.table(*({"name": name, "trace": name, "backends": name.partition(".")[2]} for name in files))
    workspace.swapshot("run", code=1)
    traces = {
        case: {"soft": {"checksum": md5_of(workspace / cells["actual"], "RGBA" if backend == "rdc" else "RGB")}}
        for (case, backend), cells in workspace.summary().items()
    }
    for folder in ("config", "results", ".swapshot"):
        shutil.rmtree(workspace / folder)
    workspace.write(
        "traces.yml", yaml.safe_dump({"traces-db": {"download-url": f"{server.url}/db/"}, "traces": traces})
    )

    assert "will download 3 files" in workspace.swapshot("import", "traces.yml")
    assert "3 pass" in workspace.swapshot("run")
    assert len(server.asked()) == 3
    server.stop()
    shutil.rmtree(workspace / ".swapshot")
    assert "3 pass" in workspace.swapshot("run", "--redo")
