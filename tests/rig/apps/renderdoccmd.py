"""Stand-in for RenderDoc's APK: the real remote server of Linux's RenderDoc, behind Android's socket name."""

import subprocess
from pathlib import Path

from android import GRAPHICS, App, publish

app = App()
if app.extras.get("renderdoccmd", [None, None])[1] == "remoteserver" and not app.fault("no-server"):
    # Debian's own lavapipe crashes on replaying a capture.
    drivers = ":".join(map(str, Path("/opt/lavapipe/share/vulkan/icd.d").glob("lvp_icd*.json")))
    argv = ["/usr/bin/renderdoccmd", "remoteserver", "-h", "127.0.0.1", "-p", "39920"]
    subprocess.Popen(argv, env=GRAPHICS | {"VK_ICD_FILENAMES": drivers}, stdout=subprocess.DEVNULL)
    publish(39920, [39920])
app.idle()
