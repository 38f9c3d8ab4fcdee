"""Start RenderDoc's replay API, unless this is qrenderdoc, and run the function that SWAPSHOT_JOB names."""

import importlib.util
import json
import os
import runpy
import sys
import traceback
from typing import Any


def load(module: str) -> Any:
    """By file, because its neighbours (all of dist-packages, on Debian) must not shadow anything."""
    spec = importlib.util.spec_from_file_location("renderdoc", module)
    assert spec
    sys.modules["renderdoc"] = renderdoc = importlib.util.module_from_spec(spec)
    environment = renderdoc.GlobalEnvironment()  # an interpreter that does not suit the module aborts here
    environment.enumerateGPUs = False
    renderdoc.InitialiseReplay(environment, [])
    return renderdoc


def main() -> None:
    job = json.loads(os.environ["SWAPSHOT_JOB"])
    facts = open(job["facts"], "w")  # noqa: SIM115, PTH123 (for the life of the process)

    def tell(**news: object) -> None:
        print(json.dumps(news), file=facts, flush=True)

    renderdoc = load(job["module"]) if job["module"] else importlib.import_module("renderdoc")
    sys.argv = getattr(sys, "argv", [""])  # runpy needs it, and an embedded Python before 3.8 has none
    functions = runpy.run_path(job["folder"] + "/replay.py")
    tell(version=renderdoc.GetVersionString())
    functions[job["function"]](tell, **job["arguments"])
    tell(finished=True)


if "SWAPSHOT_JOB" in os.environ:  # qrenderdoc does not call its script __main__
    try:
        main()
    except BaseException:  # after which qrenderdoc would open its window
        try:
            os.write(2, traceback.format_exc().encode())
        finally:  # on Windows it may have no stderr
            os._exit(1)
    os._exit(0)  # drivers are apt to crash or hang while they unload
