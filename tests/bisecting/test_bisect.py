"""`swapshot bisect` where `git bisect run` would name a wrong commit, or harm the checkout."""

import signal

import pytest

from tests.support.demo import MISSING_TOWER
from tests.support.growing_layer import (
    BUILD,
    CRASH,
    GREEN_SAILS,
    RED_TOWER,
    UNBUILDABLE,
    git,
    make_history,
    write_source,
)
from tests.support.shading_layer import preloading
from tests.support.waiting import wait_until
from tests.support.workspace import row

pytestmark = pytest.mark.slow


@pytest.fixture
def history(workspace, x_display):
    def make(**commits):
        workspace.env["DISPLAY"] = x_display
        workspace.configure({"layer": preloading("layer/build/liblayer.so")})
        workspace.table(row(MISSING_TOWER))
        return make_history(workspace / "layer", commits)

    return make


def arguments(good="main~2", bad="main", build=BUILD):
    return "bisect", "--repo", "layer", "--good", good, "--bad", bad, "--build", build


def is_as_it_was(workspace):
    state = git(workspace / "layer", "status", "--short", "--branch", "--untracked-files=no")
    return state == "## main\n" and not (workspace / "layer/.git/BISECT_START").exists()


@pytest.mark.parametrize(
    ("middle", "fault", "words"),
    [
        (UNBUILDABLE, RED_TOWER, "does not build"),
        (CRASH, RED_TOWER, "fails in another way"),
        (GREEN_SAILS, RED_TOWER, "fails in another way"),
        (RED_TOWER, CRASH, "fails in another way"),
        ({"WASTED_TURNS": 1}, RED_TOWER, "does not load"),
    ],
)
def test_a_commit_that_fails_otherwise_is_not_named(workspace, history, middle, fault, words):
    commits = history(first={}, second={}, middle=middle, mended={}, guilty=fault, last=fault)
    build = f"{BUILD} && if grep -q 'TURNS 1$' settings.h; then rm build/liblayer.so; fi"
    said = workspace.swapshot(*arguments(commits["first"], commits["guilty"], build))
    assert words in said
    assert said.endswith(f"First bad commit: {commits['guilty']} guilty\n")
    assert is_as_it_was(workspace)


def test_a_skipped_commit_beside_the_guilty_one_leaves_both(workspace, history):
    commits = history(first={}, broken=UNBUILDABLE, guilty=RED_TOWER)
    said = workspace.swapshot(*arguments(), code=1).partition("could be any of these")[2]
    assert (commits["broken"] in said, commits["guilty"] in said) == (True, True)


def test_wrong_ends_and_mistakes_name_no_commit(workspace, history):
    history(first={}, second={"WASTED_TURNS": 1}, guilty=RED_TOWER, last=RED_TOWER)
    for given, code, words in (
        (arguments("main~1"), 1, "No selected pair passes"),
        (arguments("main~3", "main~2"), 1, "pass at"),
        (arguments("main", "main~2"), 2, "does not come after"),
        (arguments("nowhere"), 2, "has no commit 'nowhere'"),
        (arguments(build="exit 3"), 2, "The build fails at --good"),
    ):
        said = workspace.swapshot(*given, code=code)
        assert (words in said, "First bad" in said, is_as_it_was(workspace)) == (True, False, True), said
    workspace.table(row(MISSING_TOWER, golden="absent.png"))
    assert "absent.png" in workspace.swapshot(*arguments(), code=2)
    workspace.table(row(MISSING_TOWER, trace="absent.trace"))
    assert "absent.trace" in workspace.swapshot(*arguments(), code=2)
    workspace.table(row(MISSING_TOWER))
    workspace.configure()
    assert "the very same files" in workspace.swapshot(*arguments(), code=2)


def test_the_users_changes_are_safe_and_so_are_a_builds(workspace, history):
    commits = history(first={}, second={}, guilty=RED_TOWER)
    settings = workspace / "layer/settings.h"
    settings.write_text(edited := settings.read_text() + "// at work\n")
    assert "uncommitted changes, as in settings.h" in workspace.swapshot(*arguments(), code=2)
    assert settings.read_text() == edited
    git(workspace / "layer", "checkout", ".")
    said = workspace.swapshot(*arguments(build=f"{BUILD}; echo // generated >> settings.h"))
    assert (commits["guilty"] in said, "swapshot-aside" in said, is_as_it_was(workspace)) == (True, True, True)
    assert "// generated" in next((workspace / "layer/.git/swapshot-aside").rglob("*.patch")).read_text()


def test_untracked_files_that_other_commits_track_are_no_obstacle_and_no_loss(workspace, history):
    history(first={})
    layer = workspace / "layer"
    workspace.write("layer/sub/local.cfg", "the project's")
    git(layer, "add", "sub")
    git(layer, "commit", "-m", "good")
    git(layer, "rm", "sub/local.cfg")
    for name in (".gitignore", "version.h", "sub/notes"):
        workspace.write(f"layer/{name}", "local.cfg")
    write_source(layer, RED_TOWER)
    git(layer, "add", ".gitignore", "version.h", "settings.h", "sub")
    git(layer, "commit", "-m", "guilty")
    mine = workspace.write("layer/sub/local.cfg", "mine")
    build = f"cd .. && {BUILD} && touch version.h"
    said = workspace.swapshot("bisect", "--repo", "layer/sub", "--good", "main~1", "--bad", "main", "--build", build)
    assert (said.endswith(" guilty\n"), mine.read_text(), is_as_it_was(workspace)) == (True, "mine", True)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_the_checkout_is_restored_after_a_stop(workspace, history, number):
    history(first={}, second={}, guilty=RED_TOWER)
    with workspace.start(*arguments(build="touch ../building; sleep 100")) as bisect:
        wait_until((workspace / "building").exists)
        bisect.send_signal(number)
        said = bisect.communicate()[0]
    assert (bisect.returncode != 0, "not built again" in said, "Traceback" in said) == (True, True, False)
    assert is_as_it_was(workspace)
