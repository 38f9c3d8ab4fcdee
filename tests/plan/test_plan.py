import pytest

from swapshot.host.probe import probe
from swapshot.plan.plan import discard_disturbed, make_plan
from tests.support import this_mesa
from tests.support.compiling import shared_library
from tests.support.demo import BLOOM, CUBE
from tests.support.workspace import LLVMPIPE, row


@pytest.fixture(autouse=True)
def _inside(workspace, monkeypatch, x_display):
    workspace.table(row(BLOOM), row(CUBE))
    monkeypatch.chdir(workspace.root)


def test_a_debug_switch_of_the_driver_is_another_build(monkeypatch):
    before = make_plan().builds["llvmpipe"].replay_digest
    monkeypatch.setenv("LP_PERF", "no_depth")
    assert make_plan().builds["llvmpipe"].replay_digest != before


def test_a_driver_that_crashes_on_gles_is_still_identified_by_desktop_gl(workspace):
    shared_library(
        workspace / "bin/libGLESv2.so.2", "__attribute__((constructor)) void crash(void) { __builtin_trap(); }"
    )
    seen = probe({"LD_LIBRARY_PATH": "bin"})
    assert sorted(seen.renderers) == ["egl-gl", "glx-gl"]
    assert any(this_mesa.driver()[0].name in library for library in seen.libraries)


def test_a_dead_display_stops_only_the_backends_that_would_use_it(workspace, monkeypatch):
    workspace.configure({"x11": LLVMPIPE, "surfaceless": {"env": {"WAFFLE_PLATFORM": "surfaceless_egl"}}})
    monkeypatch.setenv("DISPLAY", "no display")
    builds = make_plan().builds
    assert "the X display no display cannot be opened" in builds["x11"].absent[0]
    assert builds["surfaceless"].absent == ()


@pytest.mark.parametrize(
    ("changed", "left"),
    [
        ("examples/goldens/cube.png", ["bloom/replay", "bloom/score", "cube/replay"]),
        ("examples/traces/cube.trace", ["bloom/replay", "bloom/score"]),
        ("driver", []),
    ],
)
def test_what_rests_on_a_file_that_changed_during_the_run_is_discarded(workspace, changed, left):
    workspace.write("driver", "old")
    workspace.configure({"llvmpipe": {**LLVMPIPE, "watch": ["driver"]}})
    plan = make_plan()
    records = {
        f"{pair.case}/{step}": workspace.write(getattr(pair.steps, step).record, "{}")
        for pair in plan.pairs
        for step in ("replay", "score")
    }
    assert discard_disturbed(plan) == []
    workspace.write(changed, "new")
    assert discard_disturbed(plan) == [changed]
    assert [name for name, path in records.items() if path.exists()] == left
