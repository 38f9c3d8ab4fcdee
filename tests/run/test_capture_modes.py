"""The picture and the capture come from two replays, and each is redone alone."""

import shutil

import pytest

from tests.support.demo import BLOOM, CUBE
from tests.support.workspace import row

pytestmark = [pytest.mark.slow, pytest.mark.renderdoc]


def cells_of(workspace, case, *columns):
    return [workspace.summary()[case, "llvmpipe"][column] for column in columns]


def test_a_picture_is_never_scored_under_renderdoc(workspace):
    """This driver's fault hides under RenderDoc, as one in an extension that RenderDoc does not know would."""
    workspace.configure(capture="auto")
    workspace.table(row(CUBE))
    workspace.write("sabotage", '[ -n "$SWAPSHOT_RENDERDOC" ] || set -- --ignore-calls=302 "$@"')
    workspace.swapshot("run", code=1)
    status, capture, note = cells_of(workspace, "cube", "status", "capture", "capture_note")
    assert (status, capture) == ("fail", "valid")
    assert "differ from the scored picture" in note


def test_turning_capture_on_or_losing_one_of_the_two_repeats_only_that(workspace):
    workspace.table(row(CUBE))
    workspace.swapshot("run")
    assert workspace.replays() == ["cube/llvmpipe"]
    workspace.configure(capture="always")
    for lost, replays in (("", "cube/llvmpipe+capture"), ("capture.rdc", "cube/llvmpipe+capture")):
        if lost:
            (workspace / "results/pairs/cube/llvmpipe" / lost).unlink()
        workspace.swapshot("run")
        assert workspace.replays() == [replays]
    for lost, replays in (("pull_capture.json", []), ("actual.png", ["cube/llvmpipe"])):
        (workspace / "results/pairs/cube/llvmpipe" / lost).unlink()
        workspace.swapshot("run")
        assert workspace.replays() == replays
        assert cells_of(workspace, "cube", "status", "capture") == ["pass", "valid"]

    workspace.configure(capture="never")
    workspace.swapshot("run", "--redo")
    assert not list((workspace / "results").rglob("capture*"))


def test_a_crash_under_renderdoc_is_the_captures_error(workspace):
    workspace.configure(capture="auto")
    workspace.table(row(CUBE))
    workspace.write("sabotage", '[ -z "$SWAPSHOT_RENDERDOC" ] || kill -SEGV $$')
    workspace.swapshot("run", code=1)
    found = cells_of(workspace, "cube", "status", "failed_step", "image", "capture", "log")
    assert found == ["error", "capture", "match", "missing", "results/pairs/cube/llvmpipe/capture.log"]
    workspace.replays()
    (workspace / "sabotage").unlink()
    workspace.swapshot("run")
    assert workspace.replays() == ["cube/llvmpipe+capture"]


def test_on_failure_captures_a_picture_for_as_long_as_it_is_wrong(workspace):
    workspace.configure(capture="On failure")
    workspace.table(row(CUBE, golden="cube.png"), row(BLOOM, golden="examples/goldens/cube.png"))
    shutil.copy(CUBE.golden, workspace / "cube.png")
    workspace.swapshot("run", code=1)
    assert workspace.replays() == ["bloom/llvmpipe", "bloom/llvmpipe+capture", "cube/llvmpipe"]
    assert cells_of(workspace, "bloom", "status", "capture") == ["fail", "valid"]
    assert cells_of(workspace, "cube", "status", "capture", "rdc") == ["pass", "off", ""]
    assert "Everything is up to date" in workspace.swapshot("run", code=1)
    assert workspace.empty_files() == []

    shutil.copy(BLOOM.golden, workspace / "cube.png")
    workspace.table(row(CUBE, golden="cube.png"), row(BLOOM))
    workspace.swapshot("run", code=1)
    assert workspace.replays() == ["cube/llvmpipe+capture"]
    assert cells_of(workspace, "cube", "status", "capture") == ["fail", "valid"]
    assert cells_of(workspace, "bloom", "status", "capture") == ["pass", "off"]


@pytest.mark.parametrize("flags", [["--redo"], ["--", "--forcerun", "replay"]])
def test_on_failure_captures_a_picture_that_goes_wrong_when_it_is_redone(workspace, flags):
    workspace.configure(capture="on-failure")
    workspace.table(row(CUBE))
    workspace.swapshot("run")
    workspace.write("sabotage", 'set -- --ignore-calls=302 "$@"')
    workspace.swapshot("run", *flags, code=1)
    assert cells_of(workspace, "cube", "status", "capture") == ["fail", "valid"]
