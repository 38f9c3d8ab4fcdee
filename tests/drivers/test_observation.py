"""What real replays are seen to draw with. Wrappers stand for replayers that choose a driver in a way of their own."""

import json
import os
import shutil
import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest
from msgspec.structs import replace

from swapshot.drivers.files import DriverFiles
from swapshot.drivers.observation import observing
from swapshot.host import compiler
from swapshot.host.user_cache import cache_root
from swapshot.records.errors import StepError
from swapshot.records.hashes import FileHashes
from swapshot.replayers import policy
from tests.support import this_mesa
from tests.support.demo import CUBE
from tests.support.replays import LLVMPIPE, ZINK, request_for, same_pixels, script
from tests.support.shading_layer import RIGHT, WRONG, build_layer, build_shade

pytestmark = pytest.mark.usefixtures("x_display")

KEEPING = replace(LLVMPIPE, homes="homes/build")
LAYERED = replace(KEEPING, env=LLVMPIPE.env | {"LD_PRELOAD": "build/liblayer.so"})
REPLAY = 'exec eglretrace "$@"'


@pytest.fixture(autouse=True)
def home(in_tmp, tmp_path_factory, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(cache_root()))
    monkeypatch.setenv("HOME", str(home := tmp_path_factory.mktemp("home")))
    return home


def replay(backend=KEEPING, wrapper="", **changes):
    if wrapper:
        backend = replace(backend, program=script("wrapper", f"#!/bin/sh\n{wrapper}\n"))
    shutil.rmtree("pair", ignore_errors=True)
    return policy.run(request_for(CUBE.path, backend, call=CUBE.target, **changes))


def failure_of(*arguments, **changes):
    with pytest.raises(StepError) as error:
        replay(*arguments, **changes)
    return error.value.failure


def is_right(attempt):
    return same_pixels(attempt.output.pictures[CUBE.target], this_mesa.cube_picture())


def change_since(attempt, backend=KEEPING):
    return DriverFiles(os.environ | backend.env, FileHashes()).changed(attempt.builds)


def test_the_driver_is_the_one_that_the_replayer_chose():
    attempt = replay(KEEPING, f"GALLIUM_DRIVER=softpipe {REPLAY}")
    assert attempt.renderer == "softpipe"
    assert attempt.driver.version.startswith("OpenGL ES 3.1 Mesa ")
    assert Path(attempt.driver.library).name == this_mesa.driver()[0].name
    failure = failure_of(replace(KEEPING, renderer="llvmpipe"), f"GALLIUM_DRIVER=softpipe {REPLAY}")
    assert (failure.finding.kind, failure.renderer) == ("wrong-renderer", "softpipe")


def test_what_the_probe_saw_does_not_count():
    """As when the probe obeys WAFFLE_PLATFORM and reaches a GPU, and the replayer goes through Xvfb."""
    on_a_gpu = replace(KEEPING, renderers=dict.fromkeys(KEEPING.renderers, "AMD Radeon Graphics"))
    assert failure_of(replace(on_a_gpu, renderer="AMD")).finding.kind == "wrong-renderer"
    assert is_right(replay(replace(on_a_gpu, renderer="llvmpipe")))


def test_a_driver_that_cannot_be_seen_is_not_vouched_for():
    hiding = 'exec env -i DISPLAY=$DISPLAY /usr/bin/eglretrace "$@"'
    attempt = replay(KEEPING, hiding)
    assert (attempt.renderer, attempt.output.warnings[0][:24]) == ("", "The driver was not seen ")
    assert "must pass its environment on" in failure_of(replace(KEEPING, renderer="llvmpipe"), hiding).cause


def test_without_a_compiler_the_probe_speaks_and_the_row_says_so(in_tmp, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(in_tmp / "cache"))
    monkeypatch.setattr(compiler, "_COMPILERS", ())
    attempt = replay(replace(KEEPING, renderer="llvmpipe"))
    assert attempt.renderer == "llvmpipe by glx-gl"  # Debian's eglretrace takes GLES through GLX
    assert "install gcc" in attempt.output.warnings[0]
    assert replay(replace(KEEPING, probed_on="elsewhere")).renderer.startswith("llvmpipe (LLVM")


