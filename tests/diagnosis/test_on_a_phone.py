"""On the rig, whose stand-in for MobileGL takes one picture a replay."""

import os

import pytest

from tests.support.demo import CUBE, DROPPED_CUBE
from tests.support.workspace import LLVMPIPE, row

pytestmark = [pytest.mark.slow, pytest.mark.android]


def test_a_phone_is_diagnosed_and_serves_as_the_reference(workspace, phone):
    workspace.env = dict(os.environ)  # with the rig's adb server
    workspace.configure({"llvmpipe": LLVMPIPE, "DirectGLES": {"replayer": "mobilegl", "devices": "any"}})
    workspace.table(
        row(CUBE, backends="llvmpipe", options=f"ignore-calls={DROPPED_CUBE.ignore}"),
        row(CUBE, name="early", backends="DirectGLES", target_call=CUBE.swaps[7]),
    )
    before = phone.state()
    workspace.swapshot("diagnose", "--reference", "DirectGLES", "--repeat", 1)

    summary = workspace.summary()
    assert summary["cube", "llvmpipe"]["first_bad_call"] == str(DROPPED_CUBE.first_bad_call)
    assert summary["early", "DirectGLES"]["diagnosis"].endswith(f"Use target_call {CUBE.target}.")
    assert phone.state() == before
    assert len(phone.launches()) <= 11

    phone.set_props({"ro.build.fingerprint": "rig/phone:15/1"})
    workspace.swapshot("status", code=1)
    assert not workspace.summary()["cube", "llvmpipe"]["diagnosis"]
