"""One rig phone: Debian's real adbd in a sandbox, with stand-ins for Android's commands (bin/) and apps (apps/).

The stand-ins keep their state as small files in the phone's /rig, which tests read and write directly.
"""

import json
import os
import secrets
import shlex
import socket
import subprocess
from pathlib import Path

import psutil

from swapshot.host.processes import child
from tests.support.rig import sandbox
from tests.support.waiting import wait_until

MOBILEGL = "top.mobilegl.plugin.trace"
RENDERDOC = "org.renderdoc.renderdoccmd.arm64"
# What swapshot may leave behind on purpose.
TRACES = "data/local/tmp/swapshot/traces"
CAPTURES = "data/local/tmp/swapshot/captures"


def apk_text(
    package=MOBILEGL,
    activity="top.mobilegl.plugin.trace.TraceReplayActivity",
    program="rig/apps/mobilegl.py",
    version=1,
    debuggable=True,
    signature="debug",
    target_sdk=33,
):
    """A stand-in APK. `program` is a Python file under tests/, which `am start` runs as apps/android.py describes."""
    fields = {"package": package, "activity": activity, "program": program, "version": version}
    fields |= {"debuggable": int(debuggable), "signature": signature, "target_sdk": target_sdk}
    return "".join(f"apk_{key}={shlex.quote(str(value))}\n" for key, value in fields.items())


def renderdoc_apk(version=124):
    return apk_text(RENDERDOC, f"{RENDERDOC}.Loader", "rig/apps/renderdoccmd.py", version)


class RigPhone:
    def __init__(self, rig, folder, *, gpu="Rig GPU", apps=None, small=None):
        self.rig, self.folder = rig, folder
        for name in ("data/local/tmp", "data/app", "data/user", "sdcard/Android/media", "sdcard/Android/data"):
            (folder / name).mkdir(parents=True)
        for name in ("props", "settings", "private", "faults", "dumpsys", "hidden"):
            (folder / "rig" / name).mkdir(parents=True)
        self.set_props(
            {
                "ro.serialno": f"RIG{secrets.token_hex(4)}",
                "ro.product.model": "Rig Phone",
                "ro.product.cpu.abi": "arm64-v8a",
                "ro.build.fingerprint": "rig/phone:14/1",
                "ro.build.version.sdk": "34",
                "sys.boot_completed": "1",
            }
        )
        self.set_settings({"adb_enabled": "1", "stay_on_while_plugged_in": "0"})
        self.set_dumpsys("SurfaceFlinger", f"GLES: Rig, {gpu}, OpenGL ES 3.2 V@1")
        self.set_dumpsys("power", "  mWakefulness=Awake")
        self.set_battery()
        for apk in [apk_text(), renderdoc_apk()] if apps is None else apps:
            self.install(apk)
        self._boot(small or {})

    def _boot(self, small):
        self._orders, theirs = socket.socketpair()
        self.rig.cleanup.enter_context(self._orders)
        seccomp = sandbox.vsock_filter()
        with socket.create_server(("127.0.0.1", 0)) as listener, theirs, (self.folder / "init.log").open("w") as log:
            self.serial = f"127.0.0.1:{listener.getsockname()[1]}"
            handed = [listener.fileno(), theirs.fileno()]
            argv = sandbox.phone_command(self.folder, seccomp, small)
            argv += ["/usr/bin/python3", "-BS", "/opt/tests/support/rig/init.py", *map(str, handed)]
            process = child(argv, pass_fds=[*handed, seccomp], stdout=log, stderr=subprocess.STDOUT)
            self._sandbox = psutil.Process(self.rig.cleanup.enter_context(process).pid)
        os.close(seccomp)
        self.mend()

    def shell(self, line):
        """Through the adb command, so independent of swapshot's own code."""
        return self.rig.adb("-s", self.serial, "shell", line)

    def path(self, on_phone):
        return self.folder / str(on_phone).lstrip("/")

    def install(self, apk):
        package = shlex.split(apk)[0].removeprefix("apk_package=")
        for folder in (f"data/app/{package}", f"rig/private/{package}/files"):
            self.path(folder).mkdir(parents=True, exist_ok=True)
        self.path(f"data/app/{package}/base.apk").write_text(apk)

    def set_props(self, values):
        for key, value in values.items():
            self.path(f"rig/props/{key}").write_text(value)

    def set_settings(self, values):
        for key, value in values.items():
            self.path(f"rig/settings/{key}").write_text(value)

    def set_dumpsys(self, service, text):
        self.path(f"rig/dumpsys/{service}").write_text(text + "\n")

    def set_battery(self, level=80, celsius=30):
        self.set_dumpsys("battery", f"  present: true\n  level: {level}\n  scale: 100\n  temperature: {celsius * 10}")

    def misbehave(self, fault, detail=""):
        """Faults are named in bin/ and apps/. An app's fault with the detail `once` clears itself."""
        self.path(f"rig/faults/{fault}").write_text(detail)

    def behave(self):
        for fault in self.path("rig/faults").iterdir():
            fault.unlink()

    def break_link(self, how, at="", after=0, lasting=True):
        """`cut` or `stall` the link, once the text `at` and then `after` more bytes have crossed it."""
        self._order(fault={"how": how, "at": at, "after": after, "lasting": lasting})

    def unplug(self):
        self._order(broken="cut")
        self.rig.adb("disconnect", self.serial, check=False)
        wait_until(lambda: self.serial not in self.rig.states())

    def mend(self):
        """Plug the phone in afresh."""
        if self.serial in self.rig.states():
            self.unplug()
        self._order(fault=None, broken="")
        self.rig.adb("connect", self.serial)
        wait_until(lambda: self.rig.states().get(self.serial) == "device")

    @property
    def bytes_received(self):
        return self._order()["received"]

    def launches(self):
        """One entry for each start of an app: its package, action, typed extras, settings, properties and times."""
        return [json.loads(file.read_text()) for file in sorted(self.path("rig").glob("launch-*.json"))]

    def files(self, folder):
        return sorted(self.path(folder).glob("*"))

    def state(self):
        """All that a run must leave as it found it."""
        found = {"apps running": self._apps_running(), "forwards": self.rig.adb("forward", "--list")}
        for top in ("data", "sdcard", "rig/private", "rig/settings", "rig/props", "rig/dumpsys"):
            for path in self.path(top).rglob("*"):
                name = str(path.relative_to(self.folder))
                kept = name.startswith((TRACES, CAPTURES)) or name == str(Path(TRACES).parent)
                unset = top == "rig/props" and not path.read_text()  # Android cannot delete a property
                if not kept and not unset:
                    found[name] = path.read_bytes() if path.is_file() else None
        return found

    def _apps_running(self):
        names = {folder.name for folder in self.path("data/app").iterdir()}
        running = set()
        for process in self._sandbox.children(recursive=True):
            try:
                running.update(names & set(process.cmdline()[:1]))
            except psutil.Error:
                continue
        return running

    def _order(self, **changes):
        self._orders.sendall(json.dumps(changes).encode() + b"\n")
        answer = self._orders.recv(4096)
        assert answer, self.path("init.log").read_text()
        return json.loads(answer)
