"""When a diagnosis is believed, and when it is made again."""

import os
import signal

import pytest

from tests.support.demo import CUBE, DROPPED_CUBE
from tests.support.waiting import wait_until
from tests.support.workspace import LLVMPIPE, row

pytestmark = pytest.mark.slow

PAIR = ("cube", "subject")
BACKENDS = {"subject": LLVMPIPE, "good": {**LLVMPIPE, "watch": ["driver"]}}


def wrong(**cells):
    return row(CUBE, backends="subject", options=f"ignore-calls={DROPPED_CUBE.ignore}", **cells)


@pytest.fixture
def workspace(workspace):
    workspace.write("driver", "1")
    workspace.configure(BACKENDS)
    workspace.table(wrong())
    return workspace


def believed(workspace):
    workspace.swapshot("status", code=1)
    return workspace.summary()[PAIR]["diagnosis"]


def test_a_diagnosis_stands_while_all_that_it_rests_on_does(workspace):
    def diagnose(*arguments):
        before = workspace.records()
        workspace.replays()
        workspace.swapshot("diagnose", "--reference", "good", *arguments)
        assert workspace.summary()[PAIR]["first_bad_call"] == str(DROPPED_CUBE.first_bad_call)
        return [step.rpartition("/")[2] for step in workspace.steps_since(before)]

    assert "replay" in diagnose("--repeat", 1)
    assert diagnose("--repeat", 1) == workspace.replays() == []
    assert believed(workspace).startswith("diverges from good")

    workspace.write("driver", "2")
    assert not believed(workspace)
    assert diagnose("--repeat", 1) == ["diagnose"]
    assert diagnose("--repeat", 0) == ["diagnose", "repeat"]

    workspace.table(wrong(threshold=0.995))
    assert diagnose("--repeat", 0) == ["diagnose", "score"]

    workspace.swapshot("run", "--redo", code=1)
    assert not workspace.summary()[PAIR]["diagnosis"]


def test_without_a_usable_reference_the_rest_is_still_given(workspace):
    workspace.table(wrong(), row(CUBE, name="late", target_call=CUBE.swaps[9], backends="subject"))
    assert "no usable reference to search against: none is named" in workspace.swapshot("diagnose", "--repeat", 0)
    assert workspace.summary()[PAIR]["diagnosis"].startswith("unexplained:")
    assert workspace.summary()["late", "subject"]["diagnosis"].startswith("off-by-one:")
    assert "Doubt: " in (workspace / "results/pairs/late/subject/diagnosis/diagnosis.txt").read_text()

    arguments = "diagnose", "--repeat", 0, "--case", "cube", "--reference"
    workspace.write("sabotage", 'case "$*" in */reference/*) exit 3;; esac')
    assert "good cannot replay the case" in workspace.swapshot(*arguments, "good")
    (workspace / "sabotage").unlink()
    assert "diverges from good" in workspace.swapshot(*arguments, "good")
    assert "--reference: " in workspace.swapshot(*arguments, "god", code=2)


def test_run_keeps_its_exit_code_and_its_baseline(workspace):
    workspace.swapshot("run", code=1)
    workspace.write("sabotage", "exit 3")
    output = workspace.swapshot("run", "--diagnose", "--baseline", "results/summary.csv")
    assert "The step repeat failed" in output
    assert workspace.statuses() == {"cube/subject": "fail"}


def test_no_diagnosis_follows_an_interrupted_run(workspace):
    workspace.swapshot("run", code=1)
    workspace.table(wrong(), row(CUBE, name="hanging", backends="subject"))
    workspace.write("sabotage", 'case "$*" in */hanging/*) touch hangs; sleep 600;; esac')
    with workspace.start("run", "--diagnose") as process:
        wait_until((workspace / "hangs").exists)
        os.killpg(process.pid, signal.SIGINT)
        process.communicate()
    assert process.returncode
    assert not (workspace / "results/pairs/cube/subject/repeats").exists()


@pytest.mark.renderdoc
def test_captures_of_passing_pairs_are_checked_on_request(workspace):
    workspace.configure({"subject": LLVMPIPE}, capture="always")
    workspace.table(row(CUBE), row(CUBE, name="unsteady"))
    # Call 291 sets the viewport to what it was, so only the capture can tell that it is gone.
    workspace.write("sabotage", 'case "$*" in */unsteady/*/repeats/*) set -- --ignore-calls=291 "$@";; esac')
    assert "needs a --repeat" in workspace.swapshot("diagnose", "--passing", "--repeat", 0, code=2)
    workspace.swapshot("diagnose", "--passing", "--repeat", 1)
    summary = workspace.summary()
    assert summary[PAIR]["diagnosis"].endswith("Their captures have the same counts and thumbnails.")
    assert summary["unsteady", "subject"]["diagnosis"].startswith("flaky: 1 of 1 repeated captures")
    assert set(workspace.statuses().values()) == {"pass"}
    assert not list((workspace / "results").glob("**/repeats/**/*.rdc"))
