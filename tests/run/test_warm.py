"""Which steps are forked from the warm process, and that the others still run."""

import shlex
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from swapshot.records.layout import RUN
from swapshot.run.idle import take_if_idle
from swapshot.run.location import STEP, WORKFLOW
from swapshot.run.warm import script_in
from tests.support.demo import CUBE, SKYLINE
from tests.support.workspace import row

START = f"set -euo pipefail;  {STEP}"
# The replayer's parent is the step.
NOTE_THE_STEP = "tr '\\0' ' ' < /proc/$PPID/cmdline >> steps.txt; echo >> steps.txt"


@given(st.lists(st.text()))
def test_quoted_arguments_reach_the_script_as_they_were(arguments):
    command = f"{START}/{shlex.join(['score.py', *arguments])}"
    assert script_in(command) == [str(WORKFLOW / "scripts/score.py"), *arguments]


@pytest.mark.parametrize("rest", ["a > log", "a; b", "a && b", "$HOME", "~", "*.json", "`a`", "a\nb", "'a", "a # b"])
def test_what_needs_a_shell_is_left_to_it(rest):
    assert script_in(f"{START}/score.py {rest}") == []


@pytest.mark.slow
def test_steps_are_forks_unless_a_users_prefix_needs_the_shell(workspace):
    workspace.table(row(CUBE))
    workspace.write("sabotage", NOTE_THE_STEP)
    workspace.swapshot("run")
    workspace.write("Snakefile", f"shell.prefix('export A=1; ')\ninclude: {str(WORKFLOW / 'Snakefile')!r}\n")
    workspace.swapshot("run", "--redo")
    forked, plain = (workspace / "steps.txt").read_text().splitlines()
    assert "swapshot.run.warm" in forked
    assert "scripts/replay.py" in plain


@pytest.mark.slow
def test_a_run_goes_on_without_the_warm_process(workspace):
    workspace.table(row(CUBE), row(SKYLINE))
    kill_it_once = '[ -e killed ] || { touch killed; kill -9 $(cut -d" " -f4 /proc/$PPID/stat); sleep 60; }'
    workspace.write("sabotage", kill_it_once)
    workspace.swapshot("run", "-j", "1", code=1)
    assert sorted(status == "pass" for status in workspace.statuses().values()) == [False, True]
    workspace.replays()
    workspace.swapshot("run")
    assert len(workspace.replays()) == 1


@pytest.mark.slow
@pytest.mark.renderdoc
def test_only_idle_capture_steps_are_taken_in_the_scheduler(workspace, monkeypatch):
    workspace.configure(capture="on-failure")
    workspace.table(row(CUBE, name="right"), row(CUBE, name="wrong", golden=SKYLINE.golden))
    workspace.swapshot("run", code=1)
    monkeypatch.chdir(workspace.root)
    for step in ("validate_capture", "pull_capture", "capture"):  # each deletes what follows it
        for case, is_idle in (("right", True), ("wrong", False)):
            record = Path(f"results/pairs/{case}/llvmpipe/{step}.json")
            written = record.stat().st_ino, record.stat().st_mtime_ns
            assert bool(take_if_idle([f"{step}.py", str(RUN / record.with_suffix("") / "spec.json")])) == is_idle
            assert ((record.stat().st_ino, record.stat().st_mtime_ns) != written) == is_idle
