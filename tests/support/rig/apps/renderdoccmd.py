"""Stand-in for RenderDoc's APK: the real remote server of Linux's RenderDoc, behind Android's socket name."""

import json
import socket
import subprocess
import sys
import time
from pathlib import Path

from android import GRAPHICS, App, publish


def comes_up(server):
    deadline = time.monotonic() + 15
    while server.poll() is None and time.monotonic() < deadline:
        with socket.socket() as probe:
            if probe.connect_ex(("127.0.0.1", 39920)) == 0:
                return True
        time.sleep(0.02)
    return False


app = App()
modes = (Path(f"{owner}appop-MANAGE_EXTERNAL_STORAGE") for owner in ("uid-", ""))  # the first overrides the second
app.note(may_manage_files=next((mode.read_text() for mode in modes if mode.exists()), "") == "allow")
if app.extras.get("renderdoccmd", [None, None])[1] == "remoteserver":
    storage = "media" if int(app.props["ro.build.version.sdk"]) >= 30 else "data"
    if (files := Path("/sdcard/Android", storage, app.package, "files")).is_dir():
        for name in ("renderdoc.conf", "vkshaders.cache"):
            (files / name).touch()
    # Debian's own lavapipe crashes on replaying a capture.
    driver = {"library_path": "/opt/lavapipe/lib/libvulkan_lvp.so", "api_version": "1.3.0"}
    Path("/tmp/lavapipe.json").write_text(json.dumps({"file_format_version": "1.0.0", "ICD": driver}))
    argv = ["/usr/bin/renderdoccmd", "remoteserver", "-h", "127.0.0.1", "-p", "39920"]
    env = GRAPHICS | {"VK_ICD_FILENAMES": "/tmp/lavapipe.json"}
    # Now and then the Linux build announces its port and never listens, which is no habit of the APK.
    for _ in range(3):
        server = subprocess.Popen(argv, env=env, stdout=subprocess.DEVNULL)
        if comes_up(server):
            break
        print(f"renderdoccmd did not listen; its exit code is {server.poll()}", file=sys.stderr)
        server.kill()
        server.wait()
    publish(39920, [39920])
app.idle()
