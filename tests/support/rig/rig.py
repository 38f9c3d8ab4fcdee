"""A private adb server and its phones, in a network of their own.

    with Rig(folder) as rig:
        phone = rig.add_phone()

Inside the block this thread and its children see only that network, and their environment names only that server.
"""

import contextlib
import os
import shutil
import socket
import struct
import subprocess
import threading
from unittest import mock

from swapshot.host.display import display
from swapshot.host.processes import child
from tests.support.rig import sandbox
from tests.support.rig.phone import RigPhone
from tests.support.waiting import wait_until

PORT = 15037


class Rig:
    def __init__(self, folder):
        self.folder = folder
        self.phones = []

    def __enter__(self):
        sandbox.fetch()
        self.folder.mkdir(parents=True, exist_ok=True)
        with contextlib.ExitStack() as self.cleanup:
            # Before the network changes: an X server started inside would take another one's display number.
            if not os.environ.get("DISPLAY"):
                self.cleanup.enter_context(display())
            self.cleanup.enter_context(sandbox.private_network())
            environment = {
                "ANDROID_ADB_SERVER_HOST": "127.0.0.1",
                "ANDROID_ADB_SERVER_PORT": str(PORT),
                "ADBUTILS_ADB_PATH": shutil.which("false"),  # adbutils must not start a server of its own
                "SWAPSHOT_LOCK_DIR": str(self.folder / "locks"),
            }
            self.cleanup.enter_context(mock.patch.dict(os.environ, environment))
            self._start_server()
            self.cleanup = self.cleanup.pop_all()
        return self

    def __exit__(self, *_):
        self.cleanup.close()

    def add_phone(self, **options):
        """See RigPhone for the options. By default it has the stand-in MobileGL app and RenderDoc."""
        self.phones.append(RigPhone(self, self.folder / f"phone-{len(self.phones)}", **options))
        return self.phones[-1]

    def add_unauthorized(self):
        """The serial of a device that answers everything by asking for a key. The real adbd here never asks."""
        listener = self.cleanup.enter_context(socket.create_server(("127.0.0.1", 0)))
        threading.Thread(target=_ask_for_keys, args=[listener], daemon=True).start()
        serial = f"127.0.0.1:{listener.getsockname()[1]}"
        self.adb("connect", serial, check=False)
        wait_until(lambda: self.states().get(serial) == "unauthorized")
        return serial

    def adb(self, *arguments, check=True):
        argv = ["adb", "-P", str(PORT), *arguments]
        done = subprocess.run(argv, env=self._environment(), stdin=subprocess.DEVNULL, capture_output=True, text=True)
        assert not (check and done.returncode), done.stdout + done.stderr
        return done.stdout.strip()

    def states(self):
        return dict(line.split("\t") for line in self.adb("devices").splitlines()[1:])

    def _environment(self):
        quiet = {"ADB_MDNS": "0", "ADB_LOCAL_TRANSPORT_MAX_PORT": "0"}
        return {"PATH": os.environ["PATH"], "HOME": str(self.folder), "TMPDIR": str(self.folder), **quiet}

    def _start_server(self):
        # With an empty /dev it cannot claim a real phone on this machine's USB.
        walls = ["bwrap", "--bind", "/", "/", "--dev", "/dev", "--die-with-parent"]
        argv = [*walls, "adb", "-P", str(PORT), "server", "nodaemon"]
        with (self.folder / "server.log").open("w") as log:
            self.cleanup.enter_context(child(argv, self._environment(), stdout=log, stderr=subprocess.STDOUT))
        wait_until(_server_listens)


def _server_listens():
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", PORT)) == 0


def _ask_for_keys(listener):
    auth, token = int.from_bytes(b"AUTH", "little"), bytes(20)
    challenge = struct.pack("<6I", auth, 1, 0, len(token), 0, auth ^ 0xFFFFFFFF) + token
    with contextlib.suppress(OSError), listener.accept()[0] as server, server.makefile("rb") as packets:
        while header := packets.read(24):
            kind, step, _, length, _, _ = struct.unpack("<6I", header)
            packets.read(length)
            if (kind, step) != (auth, 3):  # after the public key, a phone waits for its owner
                server.sendall(challenge)
