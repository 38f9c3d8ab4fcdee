"""Captures on llvmpipe, and what the command does with its files."""

import gzip
import json
import shlex
import shutil
import signal
import subprocess

import pytest

from swapshot.host.processes import child
from swapshot.records.files import sha256_of
from tests.support.phone_jobs import CALL, CUBE, GOLDEN, SWAP
from tests.support.waiting import wait_until
from tests.support.workspace import BIN, LLVMPIPE

pytestmark = pytest.mark.renderdoc

PHONE_NAMES = ("--serial", "--package", "--activity", "--action")


@pytest.fixture(autouse=True)
def _workspace(capture):
    capture.configure(llvmpipe=LLVMPIPE)


def script(path, text):
    path.write_text(f"#!/bin/sh\n{text}\n")
    path.chmod(0o755)
    return str(path)


def repeat(manifest, folder):
    subprocess.run(["sh", "-ec", "\n".join(manifest["commandLines"])], cwd=folder, check=True)


def test_a_capture_is_validated_and_scored_and_its_commands_still_run(capture, tmp_path):
    assert capture("llvmpipe", "--golden", GOLDEN, "--target-call", CALL - 1, "--json") == 0, capture.err

    manifest = capture.manifest
    assert json.loads(capture.out) == manifest
    assert capture.files() == {"f.rdc", "f.rdc.json", "f.rdc.log", "f.rdc.actual.png", "f.rdc.diff.png"}
    assert (manifest["success"], manifest["deviceSerial"], manifest["trace"]) == (True, None, str(CUBE))
    assert [manifest[key] for key in ("targetSwap", "targetSwapCall", "captureFrame")] == [SWAP, CALL, SWAP]
    assert manifest["targetSwapMapping"] == "first-swap-after-call"
    assert manifest["output"] == manifest["capture"]["path"] == str(capture.rdc)
    assert (manifest["sha256"], manifest["byteSize"]) == (sha256_of(capture.rdc).upper(), capture.rdc.stat().st_size)
    for key, ending in {"log": "log", "actual": "actual.png", "diff": "diff.png"}.items():
        assert manifest[key] == f"{capture.rdc}.{ending}"
    assert (manifest["validation"]["verdict"], manifest["validation"]["frame"]) == ("valid", SWAP)
    assert manifest["validation"]["draws"] > 0
    assert (manifest["score"]["image"], manifest["score"]["threshold"]) == ("match", 0.99)

    repeat(manifest, tmp_path)
    assert sha256_of(next(capture.folder.rglob(f"*{CALL - 1}.png"))) == sha256_of(capture.folder / manifest["actual"])


