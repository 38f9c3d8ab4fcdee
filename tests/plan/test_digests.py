"""Every column and key, held against the steps that a change of it must redo."""

import shutil

import pytest
import yaml

from swapshot.corpus.case import COLUMNS
from swapshot.corpus.download_settings import DownloadKeys
from swapshot.corpus.settings import BackendSettings, LimitKeys, RenderDocKeys, Settings
from swapshot.plan.plan import make_plan
from tests.support.demo import SKYLINE
from tests.support.workspace import LLVMPIPE, row

NOTHING = set()
SCORE = {"score"}
VALIDATION = {"validate_capture"}
CAPTURE = {"capture", "pull_capture", *VALIDATION}
REPLAY = {"replay", *SCORE, *CAPTURE}
MAPPING = {"map_swap", *REPLAY}
EVERYTHING = {"unpack", *MAPPING}

CASE = {
    "name": ("renamed", REPLAY),  # its folder is another
    "trace": ("examples/traces/cube.trace", EVERYTHING),
    "trace_sha256": ("0" * 64, EVERYTHING),  # not the file's; that one changes nothing
    "trace_file": ("bloom.trace", MAPPING),
    "target_call": (500, MAPPING),
    "target_swap": (3, MAPPING),
    "capture_frame": (3, CAPTURE),
    "golden": ("examples/goldens/cube.png", SCORE),
    "checksum": ("0" * 32, SCORE),
    "backends": ("one", NOTHING),
    "metric": ("ssim_global", SCORE),
    "threshold": (0.5, SCORE),
    "tile_threshold": (0.5, SCORE),
    "tolerance": ("exact", SCORE),
    "fuzz": (3, SCORE),
    "max_pixels": (3, SCORE),
    "crop": ("8x8+0+0", SCORE),
    "ignore": ("8x8+0+0", SCORE),
    "capture": ("on-failure", NOTHING),
    "expect": ("fail", NOTHING),
    "expect_kind": ("driver-crash", NOTHING),
    "env": ("OWN=1", REPLAY),
    "reason": ("why", NOTHING),
    "timeout": (5, NOTHING),
    "width": (64, REPLAY),
    "height": (64, REPLAY),
    "tags": ("nightly", NOTHING),
    "options": ("itrp_fix=true", REPLAY),
}
RENDERDOC = {
    "renderdoc.folder": ("nowhere", CAPTURE),
    "renderdoc.module": ("nowhere", CAPTURE),
    "renderdoc.python": ("/usr/bin/python3", NOTHING),
    "renderdoc.library": ("other/librenderdoc.so", CAPTURE),
    "renderdoc.vulkan_icd": ("other/icd.json", VALIDATION),
    "renderdoc.remote": ("127.0.0.1:1", VALIDATION),
}
LOCAL = {
    "replayer": ("mobilegl", REPLAY),
    "program": ("other/replayer", REPLAY),
    "env": ({"GALLIUM_DRIVER": "llvmpipe", "OWN": "1"}, REPLAY),
    "args": (["--sb"], REPLAY),
    "renderer": ("llvm", REPLAY),
    "optional": (True, NOTHING),
    "watch": (["other"], REPLAY),
    "forbid_log": (["Fatal"], NOTHING),
    "require_log": (["ready"], NOTHING),
    "capture": ("always", NOTHING),
    "capture_api": ("gl", CAPTURE),
    "frame_offset": (-1, CAPTURE),
    "soft_memory_limit": (64, CAPTURE),
    "resources": ({"mem_mb": 500}, NOTHING),
    **RENDERDOC,
}
PHONE = {
    "mode": ("DirectVulkan", REPLAY),
    "apk": ("other/replayer", REPLAY),
    "package": ("org.other", REPLAY),
    "activity": (".Other", REPLAY),
    "action": ("GO", REPLAY),
    "devices": (["serial"], NOTHING),
    "adb_server": ("127.0.0.1:2", NOTHING),
    "cache_gb": (1, NOTHING),
    "copy_trace": (True, NOTHING),
    "link_timeout": (1, NOTHING),
    "capture_timeout": (1, NOTHING),
    "min_battery": (1, NOTHING),
    "max_celsius": (1, NOTHING),
    "rest_timeout": (1, NOTHING),
}
TOP = {
    "cases": ("other/cases.csv", NOTHING),
    "defaults": ({"threshold": 0.5}, SCORE),
    "reference": ("one", NOTHING),
    "mirror": ("http://127.0.0.1:1/", NOTHING),
    "downloads.cache_gb": (1, NOTHING),
    "downloads.timeout": (1, NOTHING),
    "downloads.tokens": ({"http://127.0.0.1:1/": {"variable": "TOKEN"}}, NOTHING),
    "limits.download_bytes": (1, NOTHING),
    "custom": ({"own": 1}, NOTHING),
    **{f"limits.{key}": (10**7, NOTHING) for key in ("unpacked_bytes", "archive_members", "image_pixels", "log_bytes")},
    **RENDERDOC,
}
HERE = {**LLVMPIPE, "mode": "DirectGLES", "capture_api": "vulkan"}
ON_A_PHONE = {"replayer": "mobilegl", "mode": "DirectGLES", "devices": "any", "adb_server": "127.0.0.1:1"}


