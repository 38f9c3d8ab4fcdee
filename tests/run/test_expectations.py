"""Flaky cases, known errors, a row's own variables, and a backend that may be absent."""

import shutil

import pytest

from tests.support.demo import BLOOM, CUBE, DROPPED_CUBE
from tests.support.shading_layer import WRONG, build_layer, build_shade, preloading
from tests.support.workspace import LLVMPIPE, Workspace, row

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("x_display")]

# A row's `env` tells the replayer what to do at its first start, its second, and so on.
SCRIPTED = f"""
[ -n "$STARTS" ] && echo >> "$STARTS" && case $(echo "$PLAN" | cut -d' ' -f"$(wc -l < "$STARTS")") in
    wrong) echo spoilt; set -- --ignore-calls={DROPPED_CUBE.ignore} "$@";;
    crash) kill -SEGV $$;;
esac
"""


def scripted(name, plan, **cells):
    return row(CUBE, name=name, env=f"STARTS={name}.starts|PLAN={plan}", **cells)


def columns(workspace, *names):
    return {case: tuple(cells[name] for name in names) for (case, _), cells in workspace.summary().items()}


def test_a_flaky_case_gets_three_replays_and_is_listed(workspace):
    workspace.write("sabotage", SCRIPTED)
    workspace.configure({"llvmpipe": LLVMPIPE | {"forbid_log": "spoilt"}})
    rows = [
        scripted("first", "right wrong", expect="flaky"),
        scripted("third", "wrong crash right", expect="Flaky"),
        scripted("never", "crash crash crash right", expect="flaky"),
        scripted("steady", "crash right"),
    ]
    workspace.table(*rows)
    assert "Marked as flaky" in workspace.swapshot("run", code=1)
    assert columns(workspace, "status", "attempts") == {
        "first": ("pass", "1"),
        "third": ("pass", "3"),
        "never": ("error", "3"),
        "steady": ("error", "1"),
    }
    assert "third on llvmpipe" in (workspace / "results/summary.md").read_text()
    assert (workspace / "results/pairs/third/llvmpipe/replay.attempt-1.png").exists()

    # A pass that took three attempts does not outlive the mark.
    workspace.configure()
    workspace.table(scripted("third", "wrong crash right"), scripted("wrong", "wrong wrong wrong", expect="flaky"))
    (workspace / "third.starts").unlink()
    workspace.swapshot("run", code=1)
    assert columns(workspace, "status", "attempts") == {"third": ("fail", "1"), "wrong": ("fail", "3")}


def test_a_known_error_excuses_only_its_kind(workspace, server):
    workspace.write("sabotage", SCRIPTED)
    workspace.table(row(CUBE, expect="error"))
    assert "needs `expect_kind`" in workspace.swapshot("run", code=2)
    workspace.table(scripted("known", "crash crash crash"))
    workspace.swapshot("run", code=1)
    known = {"expect": "error", "expect_kind": workspace.summary()["known", "llvmpipe"]["kind"]}

    workspace.configure({"llvmpipe": LLVMPIPE | {"forbid_log": "spoilt"}})
    workspace.table(
        scripted("known", "crash crash crash", **known),
        scripted("mended", "right", **known),
        row(CUBE, name="wrong", golden=BLOOM.golden, **known),
        row(CUBE, name="other", target_call=10**6, **known),
        scripted("wrong too", "wrong", expect="error", expect_kind="log-forbidden"),
        row(CUBE, name="lost", trace=f"{server.url}/absent.trace", expect="error", expect_kind="download-failed"),
    )
    workspace.swapshot("run", code=1)
    assert columns(workspace, "status") == {
        "known": ("xfail",),
        "mended": ("xpass",),
        "wrong": ("fail",),
        "other": ("error",),
        "wrong too": ("fail",),
        "lost": ("error",),
    }
    assert "1 xfail" in workspace.swapshot("run", "--case", "known")
    workspace.swapshot("accept", "--case", "known")


def test_a_known_error_stands_only_for_the_build_that_it_was_seen_on(workspace):
    """Only a replay loads the library that changes, so no digest covers it."""
    build_layer(workspace / "build", "*(volatile int *)0")
    workspace.configure({"layer": preloading()})
    workspace.table(row(CUBE, expect="error", expect_kind="layer-crash"))
    assert "1 xfail" in workspace.swapshot("run")

    build_shade(workspace / "build", WRONG)
    assert "build/libshade.so changed" in workspace.swapshot("status", code=1)
    assert workspace.statuses() == {"cube/layer": "pending"}


def test_a_rows_variables_reach_only_its_replay_and_decide_what_is_current(workspace, tmp_path):
    workspace.write("sabotage", 'echo "seen $GALLIUM_DRIVER $NOTE"')
    rows = row(CUBE), row(CUBE, name="own", env="GALLIUM_DRIVER=softpipe | NOTE=a=b $HOME")
    workspace.table(*rows)
    workspace.swapshot("run")
    assert {case: cells[0][:8] for case, cells in columns(workspace, "renderer").items()} == {
        "cube": "llvmpipe",
        "own": "softpipe",
    }
    assert "seen softpipe a=b $HOME" in (workspace / "results/pairs/own/llvmpipe/replay.log").read_text()

    joined = Workspace(tmp_path / "joined")
    shutil.copytree(workspace / "config", joined / "config", dirs_exist_ok=True)
    assert "2 pass" in joined.swapshot("merge", workspace.root)

    workspace.replays()
    workspace.table(rows[0], rows[1] | {"env": "NOTE=other"})
    workspace.swapshot("run")
    assert workspace.replays() == ["own/llvmpipe"]

    for cell, words in ("LD_PRELOAD=build/absent.so", "nothing is at"), ("MESA_DEBUG", "NAME=value"):
        workspace.table(row(CUBE, env=cell))
        assert words in workspace.swapshot("run", code=2)


def test_only_an_optional_backend_may_lack_its_replayer(workspace):
    workspace.table(row(CUBE))
    workspace.configure({"llvmpipe": LLVMPIPE, "other": {"program": "absent-replayer", "optional": True}})
    assert "Left out: cube. other is optional" in workspace.swapshot("run")
    workspace.configure({"llvmpipe": LLVMPIPE, "other": {"program": "absent-replayer"}})
    workspace.swapshot("run", code=1)
