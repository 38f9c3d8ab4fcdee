"""Load RenderDoc's module and run one program. Arguments: the module's file, the program's name, its JSON arguments."""

import importlib.util
import json
import os
import runpy
import sys
from pathlib import Path


def main(module: str, program: str, arguments: str) -> None:
    # RenderDoc and the drivers print, so the facts keep the real standard output to themselves.
    facts = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)

    def tell(**news: object) -> None:
        print(json.dumps(news), file=facts, flush=True)

    # By file, because its neighbours (all of dist-packages, on Debian) must not shadow anything.
    spec = importlib.util.spec_from_file_location("renderdoc", module)
    assert spec
    sys.modules["renderdoc"] = renderdoc = importlib.util.module_from_spec(spec)
    tell(version=renderdoc.GetVersionString())
    file, function = program.split(".")
    runpy.run_path(str(Path(__file__).with_name(f"{file}.py")))[function](tell, **json.loads(arguments))
    os._exit(0)  # drivers are apt to crash or hang while they unload


if __name__ == "__main__":
    main(*sys.argv[1:])