@pytest.fixture
def steps(workspace, monkeypatch, x_display):
    monkeypatch.chdir(workspace.root)
    workspace.write("other/replayer", "#!/bin/sh\n").chmod(0o755)
    for name in ("librenderdoc.so", "icd.json"):
        workspace.write(f"other/{name}", "another")

    def plan(backend, cells=(), settings=()):
        workspace.table(row(SKYLINE) | dict(cells))
        shutil.copy("config/cases.csv", "other")
        workspace.write("config/config.yaml", yaml.safe_dump({"backends": {"one": backend}, **dict(settings)}))
        (pair,) = make_plan().pairs
        return {(spec.step, spec.record, spec.digest) for spec in pair.steps.all()}

    return plan


def redone(before, after):
    return {step for step, _, _ in after - before}


def with_key(keys, dotted, value):
    outer, _, inner = dotted.partition(".")
    return keys | {outer: {inner: value} if inner else value}


def test_every_column_and_key_is_listed():
    def keys_of(model):
        nested = {"renderdoc": RenderDocKeys, "limits": LimitKeys, "downloads": DownloadKeys}
        inner = {f"{key}.{own}" for key in nested.keys() & model.model_fields for own in nested[key].model_fields}
        return inner | model.model_fields.keys() - nested.keys()

    assert CASE.keys() == set(COLUMNS)
    assert LOCAL.keys() | PHONE.keys() == keys_of(BackendSettings)
    assert TOP.keys() == keys_of(Settings) - {"backends"}


def test_columns(steps):
    before = steps(ON_A_PHONE)
    found = {key: redone(before, steps(ON_A_PHONE, cells={key: value})) for key, (value, _) in CASE.items()}
    assert found == {key: expected for key, (_, expected) in CASE.items()}


@pytest.mark.parametrize(("backend", "table"), [(HERE, LOCAL), (ON_A_PHONE, PHONE)], ids=["here", "on a phone"])
def test_keys_of_a_backend(steps, backend, table):
    before = steps(backend)
    found = {key: redone(before, steps(with_key(backend, key, value))) for key, (value, _) in table.items()}
    assert found == {key: expected for key, (_, expected) in table.items()}


def test_keys_at_the_top(steps):
    before = steps(HERE)
    found = {key: redone(before, steps(HERE, settings=with_key({}, key, value))) for key, (value, _) in TOP.items()}
    assert found == {key: expected for key, (_, expected) in TOP.items()}


def test_turning_capture_on_adds_only_its_own_steps(steps):
    assert redone(steps(HERE, cells={"capture": "never"}), steps(HERE)) == CAPTURE


def test_a_flaky_row_is_replayed_for_another_golden(steps):
    flaky = steps(HERE, cells={"expect": "flaky"})
    assert redone(steps(HERE), flaky) == REPLAY
    assert redone(flaky, steps(HERE, cells={"expect": "flaky", "golden": "examples/goldens/cube.png"})) == REPLAY
