"""A scratch workspace, driven through the real command line, whose real replays are counted."""

import contextlib
import csv
import fnmatch
import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import yaml

from tests.support.demo import CHECKOUT

BIN = Path(sys.executable).parent
LLVMPIPE = {"env": {"GALLIUM_DRIVER": "llvmpipe"}}
ZINK = {"env": {"MESA_LOADER_DRIVER_OVERRIDE": "zink", "LIBGL_ALWAYS_SOFTWARE": "1", "WAFFLE_PLATFORM": "x11_egl"}}

# Stands before the real replayer on PATH. It notes each start, and obeys the file `sabotage` if there is one.
_COUNTER = """#!/bin/sh
echo "${{RENDERDOC_CAPFILE:-$*}}" >> replays.txt
[ -f sabotage ] && . ./sabotage
exec {real} "$@"
"""


def row(demo, **cells):
    """A table row for a case of the demo corpus."""
    return {
        "name": demo.name,
        "trace": demo.path.relative_to(CHECKOUT),
        "trace_file": demo.member,
        "target_call": demo.target,
        "golden": demo.golden.relative_to(CHECKOUT),
        **cells,
    }


class Workspace:
    def __init__(self, root):
        self.root = root
        self.env = dict(os.environ)
        for folder in ("examples/traces", "examples/goldens"):
            shutil.copytree(CHECKOUT / folder, root / folder)
        for program in ("eglretrace", "glretrace"):
            self.write(f"bin/{program}", _COUNTER.format(real=shlex.quote(shutil.which(program)))).chmod(0o755)
        self.configure()

    def __truediv__(self, path):
        return self.root / path

    def write(self, path, text):
        (self / path).parent.mkdir(parents=True, exist_ok=True)
        (self / path).write_text(text)
        return self / path

    def configure(self, backends=None, capture="never", **settings):
        backends = {name: {"capture": capture, **keys} for name, keys in (backends or {"llvmpipe": LLVMPIPE}).items()}
        self.write("config/config.yaml", yaml.safe_dump({"backends": backends, **settings}))

    def table(self, *rows):
        with (self / "config/cases.csv").open("w", newline="") as file:
            writer = csv.DictWriter(file, list(dict.fromkeys(column for cells in rows for column in cells)))
            writer.writeheader()
            writer.writerows(rows)

    def start(self, *arguments, program="swapshot"):
        return subprocess.Popen(
            # A test run in the background inherits an ignored SIGINT, which would make Ctrl-C do nothing.
            ["env", "--default-signal=INT", BIN / program, *map(str, arguments)],
            cwd=self.root,
            env=self.env | {"PATH": f"{self / 'bin'}:{self.env['PATH']}"},
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            start_new_session=True,
        )

    def swapshot(self, *arguments, code=0, program="swapshot"):
        """Run a command to its end, check its exit code, and give what it printed."""
        with self.start(*arguments, program=program) as process:
            output, _ = process.communicate()
        assert "Traceback" not in output, output
        assert process.returncode == code, output
        return output

    def clean(self):
        """It spares the downloads of whoever runs the tests."""
        return self.swapshot(
            f"XDG_CACHE_HOME={self.root.parent / 'cache'}", BIN / "swapshot", "clean", program="/usr/bin/env"
        )

    def replays(self):
        """The pairs that were replayed since the last call, as case/backend, with +capture under RenderDoc."""
        log = self / "replays.txt"
        lines = log.read_text().splitlines() if log.exists() else []
        log.unlink(missing_ok=True)
        paths = (line.partition("results/pairs/")[2].split("/") for line in lines)
        return sorted("/".join(path[:2]) + ("+capture" if path[2:3] == ["capture"] else "") for path in paths)

    def records(self):
        """When each step's status was written. A run may be deleting them meanwhile."""
        times = {}
        for folder, _, names in os.walk(self / "results"):
            for path in (Path(folder, name) for name in fnmatch.filter(names, "[!.]*.status.json")):
                with contextlib.suppress(FileNotFoundError):
                    times[str(path.relative_to(self / "results"))] = path.stat().st_mtime_ns
        return times

    def steps_since(self, records):
        """The steps that ran after `records()` was taken, as case/backend/step or, for a trace, as step."""
        ran = [path.removesuffix(".status.json") for path, at in self.records().items() if records.get(path) != at]
        return sorted(path.removeprefix("pairs/") if path.startswith("pairs/") else Path(path).name for path in ran)

    def summary(self, path="results/summary.csv"):
        with (self / path).open(newline="") as file:
            return {(cells["case"], cells["backend"]): cells for cells in csv.DictReader(file)}

    def empty_files(self):
        return [path for path in (self / "results").rglob("*") if path.is_file() and not path.stat().st_size]

    def statuses(self):
        return {"/".join(pair): cells["status"] for pair, cells in self.summary().items()}