def test_the_vulkan_driver_is_the_one_that_made_a_device():
    with observing(ZINK) as seen:
        env = os.environ | seen.env | ZINK.env | seen.witness
        subprocess.run(["eglretrace", "--headless", CUBE.path], env=env, check=True, capture_output=True)
    (device,) = set(seen.sightings[0].vulkan)
    assert (device.name[:8], device.version[:9], Path(device.library).name) == (
        "llvmpipe",
        "Vulkan 1.",
        "libvulkan_lvp.so",
    )


@pytest.mark.parametrize(
    ("changes", "warned"),
    [
        ({}, True),
        ({"renderer": "llvmpipe"}, False),
        ({"name": "mesa-llvmpipe"}, False),
        ({"env": {"LIBGL_ALWAYS_SOFTWARE": "1"}}, False),
    ],
)
def test_a_software_renderer_that_nobody_asked_for(changes, warned):
    warnings = replay(replace(replace(KEEPING, name="gpu", env={}), **changes)).output.warnings
    assert ["The software renderer llvmpipe drew this" in warning for warning in warnings] == [True] * warned


def test_a_rebuild_does_not_draw_from_the_cache_of_the_build_before(in_tmp, home):
    (home / ".shading-layer").write_text(str(WRONG))  # from a replay by hand
    build_layer(in_tmp / "build")
    first = replay(LAYERED)
    assert is_right(first)
    assert (first.gl_errors, change_since(first, LAYERED)) == ((), "")

    build_shade(in_tmp / "build", WRONG)
    assert change_since(first, LAYERED) == "build/libshade.so"
    wrong = replay(LAYERED)
    assert not is_right(wrong)
    assert wrong.gl_errors == ("shading layer: fragment shader compile failed: 0:90(1): error: too dark",)

    build_shade(in_tmp / "build", RIGHT)
    assert is_right(replay(LAYERED))
    assert "read its cache" in Path("pair/replay.log").read_text()
    assert not is_right(replay(replace(LAYERED, env=LAYERED.env | {"HOME": str(home)})))


def test_a_killed_replays_cache_is_known_to_be_its_builds(in_tmp, monkeypatch):
    build_layer(in_tmp / "build")
    with monkeypatch.context() as killed:
        killed.setattr("swapshot.drivers.observation.Observation.end", lambda *_: None)
        replay(LAYERED)
    build_shade(in_tmp / "build", WRONG)
    assert not is_right(replay(LAYERED))


@pytest.mark.parametrize("swap", ["cp other/libshade.so build/new; mv build/new build/libshade.so", "rm -r build"])
def test_a_build_that_changes_under_a_replay_gives_no_result(in_tmp, swap):
    build_layer(in_tmp / "build")
    build_shade(in_tmp / "other", WRONG)
    failure = failure_of(LAYERED, f'eglretrace "$@"; {swap}')
    assert (failure.finding.kind, failure.cause[-24:]) == ("interrupted", " changed during the run.")


@pytest.mark.parametrize("by_wrapper", [False, True])
def test_a_library_that_is_built_into_the_search_path_later_is_a_change(in_tmp, by_wrapper):
    (in_tmp / "lib").mkdir()
    backend = KEEPING if by_wrapper else replace(KEEPING, env=KEEPING.env | {"LD_LIBRARY_PATH": "lib"})
    attempt = replay(backend, f"LD_LIBRARY_PATH=$PWD/lib {REPLAY}" if by_wrapper else "")
    (in_tmp / "lib/notes.txt").touch()
    assert change_since(attempt, backend) == ""
    (in_tmp / "lib/libGLX_mesa.so.0").touch()
    assert change_since(attempt, backend) == "lib/libGLX_mesa.so.0"


def test_a_build_is_known_by_its_content_wherever_it_is(tmp_path_factory):
    first, second = (tmp_path_factory.mktemp("build") for _ in range(2))
    build_layer(first)
    build_layer(second)
    here, there = (replace(KEEPING, env={"LD_PRELOAD": f"{folder}/liblayer.so"}) for folder in (first, second))
    attempt = replay(here)
    assert change_since(attempt, there) == ""
    build_shade(second, WRONG)
    assert change_since(attempt, there) == f"{second}/libshade.so"


