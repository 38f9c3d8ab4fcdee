"""Traces are replayed in the window that they were recorded in, and what they lack is blamed on them."""

import json

import pytest
from PIL import Image

from tests.support.replays import same_pixels
from tests.support.windows import SAMPLES, record, sample
from tests.support.workspace import LLVMPIPE, ZINK

pytestmark = pytest.mark.slow

SINGLE = sample("single-flush", target_call=55)
FOUR, ONE_BUFFER = {"samples": "4"}, {"sb": "true"}


def chosen(workspace, case, backend="llvmpipe"):
    return json.loads((workspace / f"results/pairs/{case}/{backend}/replay.json").read_text())["chosen_options"]


@pytest.mark.multisampled
def test_the_samples_pass_with_no_options(workspace):
    workspace.table(sample("msaa"), SINGLE, sample("viewport-first"))
    workspace.swapshot("run")
    assert [cells["differing_pixels"] for cells in workspace.summary().values()] == ["0"] * 3
    assert [chosen(workspace, name) for name in ("msaa", "single-flush", "viewport-first")] == [FOUR, ONE_BUFFER, {}]


@pytest.mark.multisampled
def test_so_do_other_programs_of_those_kinds(workspace, tmp_path, x_display):
    expected = {
        "visual msaa": FOUR,
        "visual single offscreen": ONE_BUFFER,
        "enumerate": {},
        "enumerate msaa single": FOUR | ONE_BUFFER,
        "config single": ONE_BUFFER,
        "visual single swap": ONE_BUFFER,
        "splash": {},
        "splash enumerate msaa": FOUR,
        "offscreen": {},
        "egl msaa offscreen": FOUR,
        "egl single": ONE_BUFFER,
    }
    rows = [record(tmp_path, words) for words in expected]
    workspace.table(*rows)
    workspace.swapshot("run")
    assert {cells["differing_pixels"] for cells in workspace.summary().values()} == {"0"}
    assert [chosen(workspace, cells["name"]) for cells in rows] == list(expected.values())


@pytest.mark.renderdoc
def test_such_windows_can_be_captured(workspace, tmp_path, x_display):
    workspace.configure(capture="auto")
    workspace.table(sample("msaa"), record(tmp_path, "egl msaa"), record(tmp_path, "visual single swap"))
    workspace.swapshot("run")
    *multisampled, single = workspace.summary().values()
    assert single["capture"] == "valid"
    for cells in multisampled:
        assert (cells["capture"], "thumbnail is not" in cells["capture_note"]) == ("unverified", False)
        assert "RenderDoc may replay it with one sample" in cells["capture_note"]


def test_the_users_own_options_win(workspace):
    workspace.configure({"llvmpipe": LLVMPIPE, "args": LLVMPIPE | {"args": ["--samples", "1"]}})
    workspace.table(sample("msaa", backends="args"), SINGLE | {"options": "db", "backends": "llvmpipe"})
    workspace.swapshot("run", code=1)
    assert set(workspace.statuses().values()) == {"fail"}
    assert chosen(workspace, "msaa", "args") == chosen(workspace, "single-flush") == {}


@pytest.mark.multisampled
def test_the_row_says_why_a_window_cannot_be_had(workspace, tmp_path, x_display):
    workspace.configure({"softpipe": {"env": {"GALLIUM_DRIVER": "softpipe"}}, "zink": ZINK, "llvmpipe": LLVMPIPE})
    workspace.table(
        record(tmp_path, "visual msaa") | {"name": "msaa", "backends": "softpipe|zink", "golden": ""},
        SINGLE | {"backends": "llvmpipe", "golden": ""},
        sample("msaa", name="first", backends="llvmpipe", target_swap=0),
    )
    workspace.write("sabotage", 'case "$*" in *--sb*) echo "error: failed to create OpenGL visual"; exit 1;; esac')
    workspace.swapshot("run", code=1)
    rows = workspace.summary()
    assert "32x32" in rows.pop(("first", "llvmpipe"))["cause"]
    assert {cells["status"] for cells in rows.values()} == {"new"}
    assert "4 samples, but this driver offers no multisampled window" in rows["msaa", "softpipe"]["warnings"]
    assert "4 samples, which eglretrace cannot ask for" in rows["msaa", "zink"]["warnings"]
    assert "refused a window" in rows["single-flush", "llvmpipe"]["warnings"]


