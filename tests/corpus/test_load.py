import csv
import io
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from swapshot.corpus.load import load_corpus
from swapshot.records.errors import UsageError
from swapshot.records.specs import Region

CONFIG = "backends:\n  a:\n  b:\n"
CLEAN = "name,trace,target_call,threshold,golden\n007,t/x.trace,8203,0.95,g/1.png|g/2.png\nNA,t/y.trace,,,\n"


def load(table, config=CONFIG):
    Path("config").mkdir(exist_ok=True)
    Path("config/config.yaml").write_bytes(config.encode())
    Path("config/cases.csv").write_bytes(table.encode() if isinstance(table, str) else table)
    return load_corpus()


def pairs(corpus):
    return {(entry.case.name, entry.backend): entry.case for entry in corpus.entries}


def mistakes(table, config=CONFIG):
    with pytest.raises(UsageError) as caught:
        load(table, config)
    return str(caught.value)


pytestmark = pytest.mark.usefixtures("in_tmp")


def test_a_clean_table():
    found = pairs(load(CLEAN))
    assert list(found) == [("007", "a"), ("007", "b"), ("NA", "a"), ("NA", "b")]
    case = found["007", "a"]
    assert (case.target_call, case.threshold, case.golden) == (8203, 0.95, ("g/1.png", "g/2.png"))
    assert (found["NA", "a"].target_call, found["NA", "a"].threshold) == (None, 0.99)


@pytest.mark.parametrize(
    "saved",
    [
        CLEAN.replace(",", ";").replace("0.95", "0,95"),
        CLEAN.replace(",", "\t"),
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace("name,trace,target_call", " Name , TRACE,Target Call"),
        "Nightly corpus,,,,\n\n" + CLEAN + ",,,,\n\n",
        "sep=,\n" + CLEAN,
        '# name,trace and an "open quote\n' + CLEAN.replace("\nNA", '\n# 5" screen,"\nNA'),
        CLEAN.replace("8203", "8203.0").replace("0.95", "95%"),
        CLEAN.replace("0.95", "9.5E-01"),
        "# old,t/z.trace\nSaved as,corpus.csv\n" + CLEAN,
        CLEAN.replace("/", "\\"),
        CLEAN.replace(",", ", ").replace("|", " | "),
        CLEAN.replace("\n", ",,\n"),
        CLEAN.replace(",,,\n", ""),
        CLEAN.replace("\nNA", "\nname,trace,target_call,threshold,golden\nNA"),
    ],
)
def test_a_table_as_people_save_it_reads_like_the_clean_one(saved):
    assert pairs(load(saved)) == pairs(load(CLEAN))


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ("name,trace,target_call\nx,t,8.203\n", "csv:2: target_call: '8.203' may have a thousands separator"),
        ("name;trace;timeout\nx;t;1,800\n", "csv:2: timeout: '1,800' may have a thousands separator"),
        ("name,trace,target_call\nx,t,5.43183E+06\n", "is not a whole number"),
        ("name,trace,threshold\nx,t,nan\n", "'nan' is not a number"),
        ("name,trace,threshold\nx,t,99\n", "less than or equal to 1"),
        ("name,trace,threshold\nx,t,0,95\n", "csv:2: '95' is under no column"),
        ("name,trace,crop\nx,t,10x10\n", "write WxH+X+Y"),
        ("name,trace,expect\nx,t,fial\n", "did you mean 'fail'?"),
        ("name,trace,options\nx,t,snapshot=5\n", "use the column target_call"),
        ("name,trace,trace\nx,t,u\n", "stands twice"),
        ("name,trace\n,t\n", "csv:2: has no name"),
        ("name,file\nx,t\n", "the column 'trace' is missing"),
        ('name,trace\n"x,t\ny,u\n', "csv:2: unexpected end of data"),
        ("x,t\n", "no header row"),
        ("cube,c.tgz\nname,trace\nsky,s.trace\n", "csv:1: a case stands above the header: move line 2"),
        ("cube,c.gfxr\nname,trace\nsky,s.trace\n", "a case stands above the header"),
        ("cube,c.RDC\nname,trace\nsky,s.trace\n", "a case stands above the header"),
        ("cube,https://example.org/c.trace?v=2\nname,trace\nsky,s.trace\n", "a case stands above the header"),
        ("name,trace\n#REF!,\n", "csv:2: has no trace"),
        ("name,trace,golden\nx,t,./results/pairs/x/a/actual.png\n", "is overwritten by each replay"),
        ("name,trace,backends\nx,t,a\nx,u,a|b\n", "csv:3: 'x' on a is already on line 2"),
        (CLEAN.encode("utf-16"), "Save it as UTF-8"),
    ],
)
def test_a_mistake_is_named_with_its_line(table, message):
    assert message in mistakes(table)


