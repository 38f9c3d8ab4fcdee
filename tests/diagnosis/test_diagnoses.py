"""Faults planted in real replays, all diagnosed by one `run --diagnose`."""

import json
import os
import re
import subprocess

import numpy as np
import pytest

from swapshot.images.files import load_rgb, save_png
from tests.support import layers, this_mesa
from tests.support.demo import (
    BLOOM,
    CUBE,
    DROPPED_BAND,
    DROPPED_CUBE,
    DROPPED_MAP,
    DROPPED_TOWER,
    MISSING_TOWER,
    SKYLINE,
    WRONG_TINT,
)
from tests.support.pictures import levels
from tests.support.workspace import LLVMPIPE, ZINK, Workspace, row

pytestmark = pytest.mark.slow

CUBE_CLEAR, CUBE_BACKDROP = 292, 296
FAULTS = {"tint": WRONG_TINT, "map": DROPPED_MAP, "tower": DROPPED_TOWER, "band": DROPPED_BAND}

# The marks of layers.c to drop, in all frames, and the one to blame, in the second.
LAYER_FAULTS = {
    "painted-over": (["unused", "hidden", "seen"], "seen"),
    "through-a-blit": (["badge"], "badge"),
    "through-a-copy": (["stamp"], "stamp"),
    "blit": (["blit"], "blit"),
    "copy": (["copy"], "copy"),
}


def scribbled(golden):
    golden[20:60, 20:60] = (255, 0, 255)
    return golden


ALTERED_GOLDENS = {
    "flipped": lambda golden: golden[::-1],
    "channels-swapped": lambda golden: golden[..., ::-1],
    "shifted": lambda golden: np.roll(golden, (3, -5), axis=(0, 1)),
    "brightness": lambda golden: (golden * 0.7).astype(np.uint8),
    "stale-golden": scribbled,
}

SABOTAGE = f"""
case "$*" in
  */flaky/*/repeats/*) set -- --ignore-calls={DROPPED_CUBE.ignore} "$@";;
  */race/*/own/*,*) ;;
  */race/*/reference/*) ;;
  */race/*) set -- --ignore-calls={DROPPED_CUBE.ignore} "$@";;
  */broken/*/repeats/*) exit 3;;
esac
"""


@pytest.fixture(scope="module")
def diagnosed(tmp_path_factory, x_display):
    workspace = Workspace(tmp_path_factory.mktemp("diagnosis") / "Zoë's work $pace")
    workspace.marks = marks = layers.record(workspace.root)
    workspace.configure(
        {
            "llvmpipe": LLVMPIPE,  # the reference, which has no row
            "subject": LLVMPIPE,
            "zink": ZINK,
            "softpipe": {"env": {"GALLIUM_DRIVER": "softpipe"}},
            "by-args": {**LLVMPIPE, "args": [f"--ignore-calls={DROPPED_CUBE.ignore}"]},
        },
        reference="llvmpipe",
        defaults={"backends": "subject"},
    )
    for name, alter in ALTERED_GOLDENS.items():
        save_png(workspace / f"{name}.png", np.ascontiguousarray(alter(load_rgb(CUBE.golden))))
    marked = load_rgb(workspace / "layers.png").copy()
    marked[0, 0] ^= 16
    save_png(workspace / "marked.png", marked)
    save_png(workspace / "bright.png", levels(load_rgb(CUBE.golden) * 1.08))
    workspace.write("sabotage", SABOTAGE)
    layered = {"trace": "layers.trace", "golden": "layers.png", "target_call": marks["swap"][1]}

    def dropping(numbers):
        return f"ignore-calls={','.join(map(str, numbers))}"

    workspace.table(
        *(
            row(fault.demo, name=name, options=dropping([fault.ignore]), backends="zink")
            for name, fault in FAULTS.items()
        ),
        row(CUBE, name="captured", options=dropping([WRONG_TINT.ignore]), capture="always"),
        row(CUBE, backends="by-args", expect="fail"),
        *(
            {**layered, "name": name, "options": dropping(call for mark in dropped for call in marks[mark])}
            for name, (dropped, _) in LAYER_FAULTS.items()
        ),
        {**layered, "name": "clear", "options": dropping(marks["clear"][1:])},
        *(row(CUBE, name=name, golden=f"{name}.png") for name in ALTERED_GOLDENS),
        row(CUBE, name="blank", options="ignore-calls=293-317/draw"),
        row(BLOOM, name="off-by-one", target_call=BLOOM.swaps[7]),
        row(MISSING_TOWER, name="mid-frame", target_call=SKYLINE.target),
        # Only the depth of this clear reaches the picture.
        row(CUBE, name="depth", options=dropping([CUBE_CLEAR])),
        # The next frame is right, but the golden matches no frame, as if it came from another GPU.
        {**layered, "name": "still", "golden": "marked.png", "threshold": 1, "options": dropping(marks["seen"][1:2])},
        row(CUBE, name="flaky", golden="flipped.png"),
        row(CUBE, name="race"),
        row(CUBE, name="broken", golden="flipped.png"),
        row(CUBE, name="noise", backends="softpipe", threshold=1, golden=this_mesa.cube_picture()),
        row(CUBE, name="right"),
        row(CUBE, name="dim", golden="bright.png"),
    )
    workspace.output = workspace.swapshot("run", "--diagnose", "--repeat", 1, code=1)
    workspace.rows = {case: cells for (case, _), cells in workspace.summary().items()}
    return workspace