def test_a_grown_window_is_cut_only_to_its_recorded_size(workspace):
    workspace.table(sample("viewport-first", golden=""))
    workspace.swapshot("run", code=1)
    whole = Image.open(workspace / "results/pairs/viewport-first/llvmpipe/actual.png")
    whole.save(workspace / "whole.png")
    whole.crop((0, 312, 320, 512)).save(workspace / "smaller.png")
    Image.open(SAMPLES / "viewport-first.png").transpose(Image.Transpose.FLIP_TOP_BOTTOM).save(workspace / "flip.png")
    workspace.table(
        *(sample("viewport-first", name=name, golden=f"{name}.png") for name in ("whole", "smaller", "flip")),
        sample("viewport-first", name="cropped", crop="320x240+0+272"),
    )
    workspace.swapshot("run", "--diagnose", code=1)
    rows = {case: cells for (case, _), cells in workspace.summary().items()}
    statuses = {case: cells["status"] for case, cells in rows.items()}
    assert statuses == {"whole": "pass", "smaller": "error", "flip": "fail", "cropped": "pass"}
    assert "upside down" in rows["flip"]["diagnosis"]
    workspace.swapshot("accept", "--pair", "flip", "llvmpipe")
    assert same_pixels(workspace / "flip.png", SAMPLES / "viewport-first.png")


def test_where_the_size_is_open_the_remedy_works(workspace, tmp_path, x_display):
    resized = record(tmp_path, "resize offscreen")
    workspace.table(resized)
    workspace.swapshot("run", code=1)
    (cells,) = workspace.summary().values()
    assert cells["kind"] == "size-mismatch"
    workspace.table(resized | {"crop": cells["remedy"].split()[-1].removesuffix(".")})
    workspace.swapshot("run")


@pytest.mark.multisampled
def test_add_takes_the_true_picture_or_refuses(workspace):
    workspace.write("config/cases.csv", "name,trace,golden\n")
    for name in ("msaa", "viewport-first"):
        workspace.swapshot("add", SAMPLES / f"{name}.trace")
        (golden,) = workspace.root.glob(f"goldens/{name}.png")
        assert same_pixels(golden, SAMPLES / f"{name}.png")
    assert "persistent mapping" in workspace.swapshot("add", SAMPLES / "persistent.trace", code=1)
    assert "glMapBufferRange, makes a persistent" in workspace.swapshot("explain", SAMPLES / "persistent.trace")
    workspace.swapshot("add", SAMPLES / "persistent.trace", "--force")


@pytest.mark.parametrize(
    ("name", "kind"),
    [("array-element", "unrecorded-arrays"), ("no-context", "no-context"), ("persistent", "unrecorded-mapping")],
)
def test_explain_foresees_what_a_trace_lacks(workspace, name, kind):
    assert json.loads(workspace.swapshot("explain", "--json", SAMPLES / f"{name}.trace"))["kind"] == kind


def test_the_faults_of_a_trace_are_named(workspace):
    workspace.table(sample("array-element"), sample("no-context"), sample("late-extension"))
    workspace.swapshot("run", code=1)
    arrays, shader, context = (cells for _, cells in sorted(workspace.summary().items()))
    assert (arrays["kind"], arrays["blame"]) == ("unrecorded-arrays", "trace")
    assert (context["kind"], context["blame"]) == ("no-context", "trace")
    assert "link at call 18 failed" in shader["warnings"]
    assert "#extension directive is not allowed" in shader["warnings"]
