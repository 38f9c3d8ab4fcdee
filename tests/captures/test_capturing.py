"""Replays under the real RenderDoc."""

import shutil
import socket
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from msgspec.structs import replace

from swapshot.records.errors import StepError
from swapshot.records.files import sha256_of
from swapshot.records.specs import RenderDocSettings
from swapshot.replayers import policy
from tests.support.compiling import shared_library
from tests.support.demo import BLOOM, CUBE, TARGET_SWAP
from tests.support.replays import (
    DRAW_WITH_CTYPES,
    LLVMPIPE,
    ZINK,
    capture,
    made_for,
    request_for,
    same_pixels,
    script,
    verdict_on,
)
from tests.support.waiting import wait_until

pytestmark = pytest.mark.renderdoc

COUNTING = "#!/bin/sh\ndate >>replays\n"
UNDER_RENDERDOC = '[ -n "$SWAPSHOT_RENDERDOC" ]'


def run(backend=LLVMPIPE, **changes):
    return policy.run(request_for(CUBE.path, backend, **{"swap": TARGET_SWAP, "capture": True} | changes))


def through(text, backend=LLVMPIPE):
    return replace(backend, program=script("replayer", text))


def replays():
    return len(Path("replays").read_text().splitlines())


@pytest.mark.parametrize("frame", [0, TARGET_SWAP, len(CUBE.swaps) - 1])
def test_any_frame_is_caught(frame):
    made = run(swap=frame).capture
    assert (made.state, made.frame, made.api) == ("captured", frame, "OpenGLES")
    assert Path(made.path).parent == Path("pair/replay")
    assert (made.byte_size, made.sha256) == (Path(made.path).stat().st_size, sha256_of(Path(made.path)))


@pytest.mark.parametrize(
    ("backend", "text"),
    [
        (LLVMPIPE, COUNTING + 'exec eglretrace "$@"'),
        (LLVMPIPE, COUNTING + 'eglretrace --help >/dev/null; eglretrace "$@"; exit $?'),
        (ZINK, COUNTING + 'eglretrace "$@"; exit $?'),
        (LLVMPIPE, f"#!{sys.executable}\nimport subprocess, sys\nsubprocess.run(['eglretrace', *sys.argv[1:]])"),
    ],
    ids=["exec", "child", "vulkan", "python"],
)
def test_capture_through_a_wrapper(backend, text):
    assert run(through(text, backend)).capture.frame == TARGET_SWAP
    if text.startswith(COUNTING):
        assert replays() == 1


def test_a_replayer_that_loads_gl_late_is_captured():
    """A stand-in that draws through ctypes, so that nothing about its program says GL."""
    backend = through(f'#!/bin/sh\n{sys.executable} "{DRAW_WITH_CTYPES}" 64 64\necho Rendered 4 frames')
    made = run(backend, shots=(), capture_frame=1).capture
    assert (made.state, made.frame) == ("captured", 1)


def hold_clients(monkeypatch, wait):
    connect = socket.create_connection
    monkeypatch.setattr(socket, "create_connection", lambda address: (wait(), connect(address))[1])


def test_the_replay_waits_for_a_slow_client(monkeypatch):
    hold_clients(monkeypatch, lambda: time.sleep(2))
    assert run(swap=1).capture.frame == 1


def test_the_overlay_never_reaches_a_picture():
    """With all the calls of a frame left out, what lay in the window stays there."""
    options = {"ignore-calls": f"{CUBE.swaps[TARGET_SWAP - 1] + 1}-{CUBE.target - 1}"}
    plain = run(capture=False, folder="plain", options=options)
    captured = run(options=options)
    assert same_pixels(captured.output.pictures[CUBE.target], plain.output.pictures[CUBE.target])

    picture = plain.output.pictures[CUBE.target]
    subprocess.run(["env", "LD_PRELOAD=librenderdoc.so", *plain.commands[0][1:]], check=True, capture_output=True)
    assert not same_pixels(captured.output.pictures[CUBE.target], picture), "this replay cannot show an overlay"


