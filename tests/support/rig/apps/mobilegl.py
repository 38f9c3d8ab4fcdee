"""Stand-in for MobileGL's trace APK. The faults below and those of android.py are switched on by tests."""

import time
from functools import partial
from pathlib import Path

from android import RIG, App
from mobilegl_core import replay, result_text

app = App()
trace = app.extra("--es", "trace_path", "")
output = Path(app.extra("--es", "output_dir", "files/trace-replay")).absolute()
backend = app.extra("--es", "backend", "DirectGLES")
call = app.extra("--el", "target_call", -1)
dumps = [int(item.split(",")[0]) for item in app.extra("--es", "texture_2d_dumps", "").split(";") if item]
api = "vulkan" if backend == "DirectVulkan" else "gl"

app.log("MobileGLTraceRunner", f"Replaying {trace}")
app.log("OtherApp", "None of swapshot's business", pid=2345)
output.mkdir(exist_ok=True)
if "Awake" not in (RIG / "dumpsys/power").read_text() and not app.fault("stay-asleep"):
    (RIG / "dumpsys/power").write_text("  mWakefulness=Awake\n")  # its window turns the screen on
app.misbehave(api)
if app.fault("slow"):  # by the seconds in its detail
    time.sleep(float(app.detail("slow")))

if (early := app.fault("surface-lost")) or app.fault("surface-lost-late"):
    (output / "mobilegl.client.log").write_text("" if early else "OpenGL ES capabilities:\n")
    (output / "retrace.log").write_text("error: EGL surface creation failed: 0x300b\n")
    status, message = 5, "retrace failed with status 1"
elif dumps and app.fault("refuse-dumps"):
    status, message = 1, "invalid texture dump"
else:
    drop = [f"--ignore-calls={app.detail('drop-calls')}"] if app.fault("drop-calls") else []
    dumps = [] if app.fault("ignore-dumps") else dumps
    on_pbuffer = app.extra("--ez", "use_pbuffer", False) or app.fault("pbuffer")
    status, message = replay(trace, output, backend, call, partial(app.replay, api=api), dumps, on_pbuffer, drop)

if app.fault("status-6"):
    status, message = 6, "comparison failed"
if app.fault("no-picture"):
    (output / "actual.png").unlink()
text = result_text(trace, output, backend, call - 1 if app.fault("stale-result") else call, status, message)
with (output / "result.json").open("w") as file:  # in place, as the real app writes it
    print(text[:40], end="", file=file, flush=True)
    time.sleep(0.5 if app.fault("slow-result") else 0)
    if not app.fault("half-result"):
        file.write(text[40:])
app.idle()
