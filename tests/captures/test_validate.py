"""Real captures, judged by the real RenderDoc."""

import socket
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from msgspec.structs import replace

from swapshot.captures.validate import validate
from swapshot.host.processes import child
from swapshot.images.files import load_rgb, save_png
from swapshot.records.errors import StepError
from swapshot.records.files import sha256_of, write_json
from swapshot.records.specs import RenderDocSettings
from swapshot.renderdoc.examine import examine
from tests.support.demo import BLOOM, CUBE, SKYLINE, TARGET_SWAP
from tests.support.replays import (
    LLVMPIPE,
    ZINK,
    amend,
    capture,
    capture_taken_for_the_targets,
    made_for,
    pull,
    script,
    verdict_on,
)

pytestmark = pytest.mark.renderdoc


@pytest.fixture
def cube():
    spec = capture(CUBE.path, call=CUBE.target)
    pull(spec)
    return spec


def with_settings(spec, **settings):
    return replace(spec, backend=replace(spec.backend, renderdoc=RenderDocSettings(**settings)))


def made_as(spec, content):
    """As if RenderDoc had written these bytes, so that the hash does not give them away."""
    rdc = Path(spec.rdc)
    rdc.write_bytes(content)
    amend(spec, capture=replace(made_for(spec).capture, byte_size=len(content), sha256=sha256_of(rdc)))


def of_another_frame(backend, offset):
    """A capture that has the right number and the wrong content, as when a swap is not counted."""
    return capture_taken_for_the_targets(CUBE.path, backend, CUBE.target, TARGET_SWAP + offset)


@pytest.mark.parametrize(
    ("demo", "backend", "api", "draws", "passes"),
    [
        (CUBE, LLVMPIPE, "OpenGLES", 7, 1),
        (BLOOM, LLVMPIPE, "OpenGL", 6, 4),
        (SKYLINE, LLVMPIPE, "OpenGLES", 47, 1),  # its target is in the middle of the frame
        pytest.param(BLOOM, ZINK, "Vulkan", 6, 4, marks=pytest.mark.lavapipe),
    ],
)
def test_valid(in_tmp, demo, backend, api, draws, passes):
    record = verdict_on(capture(demo.unpack(in_tmp), backend, call=demo.target))
    assert (record.verdict, record.note, record.frame, record.api) == ("valid", "", TARGET_SWAP, api)
    assert (record.draws, record.passes) == (draws, passes)
    assert record.events > draws
    assert record.thumbnail_ssim == 1
    assert record.capture_ssim > 0.99
    assert Path(record.thumbnail).is_file()


@pytest.mark.parametrize(("backend", "offset"), [(LLVMPIPE, -1), (LLVMPIPE, 1), (ZINK, -1)])
def test_a_neighbouring_frame_is_not_valid(backend, offset):
    record = verdict_on(of_another_frame(backend, offset))
    assert record.verdict == "unverified"
    assert f"not the picture at swap {TARGET_SWAP}" in record.note


@pytest.mark.parametrize(
    ("frame", "verdict", "words"),
    [(TARGET_SWAP, "valid", "shows the picture at the target swap"), (3, "unverified", "is not the target's")],
)
def test_a_frame_that_the_user_names_is_obeyed_and_fails_nothing(frame, verdict, words):
    record = verdict_on(capture(CUBE.path, call=CUBE.target, capture_frame=frame))
    assert (record.frame, record.verdict) == (frame, verdict)
    assert words in record.note
    assert not record.fails(must_be_valid=True)


def test_a_capture_that_replays_to_another_picture_is_unverified():
    """A picture taken in an earlier frame makes RenderDoc lose the cube's texture."""
    record = verdict_on(capture(CUBE.path, replace(LLVMPIPE, args=("-S", str(CUBE.swaps[2]))), call=CUBE.target))
    assert (record.verdict, record.thumbnail_ssim) == ("unverified", 1)
    assert record.capture_ssim < 0.9
    assert "replays it to a wrong picture" in record.note


def test_a_contexts_first_frame_is_unverified():
    record = verdict_on(capture(CUBE.path, swap=0))
    assert record.verdict == "unverified"
    assert "back buffer of 1x1" in record.note


def test_without_a_picture_at_the_swap_nothing_is_valid(cube):
    amend(cube, swap_picture="")
    assert validate(cube).verdict == "unverified"


def test_a_scored_picture_that_differs_from_the_captured_one_is_noted(cube):
    def note_beside(picture):
        scored = replace(made_for(cube), actual=str(picture), actual_sha256=sha256_of(picture))
        write_json(Path("replay.json"), scored)
        record = validate(replace(cube, replay_record="replay.json"))
        assert record.verdict == "valid"
        return record.note

    pixels = load_rgb(Path(made_for(cube).actual))
    save_png(Path("same.png"), pixels)
    pixels[:2, :3] ^= 255
    save_png(Path("other.png"), pixels)
    assert note_beside(Path("same.png")) == ""
    assert note_beside(Path("other.png")) == "Pixels that differ from the scored picture under RenderDoc: 6."


def test_another_frame_number_and_api(cube):
    amend(cube, capture_frame=3)
    record = validate(replace(cube, backend=replace(LLVMPIPE, capture_api="vulkan")))
    assert record.verdict == "invalid"
    assert "frame 8, but frame 3" in record.note
    assert "OpenGLES, but Vulkan" in record.note


def test_a_frame_that_does_nothing_is_invalid():
    nothing = {"ignore-calls": f"{CUBE.swaps[TARGET_SWAP - 1] + 1}-{CUBE.target - 1}"}
    record = verdict_on(capture(CUBE.path, call=CUBE.target, options=nothing))
    assert (record.verdict, record.note.partition(".")[0]) == ("invalid", "It holds no draw, clear or dispatch")


