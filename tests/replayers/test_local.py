"""Replays by the real eglretrace and glretrace. Misbehaving replayers are small scripts around them."""

import shlex
import subprocess
from pathlib import Path

import psutil
import pytest
from msgspec.structs import replace

from swapshot.images.files import load_rgb
from swapshot.records.errors import StepError
from swapshot.records.specs import Limits
from swapshot.replayers import policy
from swapshot.replayers.apitrace import adapter as apitrace
from swapshot.replayers.protocol import Shot
from tests.support import this_mesa
from tests.support.demo import BLOOM, CUBE, DROPPED_CUBE, FRACTAL
from tests.support.replays import LLVMPIPE, ZINK, request_for, same_pixels, script

pytestmark = pytest.mark.usefixtures("in_tmp", "x_display")


def failure_of(request):
    with pytest.raises(StepError) as error:
        policy.run(request)
    return error.value.failure


def through(text, **changes):
    backend = replace(LLVMPIPE, program=script("replayer", f"#!/bin/sh\n{text}\n"))
    return request_for(CUBE.path, backend, call=CUBE.target, **changes)


@pytest.mark.parametrize(
    ("demo", "backend", "program", "renderer"),
    [
        (CUBE, LLVMPIPE, "eglretrace", "llvmpipe (LLVM"),
        (BLOOM, LLVMPIPE, "glretrace", "llvmpipe (LLVM"),
        (BLOOM, ZINK, "eglretrace", "zink "),
    ],
)
def test_picture_program_and_renderer(in_tmp, demo, backend, program, renderer):
    outcome = policy.run(request_for(demo.unpack(in_tmp), backend, call=demo.target))
    difference = load_rgb(outcome.output.pictures[demo.target]).astype(int) - load_rgb(demo.golden)
    assert abs(difference).mean() < 0.5
    assert program in outcome.commands[0]
    assert outcome.renderer.startswith(renderer)
    assert outcome.capture.state == "off"


def test_the_command_reproduces_the_picture_and_keeps_the_wider_environment_out(monkeypatch):
    monkeypatch.setenv("ACCESS_TOKEN", "private")
    request = request_for(
        CUBE.path, call=CUBE.target, folder="é, $x", options={"ignore-calls": str(DROPPED_CUBE.ignore)}
    )
    outcome = policy.run(request)
    picture = outcome.output.pictures[CUBE.target]
    first = picture.rename("first.png")
    subprocess.run(shlex.join(outcome.commands[0]), shell=True, check=True, capture_output=True)
    assert same_pixels(picture, first)
    assert not same_pixels(picture, this_mesa.cube_picture())
    assert "private" not in str(outcome.commands) + request.log.read_text()


def test_arguments_and_options_are_passed_on():
    backend = replace(LLVMPIPE, args=("--sb",))
    argv = apitrace.command(request_for(CUBE.path, backend, options={"singlethread": "", "samples": "4"})).argv
    assert argv[-4:] == ("--sb", "--singlethread", "--samples=4", str(CUBE.path))


def test_thousands_of_shots(in_tmp):
    """Calls that the trace lacks cost nothing, and stand for a long trace here."""
    shots = tuple(Shot(call) for call in (*CUBE.swaps[9:], *range(1000, 40_000)))
    request = request_for(CUBE.path, shots=shots)
    assert "No picture at call 39999" in failure_of(request).cause
    assert list(apitrace.read(request, 0).pictures) == list(CUBE.swaps[9:])


def test_it_stops_at_the_last_shot_and_runs_to_the_end_without_one(in_tmp):
    stopped, whole = request_for(CUBE.path, swap=2), request_for(FRACTAL.unpack(in_tmp), folder="whole")
    policy.run(stopped)
    assert policy.run(whole).output.pictures == {}
    assert "Rendered" not in stopped.log.read_text()
    assert "Rendered 0 frames" in whole.log.read_text()


@pytest.mark.parametrize(
    ("changes", "reason"),
    [
        ({"shots": (Shot(0),)}, "no context is current"),
        ({"options": {"ignore-calls": str(CUBE.target)}}, "told to ignore it"),
    ],
)
def test_a_missing_picture_says_why(changes, reason):
    assert reason in failure_of(request_for(CUBE.path, call=CUBE.target, **changes)).cause


def test_a_cut_trace_fails_although_the_replayer_exits_0():
    cut = Path("cut.trace")
    cut.write_bytes(CUBE.path.read_bytes()[:-200])
    failure = failure_of(replace(request_for(CUBE.path, shots=()), trace=cut))
    assert "cut short" in failure.cause
    assert failure.finding.kind == "trace-damaged"


def test_an_earlier_run_in_the_log_proves_nothing():
    policy.run(request_for(CUBE.path, shots=()))
    request = through("exit 0", shots=())
    assert "stopped before the end" in failure_of(request).cause
    assert "Rendered 12 frames" in request.log.read_text()


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("kill -SEGV $$", "killed by SIGSEGV"),
        ("sh -c 'kill -ABRT $$'; exit $?", "killed by SIGABRT"),
        ('eglretrace "$@"; exit 3', "exited with code 3"),
        ("exit 0", "stopped before it"),
    ],
)
def test_a_bad_end_is_named(text, cause):
    failure = failure_of(through(text))
    assert cause in failure.cause
    assert failure.renderer.startswith("llvmpipe (LLVM") == ("eglretrace" in text)
    assert failure.commands[0].startswith("env GALLIUM_DRIVER=llvmpipe ")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("sleep 600 & echo $! >pids; setsid sleep 600 & echo $! >>pids; wait", "timed out after 2 s"),
        ("(setsid sleep 600 & echo $! >pids; env -i setsid sleep 600 & echo $! >>pids); sleep 600", "timed out"),
        ("setsid sleep 600 & echo $! >pids; setsid sleep 600 & echo $! >>pids; sleep 0.2", "stopped before"),
    ],
    ids=["children", "orphans", "left behind"],
)
def test_nothing_that_a_replayer_starts_outlives_it(text, cause):
    assert cause in failure_of(through(text, timeout=2)).cause
    pids = [int(pid) for pid in Path("pids").read_text().split()]
    assert len(pids) == 2
    assert all(has_ended(pid) for pid in pids)


def has_ended(pid):
    try:
        process = psutil.Process(pid)
        return not psutil.wait_procs([process], timeout=2)[1] or process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_a_flood_of_log_is_stopped_and_cut():
    request = through("while :; do echo flood; done", limits=Limits(log_bytes=10_000))
    assert "limits.log_bytes" in failure_of(request).cause
    assert request.log.stat().st_size < 11_000


def test_a_missing_program():
    failure = failure_of(request_for(CUBE.path, replace(LLVMPIPE, program="no-such-retrace")))
    assert "no-such-retrace was not found" in failure.cause
    assert failure.finding.blame == "config"
