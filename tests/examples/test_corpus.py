import csv
import os
import re
import subprocess
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image
from skimage.metrics import structural_similarity

from tests.support import demo as calls
from tests.support.demo import CHECKOUT, DEMOS, FAULTS

LLVMPIPE = {"LIBGL_ALWAYS_SOFTWARE": "1", "GALLIUM_DRIVER": "llvmpipe"}


def functions(trace):
    """The function of every call, by number."""
    dump = subprocess.check_output(["apitrace", "dump", "--color=never", "--multiline=no", trace], text=True)
    return {int(number): name for number, name in re.findall(r"^(\d+) (\w+)\(", dump, re.MULTILINE)}


def replay(demo, folder, call, *arguments):
    command = ["eglretrace", "--headless", "-b", "-s", f"{folder}/", "-S", str(call), *arguments, demo.unpack(folder)]
    subprocess.run(command, env=os.environ | LLVMPIPE, check=True)
    return folder / f"{call:010}.png"


def ssim(one, other):
    with Image.open(one) as first, Image.open(other) as second:
        assert first.size == second.size == calls.SIZE
        return structural_similarity(np.asarray(first), np.asarray(second), channel_axis=2)


@pytest.mark.parametrize("demo", DEMOS, ids=lambda demo: demo.name)
def test_the_constants_name_the_right_calls(demo, tmp_path):
    named = functions(demo.unpack(tmp_path))
    draws = [number for number, name in named.items() if name.startswith("glDraw")]

    assert demo.swaps == tuple(number for number, name in named.items() if name.endswith("SwapBuffers"))
    if demo is calls.FRACTAL:
        assert demo.target == draws[-1]
    elif demo is calls.SKYLINE:
        assert [number for number in draws if number < demo.swaps[calls.TARGET_SWAP]][-2:] == [
            demo.target,
            calls.BOAT_DRAW,
        ]
    else:
        assert demo.target == demo.swaps[calls.TARGET_SWAP]
    for fault in FAULTS:
        if fault.demo is demo:
            assert named[fault.ignore].startswith("glUniform" if fault is calls.WRONG_TINT else "glDraw")
            assert fault.first_bad_call == min(number for number in draws if number >= fault.ignore)
            assert fault.frame == sum(swap < fault.ignore for swap in demo.swaps)


def test_the_constants_agree_with_the_table():
    with (CHECKOUT / "config/cases.csv").open(newline="") as table:
        rows = [row for row in csv.DictReader(table) if row["name"] != "bloom-vulkan"]
    demos = {demo.name: demo for demo in DEMOS}

    assert {row["name"] for row in rows} == set(demos)
    for row in rows:
        demo = demos[row["name"]]
        assert (CHECKOUT / row["trace"], row["trace_file"] or None) == (demo.path, demo.member)
        assert CHECKOUT / row["golden"] == demo.golden
        assert int(row["target_call"] or demo.swaps[int(row["target_swap"])]) == demo.target
    assert [row["options"] for row in rows if row["expect"] == "fail"] == [f"ignore-calls={calls.DROPPED_TOWER.ignore}"]


@pytest.mark.slow
@pytest.mark.usefixtures("x_display")
@pytest.mark.parametrize("fault", FAULTS, ids=lambda fault: f"{fault.demo.name}-{fault.ignore}")
def test_each_fault_spoils_a_picture_that_is_right_without_it(fault, tmp_path):
    demo = fault.demo
    assert ssim(replay(demo, tmp_path, demo.target), demo.golden) > 0.999
    assert ssim(replay(demo, tmp_path, demo.target, f"--ignore-calls={fault.ignore}"), demo.golden) < 0.97


@pytest.mark.slow
@pytest.mark.usefixtures("x_display")
@pytest.mark.parametrize("demo", [calls.CUBE, calls.BLOOM, calls.MISSING_TOWER], ids=lambda demo: demo.name)
@pytest.mark.parametrize("offset", [-1, 1])
def test_a_neighbouring_frame_looks_clearly_different(demo, offset, tmp_path):
    assert ssim(replay(demo, tmp_path, demo.swaps[calls.TARGET_SWAP + offset]), demo.golden) < 0.85


@pytest.mark.slow
@pytest.mark.gfxreconstruct
def test_recording_again_gives_the_same_corpus(tmp_path):
    again = tmp_path / "recorded again"
    subprocess.run([CHECKOUT / "examples/record", again], check=True)

    assert (again / "config/cases.csv").read_text() == (CHECKOUT / "config/cases.csv").read_text()
    for demo in DEMOS:
        fresh = replace(demo, path=again / demo.path.relative_to(CHECKOUT))
        assert functions(fresh.unpack(again)) == functions(demo.unpack(tmp_path))
        assert ssim(again / demo.golden.relative_to(CHECKOUT), demo.golden) > 0.999
