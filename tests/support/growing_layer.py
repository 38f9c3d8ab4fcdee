"""growing_layer.c, built with faults, and as a git repository in whose history they come and go."""

import json
import shutil
import subprocess
from pathlib import Path

SOURCE = Path(__file__).with_suffix(".c")
BUILD = "mkdir -p build && cc -g -shared -fPIC growing_layer.c -o build/liblayer.so -ldl"

# Each spoils the demo's skyline.
RED_TOWER = {"REPLACED": "vec3(0.95, 0.97, 1.0)", "REPLACEMENT": "vec3(0.95, 0.07, 0.0)"}
GREEN_SAILS = {"REPLACED": "vec3(1.0, 0.96, 0.88)", "REPLACEMENT": "vec3(0.0, 0.96, 0.08)"}
CRASH = {"CRASHING_DRAW": 3}
SLOW = {"WASTED_TURNS": 200_000}
IDLE = {"IDLE_MICROSECONDS": 1000}
UNBUILDABLE = {"WASTED_TURNS": None}
_SOUND = {"REPLACED": "", "REPLACEMENT": "", "CRASHING_DRAW": 0, "WASTED_TURNS": 0, "IDLE_MICROSECONDS": 0}


def write_source(folder, settings):
    folder.mkdir(parents=True, exist_ok=True)
    shutil.copy(SOURCE, folder)
    lines = (f"#define {name} {json.dumps(value)}\n" for name, value in (_SOUND | settings).items())
    (folder / "settings.h").write_text("".join(lines))


def build(folder, settings=None):
    """Into build/liblayer.so. Without settings, from the source that is there."""
    if settings is not None:
        write_source(folder, settings)
    subprocess.run(BUILD, shell=True, cwd=folder, check=True)


def git(folder, *arguments):
    identity = ["-c", "user.name=Test", "-c", "user.email=test@example.org", "-c", "commit.gpgsign=false"]
    return subprocess.run(["git", *identity, *arguments], cwd=folder, check=True, capture_output=True, text=True).stdout


def make_history(folder, history):
    """`history` has the settings of each commit, by its title. Gives their ids, and builds the last."""
    folder.mkdir(parents=True)
    git(folder, "init", "--initial-branch=main")
    commits = {}
    for title, settings in history.items():
        write_source(folder, settings)
        git(folder, "add", SOURCE.name, "settings.h")
        git(folder, "commit", "--allow-empty", "-m", title)
        commits[title] = git(folder, "rev-parse", "HEAD").strip()
    build(folder)
    return commits
