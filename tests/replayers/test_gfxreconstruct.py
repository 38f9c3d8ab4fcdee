"""The real gfxrecon-replay, which exits with 0 after most mistakes."""

import pytest

from swapshot.records.errors import StepError
from swapshot.records.outputs import TraceFacts
from swapshot.records.specs import Backend
from swapshot.replayers import policy
from swapshot.replayers.gfxreconstruct.flags import flags_for
from swapshot.replayers.protocol import Request, Shot
from tests.support.vulkan import FRAMES, GFXR

pytestmark = [pytest.mark.gfxreconstruct, pytest.mark.usefixtures("x_display")]

FACTS = TraceFacts(format="gfxreconstruct", sha256="", size=0, api="vulkan", window_system="")


def request(folder, content=GFXR, swap=2, capture_frame=None, **keys):
    if content is not None:
        (folder / "some.gfxr").write_bytes(content)
    return Request(
        backend=Backend(name="lavapipe", replayer="gfxreconstruct", capture_api="vulkan", **keys),
        trace=folder / "some.gfxr",
        facts=FACTS,
        shots=(Shot(7, swap),),
        folder=folder / "replay",
        log=folder / "replay.log",
        capture_frame=capture_frame,
        timeout=60,
    )


def failure_of(folder, **keys):
    with pytest.raises(StepError) as error:
        policy.run(request(folder, **keys))
    return error.value.failure


def wrapped(folder, before):
    (program := folder / "wrapper").write_text(f'#!/bin/sh\n{before}\nexec gfxrecon-replay "$@"\n')
    program.chmod(0o755)
    return str(program)


def test_the_driver_is_seen_in_the_replays_process(tmp_path):
    attempt = policy.run(request(tmp_path))
    assert attempt.renderer.startswith("llvmpipe")
    assert "libvulkan_lvp.so" in str(attempt.driver)
    assert list(attempt.output.pictures) == [7]
    assert failure_of(tmp_path, renderer="AMD").finding.kind == "wrong-renderer"


@pytest.mark.parametrize(
    ("keys", "kind"),
    [
        ({"content": GFXR[: len(GFXR) // 2], "swap": FRAMES - 1}, "trace-damaged"),
        ({"content": GFXR[:20_000]}, "trace-damaged"),
        ({"content": b""}, "trace-damaged"),
        ({"content": b"no capture at all, but long enough"}, "trace-damaged"),
        ({"content": None}, "trace-unreadable"),
        ({"args": ("--gpu", "3")}, "gpu-absent"),
        ({"env": {"VK_ICD_FILENAMES": "/dev/null"}}, "gpu-absent"),
        ({"args": ("--no-such-flag",)}, "bad-option"),
        ({"args": ("--screenshots", "0")}, "bad-option"),
        ({"args": ("--screenshot-dir", "/no/such/folder")}, "bad-option"),
        ({"env": {"DISPLAY": ":9999"}}, "no-display"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_each_failure_is_explained(tmp_path, keys, kind):
    assert failure_of(tmp_path, **keys).finding.kind == kind


def test_a_frame_past_the_end_is_no_pass(tmp_path):
    assert "left no picture of swap 50" in failure_of(tmp_path, swap=50).cause


def test_a_removed_extension_is_told_and_a_dropped_command_is_an_error(tmp_path):
    says = "echo '[gfxrecon] WARNING - Extension VK_EXT_multi_draw, which is not supported by the replay device'"
    (warning,) = policy.run(request(tmp_path, program=wrapped(tmp_path, says), renderer="llvmpipe")).output.warnings
    assert "VK_EXT_multi_draw was recorded" in warning

    says = "echo '[gfxrecon] WARNING - Unsupported function vkCmdDrawMultiEXT was called, resulting in no-op behavior.'"
    program = wrapped(tmp_path, says)
    assert failure_of(tmp_path, program=program).finding.kind == "feature-missing"
    capture = policy.run(request(tmp_path, program=program, capture_frame=2)).capture
    assert (capture.state, "vkCmdDrawMultiEXT" in capture.note) == ("unsupported", True)


def test_the_flags_follow_the_help_of_a_later_release(tmp_path):
    assert "1-4" in flags_for(request(tmp_path))
    later = wrapped(tmp_path, "echo '--quit-after-frame N --swapchain offscreen --measurement-file F'; exit")
    flags = " ".join(flags_for(request(tmp_path, program=later)))
    assert "--quit-after-frame 3 " in flags
    assert "--swapchain offscreen" in flags
    assert "--measurement-frame-range" not in flags
