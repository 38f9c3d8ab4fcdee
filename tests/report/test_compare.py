from dataclasses import replace

import pytest
from typer.testing import CliRunner

from swapshot.cli.main import build_app
from swapshot.records.errors import UsageError
from swapshot.records.layout import SUMMARY
from swapshot.report.csv_files import write_csv_files
from swapshot.verdicts.changes import changes_between
from swapshot.verdicts.row import Row

STEADY = Row("steady", "gl", "pass", image="match")
PASS = Row("a", "vk", "pass", image="match", metric="ssim", ssim=0.999, worst_tile=0.9, replay_seconds=4, tags="x|y")
FAIL = replace(PASS, status="fail", image="mismatch")
XFAIL = replace(FAIL, status="xfail")
WRONG_SUM = Row("a", "vk", "fail", image="mismatch", cause="It has the checksum 1.")
NEW = Row("a", "vk", "new")
PENDING = Row("a", "vk", "pending")
SKIPPED = Row("a", "vk", "skipped")
CRASH = Row("a", "vk", "error", "replay", kind="driver-crash", blame="driver", evidence="/a/x.so: glClear+0x11")
OFFLINE = Row("a", "vk", "error", "replay", kind="device-lost", blame="device")
BAD_CAPTURE = Row("a", "vk", "error", "validate_capture", kind="capture-invalid", blame="replayer", image="match")


@pytest.fixture
def compare(in_tmp):
    def run(old, new, *options):
        for name, rows in (("old.csv", old), ("new.csv", new)):
            write_csv_files(list(filter(None, rows)))
            SUMMARY.replace(name)
        result = CliRunner().invoke(build_app(), ["compare", "old.csv", "new.csv", *options], catch_exceptions=False)
        return result.exit_code, result.output

    return run


TIMED_OUT = "eglretrace timed out after 900 s."
KILLED = "eglretrace was killed by SIGSEGV."


def error(kind, blame, evidence, cause=KILLED):
    return Row("a", "vk", "error", "replay", cause, blame, kind, evidence=evidence)


@pytest.mark.parametrize(
    ("old", "new", "is_excused"),
    [
        (error("crash-without-stack", "unknown", TIMED_OUT), error("replay-timeout", "unknown", TIMED_OUT), True),
        (error("crash-without-stack", "unknown", KILLED), error("replay-timeout", "unknown", TIMED_OUT), False),
        (error("crash-in-unknown-module", "unknown", "a.so+0x1"), error("layer-crash", "layer", "a.so+0x2"), True),
        (error("crash-without-stack", "unknown", KILLED), error("layer-crash", "layer", "a.so+0x2"), False),
        (
            error("unknown", "unknown", "Code 3.", "Code 3."),
            error("library-missing", "config", "dlopen", "Code 3."),
            True,
        ),
        (error("unknown", "unknown", "Code 3.", "Code 3."), error("library-missing", "config", "x", "Code 4."), False),
        (error("unknown", "unknown", "Code 3.", "Code 3."), error("layer-crash", "layer", "a.so+0x2"), False),
        (
            error("driver-crash", "driver", "a.so+0x1"),
            error("unrecorded-arrays", "trace", "Call 11", f"{KILLED} …"),
            True,
        ),
    ],
)
def test_only_a_baseline_of_the_first_release_excuses_a_failure_under_another_kind(compare, old, new, is_excused):
    assert compare([old], [new])[0] == int(not is_excused)
    assert compare([replace(old, tolerance="strict")], [new])[0] == 1