def record_of(workspace, case):
    return json.loads(next((workspace / "results/pairs" / case).glob("*/diagnosis/diagnose.json")).read_text())


def blamed(workspace, case):
    cells = workspace.rows[case]
    assert cells["diagnosis"].startswith("diverges"), cells["diagnosis"]
    return int(cells["first_bad_call"])


@pytest.mark.parametrize("case", FAULTS)
def test_a_planted_fault_is_traced_to_its_call(diagnosed, case):
    assert blamed(diagnosed, case) == FAULTS[case].first_bad_call
    assert record_of(diagnosed, case)["facts"]["Frame"] == str(FAULTS[case].frame)
    assert diagnosed.rows[case]["status"] == "fail"


def test_a_fault_in_a_backends_arguments_does_not_reach_the_reference(diagnosed):
    assert blamed(diagnosed, "cube") == DROPPED_CUBE.first_bad_call
    assert diagnosed.rows["cube"]["status"] == "xfail"


@pytest.mark.parametrize("case", [*LAYER_FAULTS, "clear"])
def test_the_fault_that_reaches_the_picture_is_blamed(diagnosed, case):
    mark = LAYER_FAULTS[case][1] if case in LAYER_FAULTS else case
    assert blamed(diagnosed, case) == diagnosed.marks[mark][1]


def test_a_fault_that_snapshots_hide_is_found_one_probe_at_a_time(diagnosed):
    assert blamed(diagnosed, "race") == DROPPED_CUBE.first_bad_call
    assert "Timing" in record_of(diagnosed, "race")["facts"]


@pytest.mark.parametrize("case", [*ALTERED_GOLDENS, "off-by-one", "flaky"])
def test_other_diagnoses(diagnosed, case):
    cells = diagnosed.rows[case]
    assert cells["diagnosis"].startswith(f"{case}:")
    assert (cells["status"], cells["first_bad_call"]) == ("fail", "")


def test_a_blank_picture_is_searched_too(diagnosed):
    cells = diagnosed.rows["blank"]
    assert cells["diagnosis"].startswith("blank:")
    assert cells["first_bad_call"] == str(CUBE_BACKDROP)


def test_the_reference_tells_that_a_flip_is_the_goldens(diagnosed):
    assert "suspect the golden" in record_of(diagnosed, "flipped")["facts"]["Reference"]


def test_a_difference_that_colour_does_not_carry_is_mentioned(diagnosed):
    assert record_of(diagnosed, "depth")["facts"]["Earlier difference"].startswith(f"Call {CUBE_CLEAR}, glClear")
    assert "Earlier difference" not in record_of(diagnosed, "tower")["facts"]


def test_a_fault_in_a_still_scene_is_no_off_by_one(diagnosed):
    assert blamed(diagnosed, "still") == diagnosed.marks["seen"][1]


