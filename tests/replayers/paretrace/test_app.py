"""Replays by the stand-in of paretrace's app, on a rig phone."""

import pytest
from msgspec.structs import replace

from swapshot.records.errors import StepError
from swapshot.records.phones import Phones
from swapshot.records.specs import Backend
from swapshot.replayers import policy
from swapshot.replayers.app import Places
from swapshot.replayers.paretrace import adapter as paretrace
from swapshot.replayers.protocol import Shot
from tests.support.pat_samples import COMPUTED, FRAMES, request_for, same
from tests.support.rig.phone import apk_text, renderdoc_apk

PACKAGE = "com.arm.pa.paretrace"
ON_A_PHONE = Backend(name="phone", replayer="paretrace", phones=Phones())


@pytest.fixture
def phone(rig):
    apk = apk_text(PACKAGE, f"{PACKAGE}.Activities.RetraceActivity", "paretrace/app.py")
    phone = rig.add_phone(apps=[apk, renderdoc_apk()])
    phone.shell(f"appops set {PACKAGE} READ_EXTERNAL_STORAGE ignore; appops set {PACKAGE} WRITE_EXTERNAL_STORAGE deny")
    return phone


def replay(*arguments, **fields):
    return policy.run(request_for(*arguments, backend=ON_A_PHONE, **fields))


@pytest.mark.renderdoc
@pytest.mark.android
def test_a_frame_is_pictured_and_captured_and_the_phone_is_left_as_it_was(phone, tmp_path):
    before = phone.state()

    outcome = replay("window", tmp_path, Shot(43, 2), capture_frame=2)

    assert same(outcome.output.pictures[43], FRAMES[2])
    assert (outcome.capture.state, outcome.capture.api, outcome.capture.frame) == ("captured", "OpenGLES", 2)
    assert (outcome.device, outcome.renderer) == (phone.serial, "Rig GPU")
    assert outcome.output.result["result"][0]["frames"] == 3
    assert phone.launches()[0]["app_ops"] == {"READ_EXTERNAL_STORAGE": "allow", "WRITE_EXTERNAL_STORAGE": "allow"}
    assert phone.state() == before


@pytest.mark.android
def test_a_compute_trace_needs_no_settings_and_no_leave_to_use_the_storage(phone, tmp_path):
    phone.misbehave("refuse-appops")
    before = phone.state()

    output = replay("compute-unclosed", tmp_path, 24).output

    assert same(output.pictures[24], COMPUTED)
    assert output.chosen_options == {"msaa": "0", "noscreen": "true"}
    (launch,) = phone.launches()
    assert (launch["parameters"]["msaa"], launch["parameters"]["noscreen"]) == (0, True)
    assert phone.state() == before


@pytest.mark.android
def test_a_fatal_error_is_one_although_the_app_exits_0(phone, tmp_path):
    before = phone.state()

    with pytest.raises(StepError, match="stopped at call 5: Offscreen Framebuffer incomplete") as caught:
        replay("compute-pbuffer", tmp_path, options={"offscreen": "true"})

    assert "offscreen will fail" in caught.value.failure.cause
    finding = caught.value.failure.finding
    assert (finding.kind, finding.blame) == ("offscreen-zero-size", "config")
    assert len(phone.launches()) == 1
    assert phone.state() == before


@pytest.mark.parametrize("setting", [{"args": ("-noscreen",)}, {"env": {"A": "1"}}])
def test_what_the_app_cannot_be_given_is_refused(tmp_path, setting):
    request = request_for("window", tmp_path, backend=replace(ON_A_PHONE, **setting))
    with pytest.raises(StepError, match="takes no `args` and no `env`"):
        paretrace.launch(request, Places(trace="/a.pat", inputs="/in", output="/out"))
