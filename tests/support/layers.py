"""Record layers.c, and find its marked calls."""

import os
import re
import subprocess
from collections import defaultdict
from pathlib import Path

from swapshot.traces.index import calls
from tests.support.demo import CHECKOUT
from tests.support.workspace import LLVMPIPE


def record(folder):
    """Writes layers.trace and its golden, layers.png. Gives each marked call's number in frames 1 to 3."""
    stage = CHECKOUT / "examples/programs"
    sources = [Path(__file__).with_suffix(".c"), stage / "stage.c"]

    def run(*argv):
        subprocess.run(argv, cwd=folder, env=os.environ | LLVMPIPE["env"], check=True, capture_output=True)

    run("gcc", "-std=gnu11", f"-I{stage}", "-o", "layers", *sources, "-lEGL", "-lGL", "-lX11")
    run("apitrace", "trace", "--api", "egl", "--output", "layers.trace", "./layers")
    marked = defaultdict(list)
    for call in calls(folder / "layers.trace"):
        if label := re.search(r'label = "(\w+)"', call.text):
            marked[label[1]].append(call.number + 1)
    run("eglretrace", "--headless", "-b", "-s", "layers-", "-S", str(marked["swap"][-1]), "layers.trace")
    next(folder.glob("layers-*.png")).rename(folder / "layers.png")
    return marked
