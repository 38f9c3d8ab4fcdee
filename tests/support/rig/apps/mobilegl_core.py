"""Stand-in for MobileGL's replay core: the real eglretrace, on llvmpipe or Zink, and MobileGL's files around it."""

import json
import shutil
from pathlib import Path

_ZINK = {
    "MESA_LOADER_DRIVER_OVERRIDE": "zink",
    "LIBGL_ALWAYS_SOFTWARE": "1",
    "WAFFLE_PLATFORM": "x11_egl",
    "VK_ICD_FILENAMES": ":".join(map(str, Path("/usr/share/vulkan/icd.d").glob("lvp_icd*.json"))),
}


def replay(trace, output, backend, call, run, dumps=(), on_pbuffer=False, arguments=()):
    """Replay through `run(argv, env, log)`, and return the status code and the message."""
    if backend not in ("DirectGLES", "DirectVulkan") or call < 0 or not Path(trace).is_file():
        return 1, "invalid argument"
    (output / "mobilegl.client.log").write_text("[00:00:00] [Linux main/INFO]: OpenGL ES capabilities:\n")
    # It ends with the last picture, which is taken before a swap. So only a later dump point lets the target swap run.
    argv = ["/usr/bin/eglretrace", "-b", "--singlethread", "--no-context-check", *arguments]
    argv += ["-s", f"{output}/actual.", "-S", ",".join(map(str, [call, *dumps])), trace]
    gles = {"WAFFLE_PLATFORM": "surfaceless_egl" if on_pbuffer else "x11_egl"}
    with (output / "retrace.log").open("a") as log:
        status = run(argv, _ZINK if backend == "DirectVulkan" else gles, log)
    snapshot = output / f"actual.{call:010}.png"
    if status:
        return 5, f"retrace failed with status {status}"
    if not snapshot.exists():
        return 5, f"expected snapshot was not written: {snapshot}"
    shutil.copy(snapshot, output / "actual.png")
    return 0, "no golden was given"


def result_text(trace, output, backend, call, status, message):
    """With no golden, MobileGL reports a pass with a perfect score."""
    result = {"passed": status == 0, "statusCode": status, "message": message}
    result |= {"ssim": -1 if status else 1.0, "mismatchPixels": -1 if status else 0}
    result |= {"tracePath": trace, "goldenPath": "", "matchedGoldenPath": "", "actualPath": f"{output}/actual.png"}
    return json.dumps(result | {"backend": backend, "targetCall": call}, indent=2)
