"""A script behaves in a fork as it does as a program of its own."""

import os
import signal
import subprocess
import sys

import psutil
import pytest

from swapshot.host.forks import fork_server
from tests.support.waiting import wait_until

SERVER = [sys.executable, "-c", "from swapshot.host.forks import serve; serve(lambda: None)"]
WAITS = "import pathlib, time; pathlib.Path('started').touch(); time.sleep(60)"


@pytest.fixture
def server(tmp_path, monkeypatch):
    ctrl_c = signal.signal(signal.SIGINT, signal.default_int_handler)  # a test run in the background ignores it
    with fork_server(SERVER, os.environ | {"ONLY_THE_SERVERS": "1"}) as running:
        monkeypatch.chdir(tmp_path)
        yield running
    signal.signal(signal.SIGINT, ctrl_c)


@pytest.fixture
def script(tmp_path):
    def write(text):
        (tmp_path / "script.py").write_text(text)
        return str(tmp_path / "script.py")

    return write


@pytest.mark.parametrize(
    "text",
    [
        "pass",
        "raise SystemExit",
        "raise SystemExit(3)",
        "raise SystemExit('why')",
        "1 / 0",
        "not python",
        "import os; os.kill(os.getpid(), 9)",
        "import subprocess; raise SystemExit(subprocess.run(['sh', '-c', 'exit 7']).returncode)",
    ],
)
def test_the_exit_code_is_the_programs(server, script, text):
    path = script(text)
    assert server.start([path], os.environ).wait() == subprocess.run([sys.executable, path]).returncode


def test_a_script_that_ends_without_a_word_has_not_succeeded(server, script):
    assert server.start([script("import os; os._exit(1)")], os.environ).wait() != 0


def test_it_has_the_arguments_environment_and_folder_of_the_request(server, script, tmp_path):
    path = script("import subprocess, sys; subprocess.run(['/usr/bin/env'], stdout=open(sys.argv[1], 'w'))")
    assert server.start([path, "a b"], {"GIVEN": "$x"}).wait() == 0
    assert (tmp_path / "a b").read_text() == "GIVEN=$x\n"


def test_one_fork_does_not_see_what_another_did(server, script):
    path = script("import os; assert not hasattr(os, 'mark'); os.mark = 1")
    assert [server.start([path], os.environ).wait() for _ in range(2)] == [0, 0]


@pytest.mark.parametrize("stop", ["terminate", "kill", "ctrl-c"])
def test_a_fork_can_be_stopped_and_the_server_goes_on(server, script, tmp_path, stop):
    fork = server.start([script(WAITS)], os.environ)
    wait_until((tmp_path / "started").exists)
    if stop == "ctrl-c":
        for pid in (server.pid, fork.pid):
            os.kill(pid, signal.SIGINT)
    else:
        getattr(fork, stop)()
    assert fork.wait() != 0
    assert server.start([script("pass")], os.environ).wait() == 0


def test_a_server_that_is_gone_starts_nothing(server, script):
    os.kill(server.pid, signal.SIGKILL)
    wait_until(lambda: psutil.Process(server.pid).status() == psutil.STATUS_ZOMBIE)
    assert server.start([script("pass")], os.environ) is None