@pytest.mark.parametrize(
    ("config", "message"),
    [
        (CONFIG + "    wach: [x]\n", "yaml:4: backends.b.wach: unknown key 'wach': did you mean 'watch'?"),
        (CONFIG + "defaults: {treshold: 1}\n", "yaml:4: defaults.treshold: unknown key"),
        (CONFIG + "  a:\n", "yaml:4: 'a' stands twice"),
        (CONFIG + "    renderer: zink (\n", "not a regular expression"),
        (CONFIG + "    args: --one\n", "needs a list"),
        (CONFIG + "    replayer: mobilegl\n", "unknown MobileGL backend 'b'"),
        (CONFIG + "    devices: any\n", "apitrace does not run on phones"),
        (CONFIG + "reference: c\n", "reference: unknown backend 'c'"),
        ("backends:\n\ta:\n", "yaml:2:"),
        ("- a\n", "needs `key: value` lines"),
        ("", "needs at least one backend"),
    ],
)
def test_a_mistake_in_the_configuration_is_named_with_its_key(config, message):
    assert message in mistakes(CLEAN, config)


def test_the_configuration_keeps_what_was_written():
    config = "\ufeffDefaults:\r\n  threshold: 0,9\r\n"
    config += "backends:\r\n  007: &one\r\n    env: {V: 3.10, on: true}\r\n  no: {<<: *one}"
    settings = load(CLEAN, config).settings
    assert {name: backend.env for name, backend in settings.backends.items()} == {
        name: {"V": "3.10", "on": "true"} for name in ("007", "no")
    }
    assert settings.defaults.threshold == 0.9


def test_a_row_without_backends_takes_the_rest_and_defaults_fill_empty_cells():
    config = CONFIG + "defaults: {crop: 8x9+1+2, tags: [x, y], threshold: 0.00001, timeout: 1.125}\n"
    assert "thousands" in mistakes(CLEAN, config)
    found = pairs(load("name,trace,backends,threshold\nx,t,,\nx,t,b,0.5\n", config.replace("1.125", "1.5")))
    assert [found["x", backend].threshold for backend in "ab"] == [0.00001, 0.5]
    assert (found["x", "b"].crop, found["x", "b"].tags, found["x", "b"].timeout) == (
        Region(8, 9, 1, 2),
        ("x", "y"),
        1.5,
    )


names = st.text(st.characters(codec="utf-8", exclude_characters="\0"), min_size=1).filter(
    lambda name: name == name.strip() and not name.lstrip(' "').startswith("#")
)


@given(st.lists(names, unique=True, max_size=5), st.sampled_from(",;\t"), st.sampled_from([0, 1]))
def test_any_names_come_back(cases, separator, quoting):
    text = io.StringIO()
    csv.writer(text, delimiter=separator, quoting=quoting).writerows([("name", "trace"), *((c, "t") for c in cases)])
    assert {name for name, _ in pairs(load(text.getvalue()))} == set(cases)


