"""`add` with several traces and targets."""

import gzip
import os
import shutil
import signal
from pathlib import Path

import pytest
import typer

from swapshot.cli.add import add
from swapshot.corpus.load import load_corpus
from swapshot.editing.new_cases import asked_rows, take_in
from swapshot.images.files import checksum
from swapshot.records import layout
from swapshot.records.errors import UsageError
from tests.support import this_mesa
from tests.support.demo import CUBE, FRACTAL
from tests.support.files import users_files
from tests.support.waiting import wait_until

pytestmark = pytest.mark.usefixtures("x_display")


def rows(*traces, name=None, member=None, calls=(), swaps=()):
    return asked_rows([Path(trace) for trace in traces], name, member, calls, swaps)


def cases():
    return {entry.case.name: entry.case for entry in load_corpus().entries}


@pytest.mark.parametrize(
    ("traces", "options", "names"),
    [
        (["a.1.trace.gz", "d/b.PAT", "c.tar.zst"], {}, ["a.1", "b", "c"]),
        (["x.trace", "d/../x.trace"], {"swaps": [3, 3]}, ["x"]),
        (["x.trace", "y.trace"], {"swaps": [0, 7]}, ["x-swap0", "x-swap7", "y-swap0", "y-swap7"]),
        (["x.trace"], {"name": "n", "calls": [9, 5]}, ["n-call9", "n-call5"]),
        (["d/a/x.trace", "d/b/c/x.trace", "d/x.trace", "d/a/y.trace"], {}, ["a-x", "b-c-x", "x", "y"]),
        (["a.tar.gz", "b.zip"], {"member": "in/x.trace"}, ["a-in-x", "b-in-x"]),
    ],
)
def test_each_trace_and_target_has_a_name_of_its_own(traces, options, names):
    assert [cells["name"] for cells in rows(*traces, **options)] == names


def test_one_call_and_one_swap_are_one_target():
    assert rows("x.trace", calls=[9], swaps=[0]) == [
        {"name": "x", "trace": "x.trace", "target_call": 9, "target_swap": 0}
    ]


@pytest.mark.parametrize(
    ("options", "message"), [({"name": "n"}, "cannot name 2 traces"), ({"calls": [9], "swaps": [0, 1]}, "only one")]
)
def test_what_could_mean_two_things_is_refused(options, message):
    with pytest.raises(UsageError, match=message):
        rows("x.trace", "y.trace", **options)


@pytest.mark.parametrize(
    ("stored", "swaps", "is_same"),
    [(b"one", [], True), (b"one", [3], True), (b"one", [4], False), (b"one more", [], False), (b"on", [], False)],
)
def test_a_listed_name_is_the_same_case_only_with_the_same_content_and_target(table, stored, swaps, is_same):
    table.write_text("name,trace,target_swap\nx,stored.trace.gz,3\n")
    Path("stored.trace.gz").write_bytes(gzip.compress(stored))
    Path("x.trace").write_bytes(b"one")
    intake = take_in(load_corpus(), rows("x.trace", swaps=swaps), "")
    assert (len(intake.new), len(intake.listed), len(intake.refused)) == (0, is_same, not is_same)


def test_each_format_gets_a_backend_that_can_replay_it(table):
    layout.CONFIG.write_text("reference: a\nbackends: {a: {}, b: {}, pat: {replayer: paretrace, program: 'true'}}\n")
    for name in ("x.trace", "y.pat", "x.pat"):
        Path(name).write_text("never replayed")
    intake = take_in(load_corpus(), rows("x.trace", "y.pat", "x.pat"), "")
    assert {new.case.name: new.build.backend.name for new in intake.new} == {"x": "a", "y": "pat"}
    assert [str(error) for _, error in intake.refused] == [
        "x.pat: x.trace also gets the name 'x'. Add it separately, with --name."
    ]


def test_each_target_gets_a_row_and_a_golden_and_all_share_the_trace(table):
    add([CUBE.path], swaps=[8, 2])
    found = cases()
    assert {name: case.target_swap for name, case in found.items()} == {"cube-swap2": 2, "cube-swap8": 8}
    assert checksum(Path(found["cube-swap8"].golden[0])) == checksum(this_mesa.cube_picture())
    assert checksum(Path(found["cube-swap2"].golden[0])) != checksum(this_mesa.cube_picture())
    assert list(Path("traces").iterdir()) == [Path("traces/cube.trace.gz")]


def test_bad_traces_cost_only_their_own_cases_and_a_repeat_changes_nothing(table, capsys):
    Path("cut.trace").write_bytes(CUBE.path.read_bytes()[:1000])
    not_utf8 = Path(shutil.copy(CUBE.path, os.fsdecode(b"caf\xe9.trace")))
    with pytest.raises(typer.Exit) as ending:
        add([Path("cut.trace"), CUBE.path, Path("absent.trace"), not_utf8, FRACTAL.path])
    said = capsys.readouterr()
    assert (ending.value.exit_code, list(cases())) == (1, ["cube", "fractal"])
    assert "Added 2 cases." in said.out
    assert all(name in said.out.partition("Not added")[2] and name in said.err for name in ("cut", "absent", "caf"))
    before = users_files()
    stored = {path for path in before if path.startswith(("traces/", "goldens/"))}
    assert stored == {"traces/cube.trace.gz", "traces/fractal.trace.gz", "goldens/cube.png"}

    add([CUBE.path, FRACTAL.path])
    assert "The table already had 2." in capsys.readouterr().out
    assert users_files() == before


def test_the_log_of_each_failure_stays(table, capsys):
    layout.CONFIG.write_text("backends: {broken: {program: 'false'}}\n")
    with pytest.raises(typer.Exit):
        add([CUBE.path], swaps=[1, 2])
    logs = {word.rstrip(".") for word in capsys.readouterr().err.split() if "replay.log" in word}
    assert [Path(log).exists() for log in logs] == [True, True]


@pytest.mark.slow
@pytest.mark.parametrize("ending", [signal.SIGKILL, signal.SIGTERM], ids=["kill", "terminate"])
def test_a_stopped_add_keeps_what_it_finished_and_goes_on_from_there(workspace, ending):
    table = workspace.write("config/cases.csv", "name,trace\n")
    workspace.write("sabotage", 'case "$*" in *swap2*) touch reached; exec sleep 60;; esac\n')
    command = ["add", CUBE.path, "--target-swap", 1, "--target-swap", 2]
    with workspace.start(*command) as process:
        wait_until((workspace / "reached").exists, 30)
        process.send_signal(ending)
        output = process.communicate()[0]
    assert process.returncode != 0
    assert ("Stopped before adding cube-swap2" in output) == (ending == signal.SIGTERM)
    (workspace / "sabotage").unlink()
    workspace.replays()

    assert "Added 1 case. The table already had 1." in workspace.swapshot(*command)
    assert len(workspace.replays()) == 1
    assert table.read_text().splitlines()[1:] == [
        f"cube-swap{swap},traces/cube.trace.gz,{swap},goldens/cube-swap{swap}.png" for swap in (1, 2)
    ]


def test_no_token_reaches_the_replayer(workspace):
    workspace.configure(downloads={"tokens": {"http://127.0.0.1:1": {"variable": "TRACES_TOKEN"}}})
    workspace.write("config/cases.csv", "name,trace\n")
    workspace.write("sabotage", 'echo "token: $TRACES_TOKEN."; exit 1')
    workspace.env["TRACES_TOKEN"] = "s3cr3t"
    workspace.swapshot("add", "examples/traces/cube.trace", code=1)
    assert "token: ." in (workspace / ".swapshot/add/cube/replay/replay.log").read_text()
