"""add, accept and import through the real command line, with real replays."""

import gzip
import re
import shutil
import tarfile
from pathlib import Path

import pytest
import typer

from swapshot.cli import add as command
from swapshot.cli.init import init
from swapshot.corpus.load import load_corpus
from swapshot.images.files import checksum
from swapshot.records import layout
from swapshot.records.errors import UsageError
from swapshot.traces.index import calls
from tests.support import this_mesa
from tests.support.demo import ARCHIVE, BLOOM, CUBE, FRACTAL, MISSING_TOWER
from tests.support.files import users_files
from tests.support.trace_writer import TraceWriter
from tests.support.workspace import LLVMPIPE, row

pytestmark = pytest.mark.usefixtures("x_display")

TOWERS_DRAW = 1767
GLXGEARS = "cc158b259cc03f16ae9ee002f406f04d"  # as piglit computes it


def add(trace, target_call=None, target_swap=None, **options):
    calls, swaps = ([] if target is None else [target] for target in (target_call, target_swap))
    command.add([trace], calls=calls, swaps=swaps, **options)


def refusal(capsys, trace, **options):
    """What an `add` that fails says."""
    with pytest.raises((UsageError, typer.Exit)) as raised:
        add(trace, **options)
    return str(raised.value) + capsys.readouterr().err


def cases():
    return {entry.case.name: entry.case for entry in load_corpus().entries}


@pytest.mark.slow
def test_the_daily_loop(workspace, tmp_path):
    workspace.configure({"good": LLVMPIPE, "next": LLVMPIPE}, reference="good")
    workspace.write("config/cases.csv", "name;trace\n# Ours.\n")
    workspace.swapshot("add", MISSING_TOWER.unpack(tmp_path), "--name", "city", "--target-call", MISSING_TOWER.target)
    golden = (workspace / "goldens/city.png").read_bytes()
    workspace.swapshot("run")
    shutil.copy(workspace / "results/summary.csv", workspace / "old.csv")

    broken = LLVMPIPE | {"args": [f"--ignore-calls={TOWERS_DRAW}"]}
    workspace.configure({"good": LLVMPIPE, "next": broken}, reference="good")
    workspace.swapshot("run", code=1)
    assert "next" in workspace.swapshot("compare", "old.csv", "results/summary.csv", code=1)
    failing, before = workspace.summary(), users_files(workspace.root)
    workspace.replays()

    assert "add goldens/city.next.png" in workspace.swapshot("accept", "-n")
    assert users_files(workspace.root) == before
    workspace.swapshot("accept")
    assert workspace.statuses() == {"city/good": "pass", "city/next": "pass"}
    workspace.swapshot("run")
    assert workspace.replays() == []
    assert workspace.summary()["city", "good"] == failing["city", "good"]
    assert (workspace / "goldens/city.png").read_bytes() == golden
    assert (workspace / "config/cases.csv").read_text().splitlines() == [
        "name;trace;target_call;golden;backends",
        "# Ours.",
        "city;traces/missing-tower.trace.gz;1776;goldens/city.png",
        "city;traces/missing-tower.trace.gz;1776;goldens/city.next.png;next",
    ]