@pytest.mark.parametrize(
    ("old", "new", "kinds", "code", "strict_code"),
    [
        (PASS, PASS, [], 0, 0),
        (PASS, FAIL, ["new failure"], 1, 1),
        (PASS, CRASH, ["new failure"], 1, 1),
        (PASS, NEW, ["new failure"], 1, 1),
        (None, FAIL, ["new failure", "added"], 1, 1),
        (None, NEW, ["new failure", "added"], 1, 1),
        (PENDING, FAIL, ["new failure"], 1, 1),
        (SKIPPED, CRASH, ["new failure"], 1, 1),
        (XFAIL, FAIL, ["new failure"], 1, 1),
        (FAIL, CRASH, ["new failure"], 1, 1),
        (CRASH, FAIL, ["new failure"], 1, 1),
        (CRASH, replace(CRASH, kind="timeout"), ["new failure"], 1, 1),
        (CRASH, replace(CRASH, evidence="/a/x.so: glFlush+0x11"), ["new failure"], 1, 1),
        (BAD_CAPTURE, replace(BAD_CAPTURE, image="mismatch"), ["new failure"], 1, 1),
        (OFFLINE, replace(OFFLINE, image="mismatch"), ["new failure"], 1, 1),
        (PASS, PENDING, ["not judged"], 1, 1),
        (FAIL, PENDING, ["not judged"], 1, 1),
        (CRASH, OFFLINE, ["not judged"], 1, 1),
        (None, PENDING, ["not judged", "added"], 1, 1),
        (PENDING, PENDING, ["still not judged"], 0, 1),
        (OFFLINE, OFFLINE, ["still not judged"], 0, 1),
        (FAIL, FAIL, ["known failure"], 0, 0),
        (NEW, NEW, ["known failure"], 0, 0),
        (CRASH, replace(CRASH, evidence="/b/x.so: glClear+0x2f"), ["known failure"], 0, 0),
        (FAIL, replace(FAIL, ssim=0.5), ["new failure"], 1, 1),
        (FAIL, replace(FAIL, worst_tile=0.8), ["known failure", "score drift"], 0, 0),
        (WRONG_SUM, WRONG_SUM, ["known failure"], 0, 0),
        (WRONG_SUM, replace(WRONG_SUM, cause="It has the checksum 2."), ["known failure", "score drift"], 0, 0),
        (PASS, SKIPPED, ["no longer checked"], 0, 1),
        (PASS, XFAIL, ["no longer checked"], 0, 1),
        (PASS, replace(PASS, image=""), ["no longer checked"], 0, 1),
        (PASS, None, ["removed"], 0, 1),
        (None, PASS, ["added"], 0, 0),
        (FAIL, PASS, ["fixed"], 0, 0),
        (XFAIL, replace(PASS, status="xpass"), ["fixed"], 0, 0),
        (PASS, replace(PASS, ssim=0.998), ["score drift"], 0, 0),
        (PASS, replace(PASS, worst_tile=0.6), ["score drift"], 0, 0),
        (PASS, replace(PASS, ssim=0.9985, replay_seconds=5.5), [], 0, 0),
        (PASS, replace(PASS, replay_seconds=6), ["slower"], 0, 0),
        (replace(PASS, replay_seconds=0.2), replace(PASS, replay_seconds=0.9), [], 0, 0),
    ],
)
def test_each_change_and_its_exit_code(compare, old, new, kinds, code, strict_code):
    assert [change.kind for change in changes_between([old] if old else [], [new] if new else [])] == kinds
    found, output = compare([old, STEADY], [new, STEADY])
    assert found == code
    assert all(f"{kind.capitalize()} (1)\n  a on vk: " in output for kind in kinds)
    assert compare([old, STEADY], [new, STEADY], "--strict")[0] == strict_code


def test_a_summary_that_judges_nothing_never_passes(compare):
    assert compare([PENDING], [PENDING])[0] == 1
    with pytest.raises(UsageError, match="nothing to judge"):
        compare([PASS], [SKIPPED])
    with pytest.raises(UsageError, match=r"new\.csv: lists no pair"):
        compare([PASS], [])


def test_filters_choose_what_is_judged(compare):
    summaries = [PASS, STEADY], [FAIL, STEADY]
    assert compare(*summaries, "--backend", "gl")[0] == 0
    assert compare(*summaries, "--case", "st*")[0] == 0
    assert compare(*summaries, "--tag", "y")[0] == 1
    with pytest.raises(UsageError, match="--backend vulkan: fits no row"):
        compare(*summaries, "--backend", "gl", "--backend", "vulkan")


MEASURED = replace(FAIL, ssim=0.99, ssim_global=0.99, differing_pixels=500, wrong_pixels=100, mean_difference=0.5)
UNMEASURED = {"differing_pixels": None, "wrong_pixels": None, "mean_difference": None}  # as in release 0.1


@pytest.mark.parametrize("wrong", [{}, {"status": "xfail"}, {"status": "error", "kind": "capture-invalid"}], ids=str)
@pytest.mark.parametrize(
    ("before", "after", "told"),
    [
        ({}, {"wrong_pixels": 200}, "wrong pixels 100 -> 200"),
        ({}, {"mean_difference": 1.0}, "mean difference 0.5 -> 1"),
        ({"wrong_pixels": 0}, {}, "wrong pixels 0 -> 100"),
        (UNMEASURED, {"ssim": 0.98}, "1 - ssim 0.01 -> 0.02"),
        (UNMEASURED, {"metric": "ssim_global", "ssim_global": 0.9}, "1 - ssim_global 0.01 -> 0.1"),
        ({}, {"tolerance": "exact", "differing_pixels": 1000}, "differing pixels 500 -> 1000"),
        ({}, {"wrong_pixels": 199, "mean_difference": 0.99, "ssim": 0.981, "differing_pixels": 9000}, ""),
        ({"wrong_pixels": 1, "ssim": 0.99999}, {"wrong_pixels": 3, "ssim": 0.99997}, ""),
        ({"mean_difference": 0.001}, {"mean_difference": 0.003}, ""),
        (UNMEASURED, {}, ""),
    ],
)
def test_a_wrong_picture_that_gets_twice_as_wrong_is_a_new_failure(compare, wrong, before, after, told):
    code, output = compare([replace(MEASURED, **wrong, **before)], [replace(MEASURED, **wrong, **after)])
    assert code == bool(told)
    assert (f"at least twice as wrong ({told})" in output) == bool(told)


def test_another_renderer_is_told_once_for_each_backend_and_stops_nothing(compare):
    old = [replace(PASS, case=name, renderer="AMD") for name in "abc"] + [replace(STEADY, renderer="Mali")]
    new = [replace(row, renderer=row.renderer.replace("AMD", "llvmpipe"), driver="Mesa 26") for row in old]
    code, output = compare(old, new, "--strict")
    assert (code, output.count("->")) == (0, 1)
    assert "The renderer of vk differs from the baseline's: AMD -> llvmpipe." in output
    assert "Mesa 26 -> Mesa 22" in compare(new, [replace(row, driver="Mesa 22") for row in new])[1]