def test_off_by_one_names_the_call_to_use(diagnosed):
    assert f"target_call {BLOOM.target}." in diagnosed.rows["off-by-one"]["diagnosis"]
    assert f"target_call {MISSING_TOWER.target}." in diagnosed.rows["mid-frame"]["diagnosis"]


def test_noise_between_drivers_is_no_divergence(diagnosed):
    assert re.match("unexplained: .*noise", diagnosed.rows["noise"]["diagnosis"])


def test_a_fault_that_ssim_passes_is_explained_and_its_gate_named(diagnosed):
    cells = diagnosed.rows["dim"]
    assert float(cells["ssim"]) > 0.99
    assert cells["diagnosis"].startswith("brightness: the picture is darker")
    assert "the brightness gate" in record_of(diagnosed, "dim")["facts"]["Failed"]


def test_a_right_picture_is_left_alone(diagnosed):
    assert (diagnosed.rows["right"]["status"], diagnosed.rows["right"]["diagnosis"]) == ("pass", "")
    assert not (diagnosed / "results/pairs/right/subject/repeats").exists()


def test_a_failed_diagnosis_is_reported_and_is_no_error(diagnosed):
    assert "The step repeat failed: The replayer exited with code 3." in diagnosed.output
    assert (diagnosed.rows["broken"]["status"], diagnosed.rows["broken"]["diagnosis"]) == ("fail", "")


def test_the_pictures_show_the_call_at_work(diagnosed):
    folder = diagnosed / "results/pairs/tower/zink/diagnosis"

    def changed(first, second):
        one, other = (load_rgb(folder / f"{name}.png").astype(int) for name in (first, second))
        return (abs(one - other).max(axis=2) > 8).sum()

    assert changed("before-actual", "before-reference") < 10
    assert changed("before-actual", "after-actual") == 0
    assert changed("after-actual", "after-reference") > 1000
    assert {"before-difference.png", "after-difference.png", "diagnosis.txt"} <= {p.name for p in folder.iterdir()}
    assert not (folder / "probes").exists()


def test_shaders_and_the_wrong_uniform_are_shown(diagnosed):
    record = record_of(diagnosed, "captured")
    assert record["facts"]["Differing state"] == "uniforms.tint"
    files = {file["title"]: (diagnosed / file["path"]).read_text() for file in record["files"]}
    assert "tint" in files["GL_FRAGMENT_SHADER"]
    assert "uniforms.tint" in record_of(diagnosed, "tint")["facts"]["Differing state"]


@pytest.mark.renderdoc
def test_the_call_is_found_in_the_capture(diagnosed):
    # RenderDoc numbers a frame's calls from 2, after an event of its own, and one of them is dropped here.
    event = WRONG_TINT.first_bad_call - CUBE.swaps[7]
    assert record_of(diagnosed, "captured")["facts"]["Event in the capture"].startswith(f"Event {event} of ")
    assert "not replayed" in record_of(diagnosed, "tower")["facts"]["Event in the capture"]


def test_the_commands_reproduce_the_pictures_with_or_without_a_display(diagnosed):
    folder = diagnosed / "results/pairs/tint/zink/diagnosis"
    *replays, _ = record_of(diagnosed, "tint")["commands"]
    displays = {"actual": "", "reference": diagnosed.env["DISPLAY"]}
    for (role, display), line in zip(displays.items(), replays, strict=True):
        env = os.environ | {"DISPLAY": display}
        subprocess.run(line, shell=True, cwd=diagnosed.root, env=env, check=True, capture_output=True)
        again = load_rgb(max((folder / "again" / role).glob("*.png")))
        assert np.array_equal(again, load_rgb(folder / f"after-{role}.png"))


def test_only_the_failed_diagnosis_is_made_again(diagnosed):
    diagnosed.replays()
    diagnosed.swapshot("diagnose", "--repeat", 1, code=1)
    assert diagnosed.replays() == ["broken/subject"]
    assert {case: cells for (case, _), cells in diagnosed.summary().items()} == diagnosed.rows
