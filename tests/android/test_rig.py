"""The rig's own walls."""

import errno
import socket

import pytest

from tests.support.rig.phone import MOBILEGL

pytestmark = pytest.mark.android


def test_adbd_is_walled_in_and_cannot_read_an_apps_files(phone):
    assert [name for _, name in socket.if_nameindex()] == ["lo"]
    with socket.socket() as probe:
        assert probe.connect_ex(("127.0.0.1", 5555)) == errno.ECONNREFUSED  # adbd has a network of its own
    vsock = "import socket; socket.socket(socket.AF_VSOCK)"
    assert f"[Errno {errno.EAFNOSUPPORT}]" in phone.shell(f"/usr/bin/python3 -c '{vsock}' 2>&1; true")
    assert phone.shell("grep -c 'Seccomp:.2' /proc/$(pidof adbd)/status") == "1"
    assert phone.shell("touch /usr/x /opt/tests/x 2>&1 | grep -c Read-only") == "2"
    assert "Permission denied" in phone.shell(f"ls /data/user/0/{MOBILEGL} 2>&1; true")
    assert phone.shell(f"run-as {MOBILEGL} ls") == "files"