def test_a_wrong_picture_is_no_failure_and_the_other_flags_take_effect(capture, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    packed = tmp_path / "cube.trace.gz"
    packed.write_bytes(gzip.compress(CUBE.read_bytes()))
    apitrace = script(tmp_path / "my-apitrace", f'touch {tmp_path}/used; exec {shutil.which("apitrace")} "$@"')
    flags = ["--trace", packed, "--golden", GOLDEN, "--ssim-threshold", 0.9999, "--apitrace", apitrace]
    flags += ["--target-call", CALL - 40, "--target-swap", SWAP, "--capture-frame", 5, "--soft-memory-limit", 256]

    assert capture("llvmpipe", *flags) == 0, capture.err

    manifest = capture.manifest
    assert capture.out == f"{capture.rdc}\n"
    assert "picture: mismatch" in capture.err
    assert (manifest["success"], manifest["score"]["image"]) == (True, "mismatch")
    assert "(below 0.9999)" in manifest["score"]["cause"]
    assert (manifest["targetSwap"], manifest["targetSwapMapping"]) == (SWAP, "explicit")
    assert manifest["validation"]["frame"] == 5
    assert "RENDERDOC_CAPOPTS=ababaaaaaaaaaaaaaaaaaaaaaaaaaaaaabaaaaaaaaabaaaa" in manifest["commands"][-1]
    assert (tmp_path / "used").exists()
    assert ".swapshot" not in capture.files()
    repeat(manifest, tmp_path)


def test_an_invalid_capture_fails_and_is_kept(capture):
    """The frame is left empty."""
    capture.configure(llvmpipe=LLVMPIPE | {"args": [f"--ignore-calls=290-{CALL - 1}"]})
    assert capture("llvmpipe", "--golden", CUBE) == 1

    manifest = capture.manifest
    assert (manifest["success"], manifest["kind"]) == (False, "capture-invalid")
    assert manifest["validation"]["verdict"] == "invalid"
    assert (manifest["score"]["image"], str(CUBE) in manifest["score"]["cause"]) == ("", True)
    assert manifest["sha256"] == sha256_of(capture.rdc).upper()


def test_an_earlier_capture_goes_only_on_request_and_its_success_does_not_outlive_a_failure(capture, tmp_path):
    earlier = {"f.rdc": "earlier", "f.rdc.json": '{"success": true}', "f.rdc.diff.png": "earlier"}
    for name, text in earlier.items():
        (capture.folder / name).write_text(text)

    assert capture("llvmpipe") == 2
    assert "--overwrite" in capture.err
    assert {name: (capture.folder / name).read_text() for name in capture.files()} == earlier

    assert capture("llvmpipe", "--overwrite", "--trace", "absent.trace") == 1
    assert (capture.manifest["success"], capture.manifest["targetCall"]) == (False, CALL)
    assert capture.manifest["error"] == f"{capture.folder}/absent.trace does not exist."
    assert (capture.files(), capture.rdc.read_text()) == ({"f.rdc", "f.rdc.json"}, "earlier")

    capture.configure(llvmpipe={"program": script(tmp_path / "hang", "exec sleep 600")})
    assert capture("llvmpipe", "--overwrite", "--capture-timeout", 0.2, "--json") == 1
    manifest = capture.manifest
    assert json.loads(capture.out) == manifest
    assert (manifest["success"], manifest["targetSwap"], manifest["captureFrame"]) == (False, SWAP, SWAP)
    assert "timed out after 0.2 s" in manifest["error"]
    assert str(tmp_path / "hang") in manifest["commands"][-1]
    assert capture.files() == {"f.rdc.json", "f.rdc.log"}


def test_a_killed_capture_leaves_a_failure_and_the_next_one_tidies_up(capture, tmp_path):
    started = tmp_path / "started"
    capture.configure(hang={"program": script(tmp_path / "hang", f"touch {shlex.quote(str(started))}; exec sleep 600")})
    (capture.folder / "f.rdc.json").write_text('{"success": true}')

    with child([str(BIN / "swapshot"), *capture.arguments("hang")]) as first:
        wait_until(started.exists)
        assert capture("hang") == 2
        assert "another capture is at work" in capture.err
        first.send_signal(signal.SIGKILL)
        first.wait()

    assert (capture.manifest["success"], capture.manifest["kind"]) == (False, "interrupted")
    assert capture("hang", "--target-call", 10**6) == 1
    assert capture.manifest["kind"] == "target-past-end"
    assert capture("hang", "--trace-file", "a.trace") == 1
    assert capture.manifest["remedy"] == "Leave out --trace-file."
    assert capture.files() == {"f.rdc.json"}


@pytest.mark.parametrize(
    ("backend", "flags", "said"),
    [
        *(
            ("llvmpipe", [flag, "1"], f"{flag} does not apply, because llvmpipe runs on this machine")
            for flag in (*PHONE_NAMES, "--local-port", "--target-ident", "--connect-timeout")
        ),
        *(
            ("llvmpipe", [flag], f"{flag} does not apply")
            for flag in ("--no-setup-renderdoc", "--keep-device-files", "--keep-device-state")
        ),
        ("llvmpipe", ["--width", "64"], "--width does not apply"),
        ("llvmpipe", ["--ssim-threshold", "0"], "add --golden"),
        ("llvmpipe", ["--capture-timeout", "nan"], "--capture-timeout"),
        ("llvmpipe", ["--apitrace", "absent"], "--apitrace: absent was not found"),
        ("llvmpipe", ["--golden", "f.rdc.actual.png"], "would replace its own input"),
        ("llvmpipe", ["--output", "config"], "is a folder"),
        ("llvmpipe", ["--output", "\udcff.rdc"], "--output is not UTF-8"),
        ("llvmpip", [], "did you mean 'llvmpipe'"),
        ("DirectGLES", ["--package", "a b"], "--package: 'a b' is not a package name"),
    ],
)
def test_bad_usage_changes_nothing(capture, backend, flags, said):
    assert capture(backend, *flags) == 2
    assert said in capture.err
    assert capture.files() == set()