@pytest.mark.slow
def test_only_current_pictures_of_failing_and_new_pairs_are_accepted(workspace):
    wrong = "examples/goldens/bloom.png"
    rows = [
        row(CUBE, name="near", golden=wrong, threshold=0, tile_threshold=0),
        row(CUBE, name="new", golden=""),
        row(CUBE, name="known", golden=wrong, expect="fail", reason="A bug."),
        row(CUBE, name="error", golden="absent.png"),
        row(CUBE, name="[sum]", golden="", checksum="0" * 32),
    ]
    workspace.table(*rows, row(CUBE, name="stale", golden=wrong))
    workspace.swapshot("run", code=1)
    workspace.table(*rows, row(CUBE, name="stale", golden=wrong, target_call=CUBE.swaps[0]))
    before = users_files(workspace.root)
    workspace.replays()

    assert "did you mean 'known'" in workspace.swapshot("accept", "--pair", "know*", "llvmpipe", code=2)
    assert "takes both names" in workspace.swapshot("accept", "--pair", "known", code=2)
    assert "no alternate" in workspace.swapshot("accept", "--alternate", "--pair", "[sum]", "llvmpipe", code=1)
    assert users_files(workspace.root) == before

    output = workspace.swapshot("accept", code=1)
    for words in (
        "Left alone: known on",
        "Not accepted: error on",
        "Not accepted: stale on",
        "empty its `golden` cell",
    ):
        assert words in output
    expected = {"near": "pass", "new": "pass", "known": "xfail", "error": "error", "[sum]": "pass", "stale": "pending"}
    assert {case: cells["status"] for (case, _), cells in workspace.summary().items()} == expected

    workspace.swapshot("accept", "--pair", "known", "llvmpipe", "--pair", "near", "llvmpipe")
    assert workspace.statuses()["known/llvmpipe"] == "pass"
    assert workspace.summary()["near", "llvmpipe"]["golden"] == wrong
    assert (workspace / wrong).read_bytes() == before[wrong]
    assert not (workspace / "absent.png").exists()
    assert workspace.replays() == []


@pytest.mark.slow
def test_an_imported_traces_yml_passes_on_glxgears(workspace, corpora):
    with tarfile.open(corpora / "gl4es/glxgears.tgz") as archive:
        workspace.write("traces-db/gl4es/glxgears.trace", "").write_bytes(archive.extractfile("glxgears.trace").read())
    workspace.write("config/cases.csv", "name,trace\n")
    devices = f"    llvmpipe: {{checksum: {GLXGEARS}}}\n    other: {{checksum: {GLXGEARS[::-1]}}}\n"
    workspace.write("traces.yml", f"traces:\n  gl4es/glxgears.trace:\n{devices}")
    assert "must still be put" not in workspace.swapshot("import", "traces.yml")
    workspace.configure({"llvmpipe": LLVMPIPE, "other": LLVMPIPE})
    workspace.swapshot("run", code=1)
    assert workspace.statuses() == {"gl4es/glxgears/llvmpipe": "pass", "gl4es/glxgears/other": "fail"}


@pytest.fixture
def fresh(in_tmp):
    init(Path())


@pytest.mark.usefixtures("fresh")
def test_add_packs_a_trace_once_and_writes_out_the_last_swap():
    add(CUBE.path)
    add(CUBE.path, name="earlier", target_swap=8, backend="llvmpipe")
    last, earlier = cases()["cube"], cases()["earlier"]
    assert (last.target_swap, last.golden) == (len(CUBE.swaps) - 1, ("goldens/cube.png",))
    assert last.trace == earlier.trace == "traces/cube.trace.gz"
    assert gzip.decompress(Path(last.trace).read_bytes()) == CUBE.path.read_bytes()
    assert checksum(Path(earlier.golden[0])) == checksum(this_mesa.cube_picture()) != checksum(Path(last.golden[0]))


@pytest.mark.usefixtures("fresh")
def test_add_copies_what_is_packed_unless_it_is_in_the_workspace():
    layout.CONFIG.write_text("backends: {only: {}}\n")
    add(ARCHIVE, trace_file=BLOOM.member)
    add(Path(shutil.copy(FRACTAL.path, ".")).absolute())
    assert {name: (case.trace, case.trace_file) for name, case in cases().items()} == {
        "bloom": ("traces/scenes.tar.gz", "bloom.trace"),
        "fractal": ("fractal.trace.gz", ""),
    }