def test_drirc_files_are_read_and_count(in_tmp, home):
    before = replay()
    option = '<option name="force_gl_renderer" value="Mine"/>'
    (home / ".drirc").write_text(f'<driconf><device><application name="all">{option}</application></device></driconf>')
    assert change_since(before) == f"{home}/.drirc"
    assert replay().renderer == "Mine"
    assert "file:/usr/share/drirc.d" in before.builds

    (in_tmp / "drirc.d").mkdir()
    attempt = replay(KEEPING, f"DRIRC_CONFIGDIR=drirc.d {REPLAY}")
    (in_tmp / "drirc.d/new.conf").write_text("<driconf/>")
    assert change_since(attempt) == "drirc.d"


def test_the_users_display_and_vulkan_files_stay_visible_and_no_cache_does(home, monkeypatch):
    monkeypatch.delenv("XAUTHORITY", raising=False)
    monkeypatch.setenv("MESA_SHADER_CACHE_DIR", str(home / "shared"))
    for folder in (".local/share/vulkan/icd.d", ".config/vulkan/implicit_layer.d"):
        (home / folder).mkdir(parents=True)
    seen = "echo $XAUTHORITY $(ls $XDG_DATA_HOME/vulkan) $(ls $HOME/.config/vulkan) >seen"
    replay(KEEPING, f"{seen}; {REPLAY}")
    assert Path("seen").read_text().split() == [f"{home}/.Xauthority", "icd.d", "implicit_layer.d"]
    assert not (home / "shared").exists()
    assert list(Path("homes").glob("*/home/.cache/mesa_shader_cache*"))


@pytest.mark.parametrize(
    ("setting", "cause"),
    [
        ("LD_LIBRARY_PATH=/no/such/mesa", "nothing is at '/no/such/mesa'"),
        ("LD_LIBRARY_PATH=$HOME/mesa:/usr/lib", "puts ~/mesa into LD_LIBRARY_PATH"),
        ("LD_LIBRARY_PATH=~/mesa:$(dirname $(cc -print-file-name=libz.so.1))", "puts ~/mesa into LD_LIBRARY_PATH"),
        ("LD_LIBRARY_PATH=./biuld", "biuld'"),
        ("VK_ADD_DRIVER_FILES=/no/icd.json", "nothing is at '/no/icd.json'"),
        ('[ -f ~/mesa.sh ] && . "$HOME/mesa.sh";', "reads ~/mesa.sh"),
        ("LD_PRELOAD=libabsent.so", "'libabsent.so' cannot be loaded"),
    ],
)
def test_a_wrapper_that_misses_its_driver_does_not_pass_on_the_systems(home, setting, cause):
    (home / "mesa.sh").touch()
    failure = failure_of(KEEPING, f"{setting} {REPLAY}")
    assert failure.finding.kind == "driver-not-found"
    assert cause in failure.cause


def test_a_wrapper_may_unpack_its_driver_for_one_replay(in_tmp):
    build_layer(in_tmp / "build")
    unpack = 'T=$(mktemp -d); cp build/* $T; LD_PRELOAD=$T/liblayer.so eglretrace "$@"; rm -r $T'
    assert is_right(replay(KEEPING, unpack))


def test_only_the_latest_builds_keep_their_homes():
    for build in range(10):
        with observing(replace(KEEPING, homes=f"homes/{build}")):
            pass
    assert len(list(Path("homes").iterdir())) == 8
    assert Path("homes/9-0").exists()


def test_shader_errors_come_before_the_gl_errors_that_they_cause():
    errors = replay(options={"ignore-calls": "19"}).gl_errors  # a glCompileShader
    assert "warning: link failed" in " ".join(errors[:3])
    assert any("glGetError(glUseProgram) = GL_INVALID_OPERATION" in error for error in errors[1:])
    assert replay(ZINK).gl_errors == ()


