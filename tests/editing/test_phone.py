"""On the rig's phone, whose MobileGL app is a stand-in."""

import json

import pytest

from tests.support.demo import BLOOM, CUBE

pytestmark = [pytest.mark.android, pytest.mark.slow, pytest.mark.usefixtures("phone")]


def test_import_add_and_accept_with_a_phone(workspace):
    workspace.configure(defaults={"capture": "never"})
    workspace.write("config/cases.csv", "name,trace\n")
    case = {"name": "cube", "trace_archive": "traces/cube.trace", "target_call": CUBE.target}
    case |= {"golden": "goldens/cube.png", "backend_overrides": {"DirectVulkan": {"golden": "goldens/bloom.png"}}}
    workspace.write("trace_cases.json", json.dumps({"cases": [case]}))
    workspace.swapshot("import", "trace_cases.json", "--files", "examples")
    workspace.swapshot("add", BLOOM.path, "--trace-file", BLOOM.member, "--backend", "DirectGLES")
    assert (workspace / "goldens/bloom.png").exists()

    workspace.swapshot("run", "--case", "cube", code=1)
    assert workspace.statuses()["cube/DirectGLES"] == "pass"
    assert workspace.statuses()["cube/DirectVulkan"] == "fail"
    workspace.swapshot("accept", "--case", "cube")
    assert workspace.statuses()["cube/DirectVulkan"] == "pass"
