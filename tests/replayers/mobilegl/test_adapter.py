"""MobileGL's options, and its desktop replayer through a stand-in that runs the real eglretrace."""

import json

import pytest
from msgspec.structs import replace
from pydantic import ValidationError

from swapshot.corpus.phone_settings import PhoneSettings
from swapshot.records.errors import StepError
from swapshot.records.phones import Phones
from swapshot.replayers import policy
from swapshot.replayers.app import Places
from swapshot.replayers.mobilegl import adapter as mobilegl
from swapshot.replayers.protocol import Shot
from tests.support.demo import CUBE
from tests.support.phone_jobs import CALL, backend, desktop, request, shows_the_cube
from tests.support.replays import request_for
from tests.support.workspace import row

PLACES = Places(trace="/t", inputs="/i", output="/o")


@pytest.mark.parametrize(
    ("options", "mistake"),
    [
        ({"coherent_as_flsh": "true"}, "did you mean 'coherent_as_flush'?"),
        ({"zzz": ""}, "use one of use_pbuffer"),
        ({"use_angle": "maybe"}, "true or false, not 'maybe'"),
        ({"mobilegl_exec_path": "/x"}, "starts a program"),
        ({"benchmark": "true"}, "takes no picture"),
        ({"target_call": "5"}, "use the column"),
    ],
)
def test_a_wrong_option_is_refused_before_and_at_the_launch(tmp_path, options, mistake):
    (found,) = mobilegl.check_options({"itrp_fix": "TRUE", "use_pbuffer": "", **options})
    assert mistake in found
    with pytest.raises(StepError):
        mobilegl.launch(request(tmp_path, options=options), PLACES)


def test_what_the_app_would_ignore_is_refused(tmp_path):
    with pytest.raises(StepError, match="takes no `args`"):
        mobilegl.launch(request(tmp_path, replace(backend(), args=("--hold-ms", "5"))), PLACES)
    with pytest.raises(StepError, match="needs a target"):
        mobilegl.launch(replace(request(tmp_path), shots=()), PLACES)


@pytest.mark.parametrize(
    ("mode", "angle", "sent"), [("DirectGLES", "1", True), ("DirectGLES", "0", False), ("DirectVulkan", "1", False)]
)
def test_the_lod_workaround_is_only_for_gles_on_angle(tmp_path, mode, angle, sent):
    key = "avoid_angle_llvmpipe_explicit_lod_bias"
    launch = mobilegl.launch(request(tmp_path, backend(mode), options={key: "true", "use_angle": angle}), PLACES)
    assert (key in launch.extras) == sent


@pytest.mark.parametrize(
    ("result", "exit_code", "problem"),
    [
        ({"statusCode": 0}, 0, ""),
        ({"statusCode": 6, "later": "key"}, 6, ""),
        ({"statusCode": 0}, 1, "exited with code 1 after"),
        ({"statusCode": 3, "message": "dlopen"}, 3, "could not load libMobileGL.so (status 3): dlopen"),
        ({"passed": True}, 0, "status None"),
        ({"statusCode": [0]}, 0, "failed to replay"),
        ({"statusCode": 0, "backend": "DirectVulkan"}, 0, "of another replay"),
        ([], 0, "half-written"),
    ],
)
def test_only_a_whole_result_of_this_replay_counts(tmp_path, result, exit_code, problem):
    asked = request(tmp_path, desktop(tmp_path))
    asked.folder.mkdir()
    (asked.folder / "result.json").write_text(json.dumps(result))
    (asked.folder / "actual.png").touch()
    found = mobilegl.read(asked, exit_code).problem
    assert problem in found
    assert bool(found) == bool(problem)


@pytest.mark.parametrize(("status", "kind"), [(1, "bad-argument"), (3, "library-missing"), (5, None), (6, None)])
def test_a_status_that_names_a_cause_is_the_finding(tmp_path, status, kind):
    asked = request(tmp_path, desktop(tmp_path))
    asked.folder.mkdir()
    (asked.folder / "result.json").write_text(json.dumps({"statusCode": status, "message": "why"}))
    finding = mobilegl.read(asked, status).finding
    assert (finding and finding.kind) == kind


