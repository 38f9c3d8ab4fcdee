import json
import shutil
from pathlib import Path

import pytest
import yaml

from swapshot.cli.import_ import import_
from swapshot.cli.init import init
from swapshot.corpus.load import load_corpus
from swapshot.editing.config_edit import with_backends
from swapshot.editing.importing import read_foreign
from swapshot.plan.lock import workspace_lock
from swapshot.records import layout
from swapshot.records.errors import UsageError
from swapshot.records.specs import Region
from tests.support.files import users_files
from tests.support.server import pointer_to

SAMPLES = Path(__file__).parents[1] / "samples"
SUM = "cc158b259cc03f16ae9ee002f406f04d"
CASE = {"name": "one", "trace_archive": "one.tgz", "golden": "one.png", "target_call": 1}


@pytest.fixture
def imported(in_tmp, capsys):
    """Import a sample or a text, and give the cases by pair and what was printed."""

    def run(name, text=None, files=None, mirror=""):
        Path(name).write_text((SAMPLES / name).read_text() if text is None else text)
        import_(in_tmp / name, files, mirror)
        return {
            (entry.case.name, entry.backend): entry.case for entry in load_corpus().entries
        }, capsys.readouterr().out

    return run


def test_mobilegl_into_an_empty_folder(imported):
    cases, output = imported("trace_cases.json")
    backends = load_corpus().settings.backends
    for name in ("DirectGLES", "DirectVulkan"):
        assert (backends[name].replayer, backends[name].devices) == ("mobilegl", ("any",))
    assert len(cases) == 11
    assert {(case.metric, case.tile_threshold) for case in cases.values()} == {("ssim_global", 0)}

    menu, atlas = cases["menu", "DirectGLES"], cases["map", "DirectVulkan"]
    assert (menu.trace, menu.trace_file, menu.target_call) == ("fixtures/menu.tgz", "trace.trace", 318)
    assert menu.golden == ("fixtures/menu.0000000318.png", "fixtures/menu-mali.png")
    assert (menu.width, menu.height, menu.threshold, menu.timeout, menu.crop) == (854, 480, 0.99, 900, None)
    assert menu.tags == ("verify", "split", "android_smoke")
    assert (atlas.trace_file, atlas.width, atlas.timeout, atlas.tags) == ("map.trace", 640, 1800, ())
    assert (atlas.crop, atlas.options) == (Region(0, 158, 0, 10), {"coherent_as_flush": "true"})
    assert "# Derived from an older map" in Path("config/cases.csv").read_text()

    gles, vulkan = cases["water", "DirectGLES"], cases["water", "DirectVulkan"]
    assert (gles.golden, gles.threshold) == (("fixtures/water.png", "fixtures/water-angle.png"), 0.99)
    assert (vulkan.golden, vulkan.threshold) == (("fixtures/water-vulkan.png",), 0.995)
    assert gles.options == {"avoid_angle_llvmpipe_explicit_lod_bias": "true"}
    assert cases["huge", "DirectGLES"].expect == "skip"
    assert cases["demo-iris-iterationrp-in-world", "DirectVulkan"].options == {"itrp_fix": "true"}
    assert ("demo-iris-iterationrp-in-world", "DirectGLES") not in cases
    assert "Left out: the options that MobileGL gives demo-iris-bliss-in-world" in output
    assert "13 of 13 files must still be put in fixtures/" in output


def test_an_override_of_the_threshold_alone_keeps_both_goldens(imported):
    case = CASE | {"alternate_golden": "two.png", "backend_overrides": {"DirectGLES": {"ssim_threshold": 0}}}
    cases, _ = imported("m.json", json.dumps({"cases": [case]}), files=Path("here"))
    assert [(case.golden, case.threshold) for case in cases.values()] == [
        (("here/one.png", "here/two.png"), 0),
        (("here/one.png", "here/two.png"), 0.99),
    ]


def test_unknown_keys_and_lfs_pointers_are_reported(imported):
    Path("fixtures").mkdir()
    Path("fixtures/one.tgz").write_text("version https://git-lfs.github.com/spec/v1\n")
    Path("fixtures/one.png").write_text("there")
    _, output = imported(
        "m.json", json.dumps({"cases": [CASE | {"splitt": True}], "lanes": 2, "android_smoke": ["One"]})
    )
    assert "Left out: 'One' of `android_smoke`" in output
    assert "Left out: the unknown key 'splitt', in one" in output
    assert "Left out: the unknown key 'lanes', in the top level" in output
    assert "1 of 2 files must still be put in fixtures/: fixtures/one.tgz" in output