@pytest.mark.parametrize("sanitizer", ["libasan.so", "libtsan.so"])
def test_a_sanitizer_may_be_preloaded(sanitizer):
    library = subprocess.run(["cc", f"-print-file-name={sanitizer}"], capture_output=True, text=True).stdout.strip()
    options = {"ASAN_OPTIONS": "detect_leaks=0", "TSAN_OPTIONS": "report_bugs=0"}
    attempt = replay(replace(KEEPING, env=KEEPING.env | options | {"LD_PRELOAD": library}))
    assert (is_right(attempt), attempt.renderer[:8]) == (True, "llvmpipe")


def test_on_a_node_only_the_files_that_the_scheduler_sees_too_are_recorded(in_tmp):
    build_layer(in_tmp / "build")
    with TemporaryDirectory(dir="/dev/shm") as own_disk:
        shutil.copy("build/libshade.so", f"{own_disk}/libnode.so")
        env = {"LD_PRELOAD": f"build/liblayer.so {own_disk}/libnode.so"}
        here, on_a_node = replay(replace(KEEPING, env=env)), replay(replace(KEEPING, env=env, probed_on="elsewhere"))
    assert here.builds.keys() - on_a_node.builds.keys() >= {"LD_PRELOAD:libnode.so"}
    assert "LD_PRELOAD:libshade.so" in on_a_node.builds


def test_a_wrapper_that_turns_to_another_build_does_not_keep_the_home(in_tmp, monkeypatch):
    for name, shade in (("right", RIGHT), ("wrong", WRONG)):
        build_layer(in_tmp / name, shade)
    for name in ("right", "wrong", "right"):
        monkeypatch.setenv("BUILD", name)
        attempt = replay(KEEPING, f"LD_PRELOAD=$BUILD/liblayer.so {REPLAY}")
        assert is_right(attempt) == (name == "right")
        assert attempt.driver.library.startswith(f"{name}/liblayer.so over /")


def test_a_copied_workspace_may_still_load_from_the_original(in_tmp, tmp_path_factory, monkeypatch):
    build_layer(in_tmp / "build")
    attempt = replay(LAYERED)
    monkeypatch.chdir(shutil.copytree(in_tmp, tmp_path_factory.mktemp("copy"), dirs_exist_ok=True))
    assert change_since(attempt, LAYERED) == ""
    build_shade(in_tmp / "build", WRONG)
    assert change_since(attempt, LAYERED) == f"{in_tmp}/build/libshade.so"
    shutil.rmtree(in_tmp / "build")
    assert change_since(attempt, LAYERED) == ""


@pytest.mark.parametrize(("name", "file"), [("LD_LIBRARY_PATH", "libshade.so"), ("DRIRC_CONFIGDIR", "own.conf")])
def test_a_variable_that_is_set_later_is_a_change(in_tmp, monkeypatch, name, file):
    build_layer(in_tmp / "build")
    attempt = replay(LAYERED)
    (in_tmp / "other").mkdir()
    (in_tmp / "other" / file).write_text("another")
    monkeypatch.setenv(name, "other")
    assert change_since(attempt, LAYERED).startswith("other")


def test_a_users_own_vulkan_driver_draws_and_counts(home):
    folder = home / ".local/share/vulkan/icd.d"
    folder.mkdir(parents=True)
    shutil.copy(next(Path("/usr/lib").glob("*/libvulkan_lvp.so")), folder / "mine.so")
    manifest = {"file_format_version": "1.0.0", "ICD": {"library_path": "./mine.so", "api_version": "1.3.0"}}
    (folder / "mine.json").write_text(json.dumps(manifest))
    backend = replace(ZINK, env=ZINK.env | {"XDG_DATA_DIRS": "/nowhere"})
    attempt = replay(backend)
    assert attempt.driver.library.endswith("/mine.so")
    assert change_since(attempt, backend) == ""
    (folder / "mine.so").write_text("rebuilt")
    assert change_since(attempt, backend).startswith(str(folder))


def test_a_search_path_that_gave_nothing_is_remarked_on(in_tmp):
    (warning,) = replay(replace(KEEPING, env=KEEPING.env | {"LD_LIBRARY_PATH": "."})).output.warnings
    assert warning.startswith("The replay loaded nothing from LD_LIBRARY_PATH")