def test_the_desktop_replayer_is_driven_by_the_same_options(tmp_path, x_display):
    options = {"coherent_as_flush": "true", "use_pbuffer": "false", "mobilegl_env": "A=b=c", "angle_variant": "x"}
    outcome = policy.run(request(tmp_path, desktop(tmp_path), options=options, width=320, height=240))
    assert shows_the_cube(outcome)
    assert (outcome.renderer, outcome.output.result["compared"]) == ("Stand-in MobileGL (llvmpipe)", False)
    assert {"A=b=c", "--coherent-as-flush", "--window-surface", "--width", str(CALL)} <= set(outcome.commands[0])
    assert outcome.output.warnings == ("The option angle_variant has no effect on the desktop replayer.",)

    with pytest.raises(StepError, match="expected snapshot"):
        policy.run(replace(request(tmp_path / "late", desktop(tmp_path)), shots=(Shot(10**6),)))


def test_the_desktop_replayer_is_told_how_to_find_its_library(tmp_path, x_display):
    on = desktop(tmp_path)
    assert mobilegl.TRAITS.lacks(on) is None
    (tmp_path / "mine").mkdir()
    (tmp_path / "mine/libMobileGL.so").touch()
    chosen = replace(on, env={"LD_LIBRARY_PATH": str(tmp_path / "mine")})
    assert mobilegl.command(request(tmp_path, chosen)).env == {}

    (tmp_path / "build/libMobileGL.so").unlink()
    assert "--mobilegl-library" in mobilegl.TRAITS.lacks(on).remedy
    with pytest.raises(StepError, match=r"status 3.*LD_LIBRARY_PATH"):
        policy.run(request(tmp_path, on))


def test_the_desktop_replayer_gets_the_traces_size_unless_the_user_gives_one(tmp_path):
    def size_in(**fields):
        argv = mobilegl.command(request_for(CUBE.path, desktop(tmp_path), **fields)).argv
        return [argv[argv.index(flag) + 1] for flag in ("--width", "--height")]

    assert size_in() == ["320", "240"]
    assert size_in(height=100) == ["320", "100"]


def test_further_pictures_are_dump_points_after_the_users_own(tmp_path):
    asked = request(tmp_path, options={"texture_2d_dumps": "5,2,0,/sdcard/mine;"})
    assert mobilegl.launch(asked, PLACES).extras["texture_2d_dumps"] == "5,2,0,/sdcard/mine;"
    running_on = replace(asked, shots=(Shot(CALL), Shot(CALL + 1)))
    assert mobilegl.launch(running_on, PLACES).extras["texture_2d_dumps"] == f"5,2,0,/sdcard/mine;{CALL + 1},1,0,/i"


@pytest.mark.slow
def test_angle_needs_its_variant_only_for_gles_on_a_phone(workspace):
    def dry_run(name, keys, options, code):
        workspace.configure({name: {"replayer": "mobilegl", **keys}})
        workspace.table(row(CUBE, options=options))
        return workspace.swapshot("run", "-n", code=code)

    assert "cases.csv:2: options: use_angle needs" in dry_run("DirectGLES", {"devices": "any"}, "use_angle=true", 2)
    dry_run("DirectGLES", {"devices": "any"}, "use_angle=true|angle_variant=ec889e6ea831", 0)
    dry_run("DirectVulkan", {"devices": "any"}, "use_angle=true", 0)
    dry_run("DirectGLES", {}, "use_angle=true", 0)


def test_phone_settings_reach_the_spec():
    assert PhoneSettings().phones() is None
    assert PhoneSettings(devices="Any").phones() == Phones()
    keys = {"adb_server": "lab:5037", "cache_gb": 0.5, "copy_trace": True, "min_battery": 0}
    assert PhoneSettings(devices="a|b:1", **keys).phones("f00") == Phones(
        serials=("a", "b:1"), apk_sha256="f00", **keys
    )


@pytest.mark.parametrize(
    "keys",
    [{"devices": []}, {"devices": "any|x"}, {"adb_server": "lab"}, {"adb_server": "lab:99999"}, {"package": "a b"}],
)
def test_wrong_phone_settings_are_refused(keys):
    with pytest.raises(ValidationError):
        PhoneSettings(**keys)