@given(st.text(',;"\n\r#|=+x019.- \0:{}[]&*!', max_size=30), st.integers(0, 99), st.booleans())
def test_damaged_text_is_read_or_refused_with_its_file(noise, at, in_table):
    config = CONFIG + "    env: {A: b}\ndefaults: {options: k=v, ignore: [1x1+0+0]}\n"
    table, config = (
        (CLEAN[:at] + noise + CLEAN[at:], config) if in_table else (CLEAN, config[:at] + noise + config[at:])
    )
    try:
        lines = [entry.listing.place for entry in load(table, config).entries]
    except UsageError as error:
        lines = error.args
    assert all(line.startswith("config/") for line in lines)


def test_a_golden_that_is_a_link_to_a_result_is_refused():
    Path("golden.png").symlink_to("results/pairs/x/a/actual.png")
    assert "is overwritten by each replay" in mistakes("name,trace,golden\nx,t,golden.png\n")


@pytest.mark.parametrize(
    ("config", "message"),
    [
        (CONFIG + "Backends:\n  c:\n", "yaml:4: 'Backends' is the same key as 'backends' on line 1"),
        (CONFIG + "defaults:\n  tile-threshold: 1\n  tile_threshold: 0\n", "yaml:6: 'tile_threshold' is the same"),
        (CONFIG + "    env: {A: b}\n    ENV: {C: d}\n", "yaml:5: 'ENV' is the same key as 'env' on line 4"),
        (CONFIG + "    Renderdoc: {vulkan icd: x, vulkan_icd: y}\n", "yaml:4: 'vulkan_icd' is the same"),
        (CONFIG + "custom: {base: &base {timeout: 1, Timeout: 2}}\ndefaults: {<<: *base}", "'Timeout' is the same"),
    ],
)
def test_a_key_in_two_spellings_is_refused(config, message):
    assert message in mistakes(CLEAN, config)


def test_names_may_differ_in_case_and_a_merged_key_may_be_overridden_in_another_spelling():
    config = "backends:\n  gl: &gl {env: {a: 1, A: 2}, frame-offset: 1}\n  GL: {<<: *gl, frame_offset: 2}\n"
    backends = load(CLEAN, config + "custom: {a-b: 1, a_b: 2}\n").settings.backends
    assert [(one.env, one.frame_offset) for one in backends.values()] == [({"a": "1", "A": "2"}, n) for n in (1, 2)]


def test_a_mistake_is_placed_in_its_own_backend_of_two_that_differ_in_case():
    found = mistakes("name,trace,backends\nx,t,GL\n", "backends:\n  gl: text\n  GL: {}\n")
    assert found == "config/config.yaml:2: backends.gl: needs `key: value` lines below it."


@pytest.mark.parametrize(
    ("column", "cell", "tolerance"),
    [
        ("threshold", "", "normal"),
        ("threshold", "0.99", "normal"),
        ("threshold", "0.989", "ssim-only"),
        ("tile_threshold", "0.4", "normal"),
        ("tile_threshold", "0.39", "ssim-only"),
        ("metric", "ssim_global", "ssim-only"),
        ("tolerance", "SSIM only", "ssim-only"),
        ("tolerance", "Exact", "exact"),
    ],
)
def test_the_tolerance_in_force(column, cell, tolerance):
    table = f"name,trace,{column}\nx,x.trace,{cell}\n"
    assert pairs(load(table))["x", "a"].criteria.tolerance == tolerance
    inherited = pairs(load(table, CONFIG + "defaults: {tolerance: strict}"))["x", "a"].criteria.tolerance
    assert inherited == (tolerance if column == "tolerance" else "strict")


def test_fuzz_and_max_pixels_reach_the_criteria_or_are_refused():
    criteria = pairs(load("name,trace,fuzz,max_pixels\nx,x.trace,0,12\n"))["x", "a"].criteria
    assert (criteria.fuzz, criteria.max_pixels) == (0, 12)
    said = mistakes("name,trace,fuzz,max_pixels,tolerance\nx,x.trace,256,-1,strikt\ny,y.trace,5%\n")
    assert "2: fuzz: " in said
    assert "2: max_pixels: " in said
    assert "did you mean 'strict'?" in said
    assert "3: fuzz: '5%' is not a whole number" in said