def test_traces_yml(table, imported):
    cases, output = imported("traces.yml")
    assert {pair: (case.checksum, case.expect, case.tags) for pair, case in cases.items()} == {
        ("demos/cube", "gl-soft"): ("00112233445566778899001122334455", "pass", ()),
        ("demos/cube", "gl-zink"): ("00112233445566778899001122334455", "pass", ()),
        ("demos/cube", "gl-other"): ("", "skip", ("fail", "flakes")),
        ("demos/bloom", "gl-soft"): (SUM, "pass", ("broken",)),
        ("demos/bloom", "gl-zink"): ("", "pass", ()),
    }
    assert cases["demos/cube", "gl-other"].reason == "Labelled fail. The floor is missing, now and then."
    assert cases["demos/cube", "gl-soft"].trace == "https://traces.example/db/demos/cube.trace"
    for words in ("cannot replay: demos/tower.trace-dxgi", "will download 2 files", "`env`", "is not a list"):
        assert words in output


def test_traces_that_are_here_are_not_downloaded(table, imported):
    Path("traces-db/demos").mkdir(parents=True)
    Path("traces-db/demos/cube.trace").touch()
    cases, _ = imported("traces.yml")
    assert cases["demos/cube", "gl-soft"].trace == "traces-db/demos/cube.trace"
    assert read_foreign(Path("traces.yml"), Path("db")).cases[1].cells["gl-soft"]["trace"] == "db/demos/bloom.trace"
    cases, _ = imported("local.yml", "traces-db: {download-url: 'file:///my%20db/'}\ntraces: {x.trace: {a: {}}}")
    assert cases["x", "a"].trace == "/my db/x.trace"


def test_a_device_gets_a_backend_for_each_replayer(in_tmp):
    Path("traces.yml").write_text("traces: {a.trace: {gpu: {}}, a.gfxr: {gpu: {}}, a.rdc: {gpu: {}}}")
    foreign = read_foreign(Path("traces.yml"), None)
    assert [(case.name, name, foreign.backends[name]["replayer"]) for case in foreign.cases for name in case.cells] == [
        ("a", "gpu", "apitrace"),
        ("a.gfxr", "gpu-gfxreconstruct", "gfxreconstruct"),
        ("a.rdc", "gpu-renderdoc", "renderdoc"),
    ]


def test_mesas_toml(table, imported):
    cases, output = imported("traces.toml")
    assert {pair: (case.trace, case.checksum) for pair, case in cases.items()} == {
        ("demos/cube", "gl-soft"): ("https://traces.example/db/demos/cube.trace", ""),
        ("demos/cube", "gl-zink"): ("https://traces.example/db/demos/cube.trace", ""),
        ("demos/bloom", "gl-soft"): ("https://traces.example/db/demos/bloom.trace", ""),
    }
    for words in ("Left out: the checksums, because", "names: demos/tower-d3d11.trace", "does not know: speed\n"):
        assert words in output


def test_a_mirror_stands_in_for_lfs(table, imported):
    Path("fixtures").mkdir()
    for name in ("one.tgz", "one.png"):
        Path("fixtures", name).write_text(pointer_to(name.encode()))
    _, output = imported("m.json", manifest({}), mirror="http://127.0.0.1:1/files")
    assert output.endswith("will download 2 files.\n")
    assert load_corpus().settings.mirror == "http://127.0.0.1:1/files"
    for mirror, message in (("http://127.0.0.1:2/", "already has another"), ("files", "--mirror: is not a URL")):
        with pytest.raises(UsageError, match=message):
            imported("m.json", manifest({}), mirror=mirror)


def test_the_old_form_of_traces_yml(table, imported):
    text = f"traces:\n- path: x/y.trace\n  expectations:\n  - {{device: a, checksum: {SUM.upper()}}}\n- path: z.trace\n"
    cases, output = imported("old.yml", text)
    assert {pair: case.checksum for pair, case in cases.items()} == {("x/y", "a"): SUM}
    assert "z.trace, which lists no device" in output


def test_no_row_and_no_backend_is_overwritten(table, imported):
    layout.CONFIG.write_text(config := "backends:\n  DirectGLES: {replayer: mobilegl, devices: [mine]}  # ours\n")
    table.write_text("name,trace,backends\nmenu,mine.trace,DirectGLES\nloose,loose.trace\n")
    cases, output = imported("trace_cases.json")
    assert layout.CONFIG.read_text().startswith(config)
    assert (cases["menu", "DirectGLES"].trace, cases["menu", "DirectVulkan"].trace) == (
        "mine.trace",
        "fixtures/menu.tgz",
    )
    assert "already has them: menu on DirectGLES" in output
    assert "now also run on the new ones: loose" in output

    before = users_files()
    assert "Added no case" in imported("trace_cases.json")[1]
    assert users_files() == before


