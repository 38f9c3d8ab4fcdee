"""A real crash inside a GL call, from the replay to its bug report."""

import csv
import hashlib
import re
import signal
import subprocess

import pytest

from tests.support.crashing_gl import build_crashing_gl
from tests.support.demo import CUBE, SKYLINE
from tests.support.workspace import LLVMPIPE, row

pytestmark = pytest.mark.slow


def code_after(heading, report):
    return re.search(rf"{heading}\n+```\n(.*?)\n```", report, re.DOTALL)[1]


def test_one_driver_bug_is_one_problem_with_a_report_that_reproduces_it(workspace, tmp_path, x_display):
    library = build_crashing_gl(tmp_path, "libGLES_mali.so")  # LD_PRELOAD takes no path with a space
    workspace.configure({"broken": {"env": LLVMPIPE["env"] | {"LD_PRELOAD": str(library)}}})
    workspace.env["DISPLAY"] = x_display
    workspace.table(row(CUBE), row(SKYLINE))
    workspace.swapshot("run", code=1)

    assert workspace.replays() == ["cube/broken", "skyline/broken"], "a driver's crash is not retried"
    for cells in workspace.summary().values():
        assert [cells[key] for key in ("status", "kind", "blame")] == ["error", "driver-crash", "driver"]
        assert "libGLES_mali.so: glClear" in cells["evidence"]
        assert "the build under test" in cells["remedy"]

    (group,) = csv.DictReader((workspace / "results/failures.csv").read_text().splitlines())
    assert [group[key] for key in ("module", "entry_call", "cases")] == ["libGLES_mali.so", "glClear", "cube|skyline"]

    report = (workspace / group["report"]).read_text()
    assert "| Case | cube |" in report
    assert f"| Trace SHA-256 | {hashlib.sha256(CUBE.path.read_bytes()).hexdigest()} |" in report
    assert "| Driver | llvmpipe" in report
    assert "libGLES_mali.so glClear" in code_after("## Stack", report)

    command = f"exec {code_after('The replay ran:', report)}"
    again = subprocess.run(command, shell=True, cwd=workspace.root, env=workspace.env, capture_output=True, text=True)
    assert again.returncode == -signal.SIGSEGV
    assert "libGLES_mali.so: glClear" in again.stderr


def test_the_trace_names_the_entry_call_where_the_stack_does_not(workspace, tmp_path):
    library = build_crashing_gl(tmp_path, "stripped_dri.so", "-DNAMELESS", "-O2", "-s")
    workspace.configure({"broken": {"env": LLVMPIPE["env"] | {"LD_PRELOAD": str(library)}}})
    workspace.table(row(CUBE))
    workspace.swapshot("run", code=1)

    (group,) = csv.DictReader((workspace / "results/failures.csv").read_text().splitlines())
    assert "glClear" not in group["evidence"]
    assert (group["module"], group["entry_call"]) == ("stripped_dri.so", "glClear")
