"""Stand-in for paretrace's APK, for a rig phone. It follows the app's source; the real one has never been run here."""

import json
import os
import sys
import tempfile
import time
from pathlib import Path

HERE = Path(__file__).parent
sys.path.append(str(HERE.parent / "rig/apps"))

from android import App  # noqa: E402

app = App()
parameters = app.extra("--es", "jsonData", "")
result = Path(app.extra("--es", "resultFile", "/sdcard/results.json"))
app.note(parameters=json.loads(Path(parameters).read_text()))
app.note(app_ops={file.name.removeprefix("appop-"): file.read_text() for file in Path().glob("appop-*")})
app.misbehave("gl")

with tempfile.TemporaryDirectory() as scratch:
    log, written = Path(scratch, "log"), Path(scratch, "result")
    argv = [HERE / "paretrace", "-jsonParameters", parameters, written, app.extra("--es", "traceFilePath", "/sdcard")]
    with log.open("w") as stream:
        app.replay(argv, {}, stream, "gl")
    app.log("paretrace64", log.read_text())
    if not written.exists():
        app.crash("/data/app/lib/arm64/libretrace.so")
    text = written.read_text()

errors = (json.loads(text) or {}).get("error_description")
if errors:
    app.log("paretrace64", errors[0], "F")
result.write_text(text)
if errors:
    time.sleep(1)
    os._exit(0)  # with no tombstone
app.idle()