def test_defaults_that_change_the_imported_cases_are_pointed_out(table, imported):
    layout.CONFIG.write_text("defaults: {ignore: 8x8+0+0, threshold: 0.5}\n")
    cases, output = imported("trace_cases.json")
    assert "inherit ignore from" in output
    assert cases["menu", "DirectGLES"].threshold == 0.99


def manifest(*cases):
    return json.dumps({"cases": [CASE | case for case in cases]})


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "has neither"),
        ('{"cases": [\n{,]}', "list:2: not JSON"),
        ('{"cases": {}}', "Expected `array`"),
        (manifest(), "lists no case"),
        (manifest({}, {}), r"case 2 \(one\): an earlier case"),
        (manifest({"golden": None}), "missing required field `golden`"),
        (manifest({"golden": "a|b.png"}), "golden"),
        (manifest({"ssim_threshold": 99}), "list: one: threshold"),
        (manifest({"crop_x": -1}), "crop_x"),
        (manifest({"name": "#one"}), "would not be read back"),
        (manifest({"ci_backends": ["Direct3D"]}), "Direct3D"),
        (manifest({"backend_overrides": {"DirectGLES": {"width": 1}}}), "unknown field `width`"),
        (manifest({"backend_overrides": {"DirectGLES": {"alternate_golden": "x.png"}}}), "Add its `golden`"),
        (
            manifest({"ci_backends": ["DirectVulkan"], "backend_overrides": {"DirectGLES": {}}}),
            "`ci_backends` does not",
        ),
        ("traces:\n  a.trace:\n    gl: 12\n", "list:3: traces.a.trace.gl"),
        ("traces:\n  a.trace:\n    g|l: {}\n", "needs a name"),
        ("traces:\n  a.vktrace: {gl: {}}\n", "Left out: files whose type is none of .trace, .gfxr, .rdc: a.vktrace"),
        ("traces-db: {download-url: 'http://me:x@127.0.0.1/'}\ntraces: {a.trace: {gl: {}}}", "cannot hold a user"),
        ("[[traces]]\npath = \n", "list: not Mesa's TOML .* line 2"),
        ("[[traces]]\npath = 1\n", r"traces\[0\].path"),
        ("[[traces]]\npath = 'a.trace'\n" * 2, "a.trace is listed twice"),
        ("traces:\n- path: a.trace\n  expectations: [{device: d}, {device: d, checksum: x}]", "two expectations"),
    ],
)
def test_a_bad_file_changes_nothing(table, text, message):
    Path("list").write_text(text)
    before = users_files()
    with pytest.raises(UsageError, match=message):
        import_(Path("list"))
    assert users_files() == before


def test_it_is_refused_during_a_run(table):
    shutil.copy(SAMPLES / "traces.yml", ".")
    with workspace_lock(), pytest.raises(UsageError, match="Another run"):
        import_(Path("traces.yml"))


NEW = {"on": {"replayer": "mobilegl"}, "a: b": {"devices": "any"}}


@pytest.mark.parametrize(
    "text",
    [
        "",
        "# only a comment",
        "cases: x.csv\n",
        "backends:\n# later\ncases: x.csv\n",
        "backends: {}  # none\n",
        "backends: {one: {env: {A: é}}}\nreference: one",
        "backends: {\n  one: {},\n}\n",
        "backends:\r\n    one:\r\n        args:\r\n        - x  # why\r\n\r\n# The rest\r\nreference: one\r\n",
        "---\nbackends:\n  one: &one\n    renderer: |\n      x\n  two: *one\n...\n",
        "backends:\n  one: {}",
    ],
)
def test_backends_are_added_to_any_layout_of_the_configuration(text):
    edited = with_backends(text, NEW)
    before = yaml.safe_load(text) or {}
    assert yaml.safe_load(edited) == before | {"backends": (before.get("backends") or {}) | NEW}
    rest = iter(edited)
    assert all(character in rest for character in text)  # nothing was removed or moved
    assert "\r" not in text or edited.count("\n") == edited.count("\r\n")


@pytest.mark.parametrize(("name", "tolerance"), [("trace_cases.json", "ssim-only"), ("traces.yml", "normal")])
def test_imported_rows_do_not_inherit_the_strict_default(imported, name, tolerance):
    init(Path())
    assert load_corpus().settings.defaults.tolerance == "strict"
    cases, _ = imported(name)
    assert {case.criteria.tolerance for case in cases.values()} == {tolerance}
