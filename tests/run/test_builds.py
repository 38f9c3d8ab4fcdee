"""A result belongs to the build that drew it."""

import os
import shutil

import pytest

from tests.support import this_mesa
from tests.support.demo import CUBE
from tests.support.replays import same_pixels
from tests.support.shading_layer import RIGHT, WRONG, build_layer, build_shade, preloading
from tests.support.waiting import wait_until
from tests.support.workspace import LLVMPIPE, row

pytestmark = pytest.mark.slow


@pytest.fixture
def layered(workspace):
    build_layer(workspace / "build")
    workspace.configure({"layer": preloading()})
    workspace.table(row(CUBE))
    return workspace


def cube(workspace):
    return workspace.summary()["cube", "layer"]


def test_a_rebuilt_library_of_a_layer_is_replayed_and_its_errors_are_told(layered, tmp_path):
    layered.env["HOME"] = str(tmp_path)
    build = (layered / "build").rename(tmp_path / "build")
    layered.configure({"layer": preloading("~/build/liblayer.so")})
    layered.swapshot("run")
    assert "Mesa" in cube(layered)["driver"]
    build_shade(build, WRONG)
    assert "libshade.so changed" in layered.swapshot("status", code=1)
    assert "shader compile failed" in layered.swapshot("run", code=1)
    assert cube(layered)["status"] == "fail"
    assert not (tmp_path / ".shading-layer").exists()
    layered.clean()
    assert not list(layered.root.rglob(".shading-layer"))


@pytest.mark.parametrize(
    "env", [{"LD_PRELOAD": "$HOME/no/liblayer.so"}, {"LD_PRELOAD": "libabsent.so"}, {"LD_LIBRARY_PATH": "biuld"}]
)
def test_a_path_that_leads_nowhere_stops_the_run(layered, env):
    layered.configure({"layer": {"env": env}})
    for command, code in (("run", 2), ("doctor", 1)):
        assert f"backends.layer.env.{next(iter(env))}" in layered.swapshot(command, code=code)
    assert layered.replays() == []


@pytest.mark.parametrize("killed", [False, True])
def test_a_right_build_that_was_there_for_a_moment_leaves_no_pass(layered, killed):
    build_shade(layered / "right", RIGHT)
    build_shade(layered / "build", WRONG)
    layered.table(row(CUBE), row(CUBE, name="later"))
    swap_in = "cp {}/libshade.so build/new; mv build/new build/libshade.so".format
    then = "touch waiting; sleep 60" if killed else swap_in("wrong")
    layered.write("sabotage", f"if mkdir wrong; then cp build/libshade.so wrong; {swap_in('right')}; else {then}; fi")
    with layered.start("run", "-j1") as run:
        if killed:
            wait_until((layered / "waiting").exists)
            run.kill()
        run.communicate()
    pictures = (layered / "results/pairs").glob("*/*/actual.png")
    assert any(same_pixels(picture, this_mesa.cube_picture()) for picture in pictures)
    (layered / "sabotage").unlink()
    build_shade(layered / "build", WRONG)
    layered.swapshot("run", code=1)
    assert set(layered.statuses().values()) == {"fail"}


@pytest.mark.parametrize("file", ["watched", "examples/goldens/cube.png", "examples/traces/cube.trace"])
def test_no_step_works_with_a_file_that_is_not_the_planned_one(layered, file):
    layered.write("watched", "planned")
    layered.configure({"layer": preloading(watch=["watched"])})
    layered.table(row(CUBE), row(CUBE, name="later"))
    swap = f"if [ -f kept ]; then mv kept {file}; else cp {file} kept; echo >> {file}; fi"
    # The scheduler's last look finds all as it was. A golden is put back only after the run.
    layered.write("sabotage", swap if "golden" not in file else f"echo >> {file}; kill -9 $(cat .swapshot/lock-holder)")
    layered.swapshot("run", "-j1", code=-9 if "golden" in file else 1)
    assert not list((layered / "results").rglob("score.json"))


def test_watch_follows_links_and_takes_any_name_but_not_what_runs_write(layered, tmp_path):
    (tmp_path / "shaders").mkdir()
    shader = tmp_path / "shaders" / os.fsdecode(b"caf\xe9.glsl")
    shader.write_text("one")
    (layered / "build/linked").symlink_to(shader.parent)
    (shader.parent / "loop").symlink_to(layered / "build")
    (layered / "replays.txt").symlink_to("/dev/null")
    layered.configure({"layer": preloading(watch=["."])})
    layered.env["XDG_CACHE_HOME"] = str(layered / ".cache")
    layered.write("sabotage", "echo replaying >> ci.log")
    layered.swapshot("run")
    assert "Everything is up to date" in layered.swapshot("run")
    shader.write_text("two")
    layered.swapshot("status", code=1)
    layered.swapshot("run")


def test_shards_are_merged_where_the_build_is_not_but_only_if_they_had_the_same(layered, tmp_path):
    layered.table(row(CUBE), row(CUBE, name="second"))
    for shard, shade, name in ((1, RIGHT, "first"), (2, RIGHT, "second"), (2, 1, "other")):
        build_shade(layered / "build", shade)
        with layered.start("run", "--shard", f"{shard}/2") as run:
            run.communicate()
        (layered / "results").rename(tmp_path / name)
    shutil.rmtree(layered / "build")
    assert "on another driver" in layered.swapshot("merge", tmp_path / "first", tmp_path / "other", code=2)
    layered.swapshot("merge", tmp_path / "first", tmp_path / "second")


def test_log_rules_fail_a_right_picture_and_need_no_replay(workspace):
    workspace.table(row(CUBE))
    workspace.write("sabotage", "echo 'transport: pipe'; echo 'Fatal{ lost }'")
    workspace.swapshot("run")
    workspace.replays()
    for keys, kind in (
        ({"forbid_log": ["harmless", "Fatal{"]}, "log-forbidden"),
        ({"require_log": "transport: (shm|tcp)"}, "log-required"),
        ({"require_log": ["GALLIUM_DRIVER"]}, "log-required"),  # only our own command line has it
        ({"forbid_log": "GALLIUM_DRIVER", "require_log": "^transport: (shm|pipe)$"}, ""),
    ):
        workspace.configure({"llvmpipe": LLVMPIPE | keys})
        workspace.swapshot("run", code=int(bool(kind)))
        cells = workspace.summary()["cube", "llvmpipe"]
        assert (cells["status"], cells["kind"], cells["image"]) == ("error" if kind else "pass", kind, "match")
    assert workspace.replays() == []
    (workspace / cells["log"]).unlink()
    workspace.swapshot("run")
    assert workspace.replays() == ["cube/llvmpipe"]


@pytest.mark.renderdoc
@pytest.mark.parametrize("home", ["/proc/nowhere", "/dev/null"])
def test_a_home_that_cannot_be_written(workspace, home):
    workspace.env = {name: value for name, value in workspace.env.items() if not name.startswith("XDG_")}
    workspace.env |= {"HOME": home, "TMPDIR": str(workspace.root.parent)}
    workspace.configure(capture="always")
    workspace.table(row(CUBE))
    workspace.swapshot("run")
    assert workspace.summary()["cube", "llvmpipe"]["driver"]
