"""The steps pull_capture and validate_capture, for captures made on a rig phone."""

import json
import socket
from pathlib import Path

import pytest
from msgspec.structs import replace

from swapshot.captures import validate as validation
from swapshot.captures.validate import validate
from swapshot.plan import pools
from swapshot.records.errors import StepError
from swapshot.records.files import read_json, sha256_of
from swapshot.records.outputs import CaptureRecord
from swapshot.records.phones import Phones
from swapshot.renderdoc.examine import examine
from swapshot.replayers.mobilegl import adapter as mobilegl
from tests.support.phone_jobs import CALL, CUBE, SWAP, backend
from tests.support.replays import capture, pull
from tests.support.rig.phone import CAPTURES, renderdoc_apk

pytestmark = [pytest.mark.android, pytest.mark.renderdoc]

PULL = "raw:cat /data/local/tmp/swapshot/captures"


def captured(folder, on):
    return capture(CUBE, on, call=CALL, folder=str(folder))


def failure_of(step, spec):
    with pytest.raises(StepError) as raised:
        step(spec)
    return raised.value.failure


def is_lost(spec):
    return pools.survey(Phones(), mobilegl).lost(read_json(spec.capture_record, CaptureRecord))


def test_a_pull_that_is_cut_or_stalls_is_redone_without_a_replay(phone, tmp_path):
    before = phone.state()
    spec = captured(tmp_path, backend())
    (on_phone,) = phone.files(CAPTURES)
    sha256 = sha256_of(on_phone)

    for how, cause in (("cut", "was lost"), ("stall", "stopped answering")):
        phone.break_link(how, at=PULL, after=5000)
        failure = failure_of(pull, replace(spec, backend=backend(link_timeout=2)))
        assert (failure.finding.kind, failure.finding.blame) == ("device-unreachable", "device")
        assert cause in failure.cause
        assert list(tmp_path.glob("*capture.rdc*")) == []
        phone.unplug()
        assert "the phone that made it" in failure_of(pull, spec).cause
        assert not is_lost(spec)
        phone.mend()
    assert not is_lost(spec)

    phone.break_link("cut", at=PULL, after=5000, lasting=False)
    record = pull(spec)

    assert record.sha256 == sha256 == sha256_of(Path(spec.rdc))
    manifest = json.loads((tmp_path / "capture.rdc.json").read_text())
    assert (manifest["deviceSerial"], manifest["retraceResult"]["compared"]) == (phone.serial, False)
    assert len(phone.launches()) == 1
    assert phone.files(CAPTURES) == []
    assert phone.state() == before

    verdict = validate(spec)
    assert (verdict.verdict, verdict.api, verdict.frame) == ("valid", "OpenGLES", SWAP)
    assert verdict.thumbnail_ssim > 0.99
    assert len(phone.launches()) == 1  # it was validated here


def test_a_capture_that_changed_or_went_needs_a_new_replay(phone, tmp_path):
    spec = captured(tmp_path, backend())
    (on_phone,) = phone.files(CAPTURES)
    on_phone.write_bytes(on_phone.read_bytes()[::-1])
    failure = failure_of(pull, spec)
    assert (failure.finding.kind, "SHA-256 differs" in failure.cause) == ("capture-missing", True)

    phone.shell(f"touch -d '2001-01-01 00:00:00' /{CAPTURES}/*")
    pools.restore(Phones())
    assert is_lost(spec)
    failure = failure_of(pull, spec)
    assert (failure.finding.kind, "is gone" in failure.cause) == ("capture-missing", True)
    assert not Path(spec.rdc).exists()


@pytest.mark.lavapipe
def test_vulkan_is_validated_on_its_phone_and_a_lost_link_is_no_verdict(phone, tmp_path):
    before = phone.state()
    spec = captured(tmp_path, backend("DirectVulkan"))
    pull(spec)

    phone.break_link("cut", at="RDOC\0", after=5000, lasting=False)
    verdict = validate(spec)
    assert (verdict.verdict, verdict.api, verdict.frame) == ("valid", "Vulkan", SWAP)
    assert verdict.validated_on == phone.serial
    assert verdict.draws > 0
    assert len(phone.launches()) == 1 + 2
    assert phone.launches()[-1]["may_manage_files"]
    assert phone.state() == before

    phone.install(renderdoc_apk(version=141))
    verdict = validate(spec)
    assert verdict.verdict == "unverified"
    assert "it has RenderDoc 1.41 and this machine has 1.24" in verdict.note

    phone.unplug()
    verdict = validate(spec)
    assert (verdict.verdict, f"Phone {phone.serial} is not attached" in verdict.note) == ("unverified", True)


def test_gles_falls_back_to_the_phone_when_this_machine_cannot_replay_it(phone, tmp_path, monkeypatch):
    spec = captured(tmp_path, backend())
    pull(spec)

    def examine_with_no_local_driver(*arguments, remote, env, **others):
        no_driver = {} if remote else {"__EGL_VENDOR_LIBRARY_FILENAMES": "/none", "DISPLAY": ""}
        return examine(*arguments, remote=remote, env=env | no_driver, **others)

    monkeypatch.setattr(validation, "examine", examine_with_no_local_driver)
    verdict = validate(spec)
    assert (verdict.verdict, verdict.validated_on) == ("valid", phone.serial)

    phone.unplug()
    verdict = validate(spec)
    assert (verdict.verdict, f"cannot replay it on {socket.gethostname()}" in verdict.note) == ("unverified", True)
