import json
import shlex
import subprocess
from pathlib import Path

import pytest

from swapshot.captures.manifest import describe_failure
from swapshot.captures.validate import validate
from swapshot.records.errors import Failure, Finding, StepError
from swapshot.records.files import read_json, sha256_of
from swapshot.records.outputs import Capture, PullRecord, ValidateRecord
from tests.support.demo import SKYLINE, TARGET_SWAP
from tests.support.replays import amend, capture, made_for, pull
from tests.support.scripts import command_for

ALWAYS = {"success", "deviceSerial", "backend", "targetCall", "targetSwap", "captureFrame", "output", "commands"}


@pytest.fixture
def spec(in_tmp):
    return capture(SKYLINE.unpack(in_tmp), call=SKYLINE.target)


@pytest.mark.renderdoc
def test_the_capture_is_moved_and_described(spec):
    record = pull(spec)
    rdc = Path(spec.rdc)
    assert record == PullRecord(rdc=spec.rdc, byte_size=rdc.stat().st_size, sha256=sha256_of(rdc))
    assert list(Path().rglob("*.rdc")) == [rdc]

    manifest = json.loads(Path(f"{rdc}.json").read_text())
    assert manifest.keys() >= ALWAYS | {"retraceResult", "formatVersion", "chosenOptions", "warnings"}
    assert manifest["success"] is True
    assert (manifest["targetCall"], manifest["targetSwapCall"]) == (SKYLINE.target, SKYLINE.swaps[TARGET_SWAP])
    assert manifest["targetSwapMapping"] == "first-swap-after-call"
    assert manifest["capture"].keys() == {"captureId", "path", "frame", "byteSize", "api", "local"}
    assert (manifest["capture"]["frame"], manifest["capture"]["api"]) == (TARGET_SWAP, "OpenGLES")
    assert (manifest["byteSize"], manifest["sha256"]) == (record.byte_size, record.sha256.upper())
    assert [shlex.split(line) for line in manifest["commandLines"]] == manifest["commands"]

    assert pull(spec) == record, "a second pull finds the file in place"

    picture = Path(f"pair/capture/call-{made_for(spec).target.stop_call:010}.png")
    picture.unlink()
    subprocess.run(manifest["commandLines"][-1], shell=True, check=True, capture_output=True)
    assert picture.is_file()


@pytest.mark.renderdoc
def test_a_file_that_is_altered_or_gone_is_not_delivered(spec):
    source = Path(made_for(spec).capture.path)
    source.write_bytes(source.read_bytes()[::-1])
    for cause in ("SHA-256 differs", "is gone"):
        with pytest.raises(StepError, match=cause) as error:
            pull(spec)
        assert error.value.failure.finding.kind == "capture-missing"
        assert not Path(spec.rdc).exists()


def test_states_without_a_file(spec):
    for state in ("unsupported", "off"):
        amend(spec, capture=Capture(state=state, note="Why."))
        assert pull(spec) == PullRecord()
        assert (validate(spec).verdict, validate(spec).note) == ("unsupported", "Why.")
    with pytest.raises(StepError, match="Why"):
        pull(spec, required=True)


@pytest.mark.renderdoc
def test_both_scripts(spec):
    Path(spec.rdc).write_text("the capture of an earlier replay")
    for name in ("pull_capture", "validate_capture"):
        subprocess.run(command_for(name, spec), check=True)
    assert read_json(spec.record, ValidateRecord).verdict == "valid"


def test_the_manifest_of_a_failure():
    failure = Failure(cause="It broke.", finding=Finding(kind="unknown", blame="unknown"), commands=("run 'a b'",))
    manifest = json.loads(json.dumps(describe_failure(Path("frame.rdc"), "llvmpipe", failure)))
    assert manifest.keys() >= ALWAYS
    assert (manifest["success"], manifest["error"], manifest["commands"]) == (False, "It broke.", [["run", "a b"]])