@pytest.mark.parametrize(
    ("trace", "options", "message"),
    [
        ("absent.trace", {}, "no such file"),
        (CUBE.path, {"name": "taken"}, "already a case 'taken'"),
        (CUBE.path, {"name": "#1"}, "cannot name a case"),
        (CUBE.path, {"backend": ""}, "Which backend"),
        (CUBE.path, {"backend": "gd"}, "did you mean 'good'"),
        (CUBE.path, {"target_swap": 99}, "past the end"),
        (CUBE.path, {"backend": "broken"}, r"cube was not added; see .*replay\.log"),
        (ARCHIVE, {}, "several traces"),
        ("cut.trace", {}, "cut"),
        ("some.pat", {}, "a trace of patrace"),
    ],
)
def test_an_add_that_fails_leaves_nothing(table, capsys, trace, options, message):
    layout.CONFIG.write_text("backends: {good: {}, broken: {program: 'false'}}\n")
    table.write_text("name,trace\ntaken,taken.trace\n")
    Path("cut.trace").write_bytes(CUBE.path.read_bytes()[:1000])
    Path("some.pat").write_text("x")
    before = users_files()
    assert re.search(message, refusal(capsys, Path(trace), **{"backend": "good", **options}))
    assert users_files() == before


@pytest.mark.usefixtures("fresh")
def test_a_remedy_names_the_option_of_add(capsys):
    assert "--trace-file" in refusal(capsys, ARCHIVE)


@pytest.mark.usefixtures("fresh")
def test_git_ignores_the_replaced_goldens():
    assert "/replaced-goldens/" in Path(".gitignore").read_text().splitlines()


@pytest.mark.usefixtures("fresh")
def test_a_trace_with_no_swap_is_added_without_a_golden():
    writer = TraceWriter()
    writer.call("glXWaitX")
    writer.write(Path("compute.trace"))
    add(Path("compute.trace"))
    assert (cases()["compute"].golden, cases()["compute"].target_swap) == ((), None)


@pytest.mark.usefixtures("fresh")
def test_add_looks_past_what_else_lies_in_traces():
    Path("traces").mkdir()
    leftover = Path(shutil.copy(FRACTAL.path, "traces/.4321.partial.fractal.trace.gz"))
    Path("traces/dangling.trace").symlink_to("nowhere")
    Path("traces/circle.trace").symlink_to("circle.trace")
    add(FRACTAL.path, target_call=FRACTAL.target)
    assert (cases()["fractal"].trace, leftover.exists()) == ("traces/fractal.trace.gz", False)


@pytest.mark.usefixtures("fresh")
def test_a_trace_may_be_named_like_an_option():
    add(Path(shutil.copy(CUBE.path, "-x.trace")), target_call=CUBE.target)
    assert checksum(Path(cases()["-x"].golden[0])) == checksum(this_mesa.cube_picture())


@pytest.mark.usefixtures("fresh")
def test_add_takes_a_picture_of_one_colour_only_if_forced(capsys):
    clear = next(call.number for call in calls(CUBE.path, CUBE.swaps[0]) if call.name == "glClear")
    before = users_files()
    assert re.search("has only the colour #.*--target-swap", refusal(capsys, CUBE.path, target_call=clear))
    assert users_files() == before
    add(CUBE.path, target_call=clear, force=True)
    assert list(cases()) == ["cube"]


@pytest.mark.usefixtures("fresh")
def test_add_warns_of_a_picture_from_the_first_frame(capsys):
    add(CUBE.path, target_swap=0, force=True)
    assert "32x32" in capsys.readouterr().out


@pytest.mark.slow
def test_accept_takes_a_picture_of_one_colour_only_if_forced(workspace):
    clear = next(call.number for call in calls(CUBE.path, CUBE.swaps[0]) if call.name == "glClear")
    workspace.table(
        row(CUBE, name="wrong", target_call=clear),
        row(CUBE, name="sum", target_call=clear, golden="", checksum="0" * 32),
        row(CUBE, name="fine", golden=""),
    )
    workspace.swapshot("run", code=1)
    for options in (["-n"], ["--alternate", "--case", "wrong"], []):
        assert "If one colour is right, give --force." in workspace.swapshot("accept", *options, code=1)
    assert list(workspace.statuses().values()) == ["pass", "fail", "fail"]
    workspace.swapshot("accept", "--force")
    assert set(workspace.statuses().values()) == {"pass"}