def test_a_high_severity_message_is_invalid(cube, monkeypatch):
    """No trace at hand makes RenderDoc report one, so one is added to what it really says."""

    def with_a_message(*arguments, **options):
        seen = examine(*arguments, **options)
        return replace(seen, replay=replace(seen.replay, messages=("Device lost.",)))

    monkeypatch.setattr("swapshot.captures.validate.examine", with_a_message)
    record = validate(cube)
    assert (record.verdict, record.messages) == ("invalid", ("Device lost.",))


def test_a_file_that_changed_after_the_pull_is_invalid(cube):
    rdc = Path(cube.rdc)
    content = rdc.read_bytes()
    middle = len(content) // 2
    for changed, note in ((content[:middle], "bytes"), (content[:middle] + b"?" * 64 + content[middle + 64 :], "SHA")):
        rdc.write_bytes(changed)
        record = validate(cube)
        assert record.verdict == "invalid"
        assert note in record.note


def test_a_file_that_was_made_cut_is_invalid_even_without_renderdoc(cube):
    content = Path(cube.rdc).read_bytes()
    for length in (0, 20, 5000, len(content) // 2, len(content) - 1):
        made_as(cube, content[:length])
        assert validate(with_settings(cube, module="nowhere")).verdict == "invalid"
    made_as(cube, content)
    assert validate(with_settings(cube, module="nowhere")).verdict == "unverified"


def test_a_file_that_does_not_replay_is_invalid_unless_another_version_wrote_it(cube):
    content = bytearray(Path(cube.rdc).read_bytes())
    frame_data = int.from_bytes(content[12:16], "little") + 200
    content[frame_data : frame_data + 2000] = bytes(2000)
    made_as(cube, content)
    assert validate(cube).verdict == "invalid"

    content[16:32] = b"1.99 abcdef".ljust(16, b"\0")
    made_as(cube, content)
    record = validate(cube)
    assert record.verdict == "unverified"
    assert "written by RenderDoc 1.99" in record.note


def test_without_lavapipe_vulkan_is_unverified_and_the_frame_is_still_checked(monkeypatch):
    monkeypatch.setattr(sys, "prefix", "/nowhere")
    record = verdict_on(capture(CUBE.path, ZINK, call=CUBE.target, folder="right"))
    assert (record.verdict, record.draws, record.thumbnail_ssim) == ("unverified", None, 1)
    assert "conda-forge" in record.note
    assert "thumbnail is not the picture" in verdict_on(of_another_frame(ZINK, 1)).note


def test_a_machine_that_cannot_replay_does_not_blame_the_file(cube):
    record = validate(replace(cube, backend=replace(LLVMPIPE, env={"GALLIUM_DRIVER": "none-such"})))
    assert record.verdict == "unverified"


def test_a_timeout_is_no_verdict(cube):
    hanging = with_settings(cube, python=script("python", "#!/bin/sh\nsleep 600"))
    with pytest.raises(StepError, match="timed out"):
        validate(replace(hanging, timeout=0.2))


@pytest.fixture
def server():
    with socket.create_server(("127.0.0.1", 0)) as placeholder:
        port = placeholder.getsockname()[1]
    argv = ["renderdoccmd", "remoteserver", "-h", "127.0.0.1", "-p", str(port)]
    with child(argv, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        while process.poll() is None:
            with socket.socket() as knock:
                if knock.connect_ex(("127.0.0.1", port)) == 0:
                    break
            time.sleep(0.05)
        yield f"127.0.0.1:{port}", process


def test_a_remote_server_serves_two_validations_in_turn(cube, server):
    address, process = server
    here = validate(cube)
    specs = [replace(with_settings(cube, remote=address), record=f"{name}/step.json") for name in "ab"]
    with ThreadPoolExecutor() as pool:
        for there in pool.map(validate, specs):
            assert (there.verdict, there.validated_on) == ("valid", address)
            assert (there.events, there.draws, there.passes) == (here.events, here.draws, here.passes)
            assert there.capture_ssim > 0.99

    process.kill()
    process.wait()
    gone = validate(specs[0])
    assert gone.verdict == "unverified"
    assert address in gone.note


def test_a_remote_server_of_another_version_is_named(cube):
    """A stand-in gives the handshake's answer of a 1.35 server: a chunk of type 5, padded to 64 bytes."""
    answer = b"".join(number.to_bytes(4, "little") for number in (5, 0, 1035)).ljust(64, b"\0")
    with socket.create_server(("127.0.0.1", 0)) as listener, ThreadPoolExecutor() as pool:
        listener.settimeout(120)
        verdict = pool.submit(validate, with_settings(cube, remote=f"127.0.0.1:{listener.getsockname()[1]}"))
        with listener.accept()[0] as client:
            client.sendall(answer)
            record = verdict.result()
    assert record.verdict == "unverified"
    assert "v1.35" in record.note
    assert f"RenderDoc {made_for(cube).capture.renderdoc_version} " in record.note


@pytest.mark.lavapipe
def test_a_vulkan_frame_that_only_clears_does_work():
    """Zink folds the clear into the start of a render pass."""
    frame = range(CUBE.swaps[TARGET_SWAP - 1] + 1, CUBE.target)
    dump = subprocess.run(["apitrace", "dump", f"--calls={frame[0]}-{frame[-1]}", CUBE.path], capture_output=True)
    draws = [line.split()[0] for line in dump.stdout.decode().splitlines() if " glDraw" in line]
    record = verdict_on(capture(CUBE.path, ZINK, call=CUBE.target, options={"ignore-calls": ",".join(draws)}))
    assert record.verdict == ("valid" if record.draws else "unverified")  # reading the picture back can take one
