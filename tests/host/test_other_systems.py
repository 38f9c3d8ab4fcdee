"""What can be checked of Windows and macOS without either. `make test-hosts` runs Windows' Python."""

import subprocess
import sys

import pytest

from swapshot.host.shell import powershell_word
from tests.support.demo import CHECKOUT, CUBE
from tests.support.workspace import row

# As macOS: of Linux's own calls and files, Python has none.
NOT_LINUX = """
import os, signal, sys, snakemake.cli, psutil
sys.platform = "freebsd"
del os.sched_getaffinity, os.sched_setaffinity, signal.SIGRTMIN
os.process_cpu_count = os.cpu_count  # as Python 3.13 defines it where there is no affinity
def refuse(event, arguments):
    if event in ("open", "os.listdir", "os.scandir") and str(arguments[0]).startswith(("/proc", "/dev/dri")):
        raise RuntimeError(arguments[0])
sys.addaudithook(refuse)
from swapshot.cli.main import main
main()
"""


@pytest.mark.parametrize(
    ("text", "word"),
    [
        ("cube-2.x", "cube-2.x"),
        ("1e3", "'1e3'"),
        ("-n", "'-n'"),
        ("it's $(a) `b` \u2019", "'it''s $(a) `b` \u2019\u2019'"),
        ("a\nb", "('a'+[char]::ConvertFromUtf32(10)+'b')"),
    ],
)
def test_a_word_for_powershell(text, word):
    assert powershell_word(text) == word


def test_only_the_host_asks_which_system_this_is():
    sources = (CHECKOUT / "src/swapshot").rglob("*.py")
    assert {path.parent.name for path in sources if "sys.platform" in path.read_text()} == {"host"}


@pytest.mark.slow
def test_elsewhere_init_proposes_phones_and_a_local_backend_is_refused(workspace):
    def swapshot(*arguments):
        ended = subprocess.run([sys.executable, "-c", NOT_LINUX, *arguments], cwd=workspace.root, capture_output=True)
        assert b"Traceback" not in ended.stderr, ended.stderr.decode()
        return " ".join(ended.stdout.decode().split())

    workspace.table(row(CUBE))
    assert "on any phone" in swapshot("init", "new")
    said = swapshot("doctor")
    assert ("only Linux can do" in said, "apt install" in said, "C compiler" in said) == (True, False, False)


def test_a_name_that_the_locale_lacks_is_printed(workspace):
    workspace.env |= {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    workspace.table(row(CUBE, name="\u00e9t\u00e9"))
    assert "\u00e9t\u00e9" in workspace.swapshot("status", code=1)
