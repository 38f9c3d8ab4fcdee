"""Stand-in for RenderDoc's APK: the real remote server of Linux's RenderDoc, behind Android's socket name."""

import json
import socket
import subprocess
import time
from pathlib import Path

from android import GRAPHICS, App, publish

app = App()
app.note(may_manage_files=Path("appop-MANAGE_EXTERNAL_STORAGE").exists())
if app.extras.get("renderdoccmd", [None, None])[1] == "remoteserver":
    # Debian's own lavapipe crashes on replaying a capture.
    driver = {"library_path": "/opt/lavapipe/lib/libvulkan_lvp.so", "api_version": "1.3.0"}
    Path("/tmp/lavapipe.json").write_text(json.dumps({"file_format_version": "1.0.0", "ICD": driver}))
    while socket.socket().connect_ex(("127.0.0.1", 39920)) == 0:  # the server of a stopped app may still be dying
        time.sleep(0.02)
    argv = ["/usr/bin/renderdoccmd", "remoteserver", "-h", "127.0.0.1", "-p", "39920"]
    subprocess.Popen(argv, env=GRAPHICS | {"VK_ICD_FILENAMES": "/tmp/lavapipe.json"}, stdout=subprocess.DEVNULL)
    publish(39920, [39920])
app.idle()
