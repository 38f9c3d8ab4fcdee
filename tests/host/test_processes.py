import subprocess
import sys

import pytest

START_A_CHILD = """
import os, signal, sys, time
from swapshot.host.processes import child, interrupt_on_termination

signal.signal(signal.SIGINT, signal.default_int_handler)  # a test run in the background ignores it
interrupt_on_termination()
os.register_at_fork(after_in_parent=lambda: {during_the_fork})
try:
    with child(["true"]):
        time.sleep({seconds})
except KeyboardInterrupt:
    sys.exit(130)
"""


def start_a_child(**blanks):
    program = START_A_CHILD.format(**blanks)
    return subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=False)


@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM"])
def test_a_signal_that_comes_while_a_replayer_starts_is_not_lost(name):
    ended = start_a_child(during_the_fork=f"signal.raise_signal(signal.{name})", seconds=20)
    assert (ended.returncode, ended.stderr) == (130, "")


def test_another_exception_there_is_still_printed():
    ended = start_a_child(during_the_fork="1 / 0", seconds=0.1)
    assert ended.returncode == 0
    assert "ZeroDivisionError" in ended.stderr