@pytest.mark.slow
def test_ten_captures_at_once(monkeypatch):
    """Their clients start only when all ten replayers are waiting, which is two more than RenderDoc has ports for."""
    waiting = set()

    def wait_for_all():
        waiting.add(threading.get_ident())
        wait_until(lambda: len(waiting) >= 10)

    hold_clients(monkeypatch, wait_for_all)
    with ThreadPoolExecutor(10) as pool:
        specs = list(pool.map(lambda swap: capture(CUBE.path, swap=swap, folder=str(swap)), range(1, 11)))
    assert [made_for(spec).capture.frame for spec in specs] == list(range(1, 11))
    assert {verdict_on(spec).verdict for spec in specs[::3]} == {"valid"}


@pytest.mark.parametrize(("fault", "cause"), [("kill -SEGV $$", "killed by SIGSEGV"), ("sleep 600", "timed out")])
def test_a_fault_under_renderdoc_fails_the_step_and_leaves_no_file(fault, cause):
    """This replayer seems not to have come to its last snapshot."""
    text = f'{COUNTING}eglretrace "$@"\nrm pair/capture/*.png\nif {UNDER_RENDERDOC}; then {fault}; fi'
    with pytest.raises(StepError, match=f"under RenderDoc failed: .*{cause}") as error:
        capture(CUBE.path, through(text, ZINK), swap=TARGET_SWAP, timeout=6 if cause == "timed out" else 240)
    assert "SWAPSHOT_RENDERDOC=" in error.value.failure.commands[0]
    assert replays() == 1
    assert not list(Path().rglob("*.rdc"))


def test_a_crash_at_exit_costs_no_capture_even_if_it_takes_the_news_with_it():
    shared_library("crash.so", "#include <signal.h>\nvoid exit(int status) { raise(SIGKILL); for (;;); }")
    crashing = replace(LLVMPIPE, env=LLVMPIPE.env | {"LD_PRELOAD": str(Path("crash.so").absolute())})
    spec = capture(BLOOM.unpack(Path()), crashing, call=BLOOM.target)
    assert (verdict_on(spec).verdict, made_for(spec).capture.api) == ("valid", "OpenGL")
    assert "SIGKILL after the replay was complete" in made_for(spec).warnings[0]


def test_a_fault_before_renderdoc_is_loaded_is_not_laid_at_its_door():
    with pytest.raises(StepError, match="exited with code 1") as error:
        run(through("#!/bin/sh\nexit 1"))
    assert "RenderDoc" not in error.value.failure.cause


def test_a_frame_that_never_comes_is_missing():
    made = run(capture_frame=500).capture
    assert made.state == "missing"
    assert "Frame 500 was queued" in made.note


def test_a_replayer_that_drops_the_preload_is_missing():
    made = run(through('#!/bin/sh\nexec env -u LD_PRELOAD eglretrace "$@"')).capture
    assert made.state == "missing"
    assert "LD_PRELOAD" in made.note


def test_without_renderdoc_no_replay_is_spent():
    outcome = run(replace(LLVMPIPE, renderdoc=RenderDocSettings(module="nowhere")))
    assert outcome.capture.state == "unsupported"
    assert "renderdoc.module is nowhere" in outcome.capture.note
    assert outcome.commands == ()


def test_without_a_compiler(in_tmp, monkeypatch):
    backend = replace(LLVMPIPE, program=shutil.which("eglretrace"))
    request = request_for(CUBE.path, backend, swap=TARGET_SWAP, capture=True)
    monkeypatch.setenv("XDG_CACHE_HOME", str(in_tmp / "cache"))
    monkeypatch.setenv("PATH", str(in_tmp))
    made = policy.run(request).capture
    assert made.state == "unsupported"
    assert "install gcc" in made.note


def test_spaces_in_the_cache_and_the_workspace(in_tmp, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(in_tmp / "my caché"))
    assert verdict_on(capture(CUBE.path, swap=TARGET_SWAP, folder="my pàir")).verdict == "valid"
