""".pat cases through `swapshot run`."""

import json

import pytest

from tests.support.pat_samples import COMPUTED, FRAMES, SAMPLES
from tests.support.workspace import LLVMPIPE

pytestmark = pytest.mark.slow

PATRACE = {"replayer": "paretrace", "renderer": "llvmpipe", **LLVMPIPE}


def case(name, trace, **cells):
    return {"name": name, "trace": SAMPLES / f"{trace}.pat.gz", **cells}


@pytest.mark.renderdoc
def test_every_sample_passes_with_no_options_and_frames_are_captured(workspace):
    workspace.configure({"patrace": PATRACE, "apitrace": LLVMPIPE}, capture="auto")
    workspace.table(
        case("window", "window", target_call=43, golden=FRAMES[2]),
        case("threads", "window-two-threads", target_call=53, golden=FRAMES[3]),
        case("pbuffer", "compute-pbuffer"),
        case("surfaceless", "compute-surfaceless", target_call=24, golden=COMPUTED),
        case("unclosed", "compute-unclosed"),
    )

    printed = workspace.swapshot("run")

    rows = workspace.summary()
    columns = ("status", "image", "target_swap", "capture")
    assert {name: [row[key] for key in columns] for (name, backend), row in rows.items() if backend == "patrace"} == {
        "window": ["pass", "match", "2", "valid"],
        "threads": ["pass", "match", "3", "valid"],
        "pbuffer": ["pass", "", "", "unsupported"],
        "surfaceless": ["pass", "match", "", "unsupported"],
        "unclosed": ["pass", "", "", "unsupported"],
    }
    others = [row for (_, backend), row in rows.items() if backend == "apitrace"]
    assert [row["status"] for row in others] == ["skipped"] * 5
    assert all("cannot replay traces of patrace" in " ".join(row.values()) for row in others)
    assert "did not exit in order" in printed
    record = json.loads((workspace / "results/pairs/unclosed/patrace/replay.json").read_text())
    assert record["chosen_options"] == {"msaa": "0", "noscreen": "true"}


def test_options_that_cannot_work_end_as_errors_whose_remedy_works(workspace):
    workspace.configure({"patrace": PATRACE})
    cases = {"sanity": "msaa=-1", "offscreen": "offscreen=true"}
    workspace.table(*(case(name, "compute-unclosed", options=options) for name, options in cases.items()))

    workspace.swapshot("run", code=1)

    sanity, offscreen = (workspace.summary()[name, "patrace"] for name in cases)
    assert [(row["status"], row["kind"], row["blame"]) for row in (sanity, offscreen)] == [
        ("error", "egl-config-rejected", "config"),
        ("error", "offscreen-zero-size", "config"),
    ]
    assert "before the first call: Failed EGL sanity check. msaa=-1 will fail" in sanity["cause"]
    assert "at call 5: Offscreen Framebuffer incomplete: FBO1, 0 x 0" in offscreen["cause"]
    assert "offscreen will fail" in offscreen["cause"]
    assert '"msaa": 0' in sanity["remedy"]
    assert '"noscreen": true, "msaa": 0, "offscreen": false' in offscreen["remedy"]

    cases = {"sanity": "msaa=0", "offscreen": "noscreen=true|msaa=0|offscreen=false"}
    workspace.table(*(case(name, "compute-unclosed", options=options) for name, options in cases.items()))
    workspace.swapshot("run")
    assert set(workspace.statuses().values()) == {"pass"}


def test_naming_a_backend_of_the_other_format_or_misspelling_an_option_is_bad_usage(workspace):
    workspace.configure({"patrace": PATRACE, "apitrace": LLVMPIPE})
    workspace.table(case("named", "window", backends="apitrace"), case("misspelt", "window", options="nosceen=true"))

    printed = " ".join(workspace.swapshot("run", code=2).split())

    assert "cases.csv:2: backends: apitrace cannot replay traces of patrace" in printed
    assert "cases.csv:3: options: paretrace has no option 'nosceen': did you mean 'noscreen'?" in printed
