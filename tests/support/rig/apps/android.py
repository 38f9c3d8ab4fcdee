"""What Android gives a stand-in app: its intent, the log, GPU debug layers, and ways to die.

`am start` runs an app as `program ACTION [FLAG KEY VALUE]...`, in its private folder and under its package's name.
"""

import contextlib
import json
import os
import select
import signal
import socket
import subprocess
import sys
import threading
import time
from pathlib import Path

RIG = Path("/rig")
LIBRARY = "libVkLayer_GLES_RenderDoc.so"
GRAPHICS = {"DISPLAY": ":0", "PATH": "/usr/bin", "HOME": "/tmp", "LIBGL_ALWAYS_SOFTWARE": "1", "LP_NUM_THREADS": "1"}
_READERS = {"-e": str, "--es": str, "--ei": int, "--el": int, "--ez": lambda text: text == "true"}


class App:
    def __init__(self):
        self.package = Path.cwd().name
        self.action, *words = sys.argv[1:]
        self.extras = {key: [flag, value] for flag, key, value in zip(*[iter(words)] * 3, strict=True)}
        self.settings, self.props = _table("settings"), _table("props")
        self._record = RIG / f"launch-{time.time_ns()}.json"
        self._facts = {"package": self.package, "action": self.action, "extras": self.extras}
        self.note(settings=self.settings, props=self.props, started=time.time())
        self.log("ActivityManager", f"Start proc {os.getpid()}:{self.package}/u0a200 for top-activity", pid=1000)
        if self.fault("die-unseen"):
            self.crash()
        print("up", flush=True)
        while not Path("/tmp/.X11-unix/X0").exists():
            time.sleep(0.02)

    def extra(self, flag, key, default):
        """As on Android, an extra of another type is not there."""
        given, value = self.extras.get(key, (None, None))
        return _READERS[flag](value) if given == flag else default

    def note(self, **facts):
        self._facts |= facts
        scratch = RIG / "launch.partial"
        scratch.write_text(json.dumps(self._facts))
        scratch.replace(self._record)

    def fault(self, name):
        file = RIG / "faults" / name
        present = file.exists()
        if present and file.read_text() == "once":
            file.unlink()
        return present

    def detail(self, fault):
        """Empty if that fault is off."""
        return (RIG / "faults" / fault).read_text() if self.fault(fault) else ""

    def log(self, tag, text, level="I", pid=None):
        pid, now = pid or os.getpid(), time.time()
        with (RIG / "logcat").open("a") as log:
            for line in text.splitlines():
                print(
                    f"{now:.3f} {time.strftime('%m-%d %H:%M:%S')}.000 {pid:5} {pid:5} {level} {tag}: {line}", file=log
                )

    def idle(self):
        """`finish()` ends an activity, not its process."""
        self.note(ended=time.time())
        signal.pause()

    def crash(self, module="/data/app/lib/arm64/libMobileGL.so"):
        pid = os.getpid()
        self.log("libc", f"Fatal signal 11 (SIGSEGV), code 1 (SEGV_MAPERR), fault addr 0x0 in tid {pid}", "F")
        tombstone = [
            "*** *** *** *** *** *** *** *** *** *** *** *** *** *** *** ***",
            f"pid: {pid}, tid: {pid}, name: replay  >>> {self.package} <<<",
            "signal 11 (SIGSEGV), code 1 (SEGV_MAPERR), fault addr 0x0",
            "backtrace:",
            f"      #00 pc 00000000000a1b2c  {module} (glDrawArrays+44)",
        ]
        self.log("DEBUG", "\n".join(tombstone), "F", pid=30000 + pid)
        self.die("5 (APP CRASH(NATIVE))")

    def die(self, reason):
        time.sleep(0.5)  # as a real dump takes; a process that is never seen is waited for much longer
        record = f"ApplicationExitInfo #0:\n timestamp=0 pid={os.getpid()} realUid=10200\n reason={reason} status=0\n"
        (RIG / "exit-info").write_text(record)
        os.killpg(0, signal.SIGKILL)

    def misbehave(self, api):
        """The faults that any app can have."""
        if self.fault("hang") or "Awake" not in (RIG / "dumpsys/power").read_text():
            signal.pause()
        if self.fault("crash"):
            self.crash()
        if self.has_layer(api) and self.fault("crash-under-renderdoc"):
            self.crash(f"/data/app/lib/arm64/{LIBRARY}")
        if self.fault("low-memory"):
            self.log("lowmemorykiller", f"Kill '{self.package}' ({os.getpid()}), uid 10200, oom_score_adj 0", pid=400)
            self.die("3 (LOW_MEMORY)")
        if self.fault("system-server-crash"):
            self.log(
                "libc", "Fatal signal 6 (SIGABRT), code -1 in tid 1010 (Binder), pid 1000 (system_server)", "F", 1000
            )
            self.die("2 (SIGNALED)")

    def has_layer(self, api):
        """Whether Android would load RenderDoc into this process, for `gl` or `vulkan`."""
        if self.fault("ignore-layers"):
            return False
        setting = self.settings.get
        enabled = setting("enable_gpu_debug_layers") == "1" and setting("gpu_debug_app") == self.package
        from_app = Path(f"/data/app/{setting('gpu_debug_layer_app')}/base.apk").exists()
        if api == "vulkan":
            found = from_app or Path("/data/local/debug/vulkan", LIBRARY).exists()
            return enabled and found and setting("gpu_debug_layers") == "VK_LAYER_RENDERDOC_Capture"
        names = setting("gpu_debug_layers_gles") or self.props.get("debug.gles.layers", "")
        return enabled and (from_app or Path(LIBRARY).exists()) and LIBRARY in names.split(":")

    def replay(self, argv, env, log, api):
        """Run a real replayer, under the real RenderDoc if the layer is on, and return its exit code."""
        if not self.has_layer(api):
            return subprocess.call(argv, env=GRAPHICS | env, stdout=log, stderr=log)
        media = "media" if int(self.props["ro.build.version.sdk"]) >= 30 else "data"
        env = env | {
            "LD_PRELOAD": "/system/lib/layer.so" + (":librenderdoc.so" if api == "gl" else ""),
            "RENDERDOC_CAPFILE": f"/sdcard/Android/{media}/{self.package}/files/RenderDoc/{self.package}_{os.getpid()}",
            "RIG_UI_SWAPS": self.detail("ui-swaps") if api == "gl" else "",
            "RENDERDOC_CAPOPTS": self.props.get("debug.rdoc.RENDERDOC_CAPOPTS", ""),
            **({"ENABLE_VULKAN_RENDERDOC_CAPTURE": "1"} if api == "vulkan" else {}),
        }
        ours, theirs = socket.socketpair()
        with theirs:
            replayer = subprocess.Popen(argv, env=GRAPHICS | env, stdin=theirs, stdout=log, stderr=log)
        publish(38920, range(38920, 38928))
        time.sleep(0.25)  # as the real app does, whether or not a client has come
        ours.send(b".")
        return int(status) if (status := ours.recv(16)) else replayer.wait()


def publish(port, numbers):
    """Offer a TCP port of Linux's RenderDoc under the first free abstract name, as its Android build does."""
    while True:
        with socket.socket() as probe:
            if probe.connect_ex(("127.0.0.1", port)) == 0:
                break
        time.sleep(0.02)
    listener = socket.socket(socket.AF_UNIX)
    for number in numbers:
        with contextlib.suppress(OSError):
            listener.bind(f"\0renderdoc_{number}")
            break
    listener.listen()

    def serve():
        while True:
            threading.Thread(target=_relay, args=[listener.accept()[0], port], daemon=True).start()

    threading.Thread(target=serve, daemon=True).start()


def _relay(client, port):
    with client, contextlib.suppress(OSError), socket.create_connection(("127.0.0.1", port)) as server:
        server.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        other = {client: server, server: client}
        while True:
            for end in select.select(list(other), [], [])[0]:
                if not (data := end.recv(2**18)):
                    return
                other[end].sendall(data)


def _table(name):
    return {file.name: file.read_text() for file in (RIG / name).iterdir()}
