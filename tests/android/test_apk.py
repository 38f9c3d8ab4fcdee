"""A backend's `apk` as a pattern."""

from pathlib import Path

import pytest

from swapshot.plan.apks import find_apk
from swapshot.records.files import sha256_of
from swapshot.records.hashes import FileHashes
from tests.support import phone_jobs
from tests.support.demo import CUBE
from tests.support.rig.phone import MOBILEGL, apk_text
from tests.support.workspace import Workspace, row


@pytest.fixture
def find(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def find(pattern, files):
        for name, content in files.items():
            Path(name).parent.mkdir(parents=True, exist_ok=True)
            Path(name).write_text(content)
        return find_apk(pattern, FileHashes())

    return find


@pytest.mark.parametrize(
    ("pattern", "files", "chosen"),
    [
        ("a[1].apk", {"a[1].apk": "x", "a1.apk": "y"}, "a[1].apk"),
        ("a*.apk", {"a*.apk": "x", "ab.apk": "y"}, "a*.apk"),
        ("out/**/*.apk", {"out/x/y/a.apk": "x", "out/folder.apk/z": "y"}, "out/x/y/a.apk"),
        ("*.apk", {"b.apk": "x", "a.apk": "x"}, "a.apk"),
        ("*.apk", {"a\udcff.apk": "x", "b.apk": "x"}, "b.apk"),
    ],
)
def test_one_build_is_used(find, pattern, files, chosen):
    assert find(pattern, files) == (chosen, sha256_of(Path(chosen)), "")


def test_a_tilde_is_the_users_home(find, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    assert find("~/out/*.apk", {"out/a.apk": "x"}).path == str(tmp_path / "out/a.apk")


@pytest.mark.parametrize(
    ("pattern", "files", "said"),
    [
        ("a.apk", {}, "'a.apk' cannot be read. Build it"),
        ("out", {"out/a.apk": "x"}, "'out' cannot be read"),
        ("*.apk", {"a.zip": "x"}, "no file matches '*.apk'"),
        ("*.apk", {"a.apk": "x", "b.apk": "y", "c.apk": "x"}, "2 different builds: a.apk = c.apk, b.apk. Delete"),
        ("*.apk", {"a\udcff.apk": "x"}, "is not UTF-8"),
    ],
)
def test_no_build_is_guessed(find, pattern, files, said):
    found = find(pattern, files)
    assert (found.path, found.sha256) == (pattern, "")
    assert said in found.mistake


@pytest.mark.renderdoc
@pytest.mark.android
@pytest.mark.slow
def test_every_command_takes_a_pattern_and_a_new_name_repeats_nothing(phone, tmp_path):
    workspace = Workspace(tmp_path / "a [work] space")
    workspace.configure({"DirectGLES": {"replayer": "mobilegl", "devices": "any", "apk": "build/*.apk"}})
    workspace.table(row(CUBE))
    capture = ["capture", "--backend", "DirectGLES", "--trace", phone_jobs.CUBE, "--target-call", "318"]
    capture += ["--output", "one.rdc"]

    def said(*arguments, code=0):
        return " ".join(workspace.swapshot(*arguments, code=code).split())

    first = workspace.write("build/trace-1a.apk", apk_text(version=2))
    assert "installs build/trace-1a.apk" in said("devices")
    assert "installs build/trace-1a.apk" in said("doctor")
    said("run")
    assert phone.path(f"data/app/{MOBILEGL}/base.apk").read_text() == first.read_text()
    launches = len(phone.launches())

    second = workspace.write("build/trace-2b.apk", apk_text(version=3))
    for arguments, code in [(["run"], 2), (["doctor"], 1), (["devices"], 0), (capture, 1)]:
        text = said(*arguments, code=code)
        assert text.count("config/config.yaml: backends.DirectGLES.apk: 'build/*.apk' matches 2") == 1
        assert "build/trace-1a.apk, build/trace-2b.apk" in text
        assert "next replay installs" not in text

    second.unlink()
    renamed = first.rename(first.with_name("trace-3c.apk"))
    said("run")
    assert (len(phone.launches()), workspace.statuses()) == (launches, {"cube/DirectGLES": "pass"})

    renamed.write_text(apk_text(version=4))
    said(*capture)
    assert phone.path(f"data/app/{MOBILEGL}/base.apk").read_text() == renamed.read_text()
