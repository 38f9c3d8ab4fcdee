"""Random edits to a workspace, between and during its runs. The tests make a few sequences, and the benchmarks many."""

import contextlib
import functools
import os
import random
import shutil
import signal
import time
from pathlib import Path

from PIL import Image

from tests.support.demo import BLOOM, CUBE, DROPPED_CUBE
from tests.support.kills import strays
from tests.support.shading_layer import RIGHT, WRONG, build_layer, build_shade, preloading
from tests.support.waiting import wait_until
from tests.support.workspace import LLVMPIPE, Workspace, row

_VERDICT = ("status", "kind", "image", "ssim", "differing_pixels", "tolerance", "target_call", "renderer", "gl_errors")
_OPTION = '<option name="force_gl_renderer" value="{}"/>'
_DRIRC = f'<driconf><device><application name="all">{_OPTION}</application></device></driconf>'
_SECOND = {"name": "second", "backends": "plain"}

# The first of each is how a workspace starts.
CHOICES = {
    "golden": ("right", "darker", "other", "absent"),
    "trace": ("whole", "cut", "absent"),
    "cells": (
        {},
        {"tolerance": "ssim-only", "threshold": 0.5, "tile_threshold": 0},
        {"tolerance": "exact"},
        {"options": f"ignore-calls={DROPPED_CUBE.ignore}"},
        {"target_call": CUBE.swaps[2]},
        {"expect": "fail"},
    ),
    "rows": ((), (_SECOND,), (_SECOND | {"golden": ""},)),
    "keys": (
        {},
        {"env": {"GALLIUM_DRIVER": "softpipe"}},
        {"renderer": "llvmpipe"},
        {"forbid_log": ["renderableType"]},
        {"watch": ["build"]},
    ),
    "shade": (RIGHT, WRONG, 2),
    "drirc": ("", "Another"),
}
_FILES = ("golden", "trace", "shade", "shade", "drirc")  # a run has read the table and the settings as it starts


class Edited(Workspace):
    """One case on a plain backend and on a layer, in the state that `choices` gives."""

    def __init__(self, root, choices=()):
        super().__init__(root)
        self.choices = dict.fromkeys(CHOICES, 0) | dict(choices)
        build_layer(self / "build")
        (self / "drirc.d").mkdir()
        self.env["DRIRC_CONFIGDIR"] = "drirc.d"
        for what in CHOICES:
            self.edit(what, self.choices[what])

    def edit(self, what, choice):
        self.choices[what] = choice
        now = {key: CHOICES[key][index] for key, index in self.choices.items()}
        if what == "shade":
            build_shade(self / "next", now["shade"])
            (self / "next/libshade.so").replace(self / "build/libshade.so")
        elif what == "drirc":
            self.write("drirc.d/own.conf", _DRIRC.format(now["drirc"]) if now["drirc"] else "<driconf/>")
        elif what in ("golden", "trace"):
            self._replace(what, now[what])
        else:
            self.configure({"plain": LLVMPIPE | now["keys"], "layer": preloading()})
            first = row(CUBE, trace="own.trace", golden="own.png")
            self.table(first | now["cells"], *(first | cells for cells in now["rows"]))

    def _replace(self, what, version):
        path = self / ("own.png" if what == "golden" else "own.trace")
        if version == "absent":
            path.unlink(missing_ok=True)
        elif what == "trace":
            path.write_bytes(CUBE.path.read_bytes()[: None if version == "whole" else 20_000])
        else:
            picture = Image.open((BLOOM if version == "other" else CUBE).golden).convert("RGB")
            picture.point(lambda level: level * (0.85 if version == "darker" else 1)).save(path)

    def verdicts(self):
        with self.start("run") as run:
            printed = run.communicate()[0]
        assert "Traceback" not in printed, printed
        return run.returncode, {pair: [cells[key] for key in _VERDICT] for pair, cells in self.summary().items()}


def edit_at_random(workspace, seed):
    """Gives what it did."""
    chance, story = random.Random(seed), []

    def edit(choices):
        what = chance.choice(choices)
        before = workspace.choices[what]
        # A faulty workspace has few replays to get wrong, so edits tend to lead back to the sound one.
        workspace.edit(what, 0 if before and chance.random() < 0.8 else chance.randrange(1, len(CHOICES[what])))
        story.append(f"{what}={workspace.choices[what]}")
        return what, before

    for what in [what for what, choice in workspace.choices.items() if choice and chance.random() < 0.6]:
        edit([what])
    for _ in range(chance.randint(1, 3)):
        edit(list(CHOICES))
        story.append(
            event := chance.choice(["nothing", "nothing", "run one", "clean", "swap", "swap and kill", "kill"])
        )
        if event == "clean":
            workspace.clean()
        elif event != "nothing":
            _run_with(workspace, event, chance, lambda: edit(_FILES))
    return story


def _run_with(workspace, event, chance, edit):
    """A file that is swapped during the run is put back, during the run or after it."""
    before = workspace.records()
    with workspace.start("run", "-j1", *(["--backend", "layer"] if event == "run one" else ["--redo"])) as run:
        wait_until(lambda: workspace.steps_since(before) or run.poll() is not None, 300)
        time.sleep(chance.random())
        undo = edit() if "swap" in event else None
        time.sleep(chance.random() * 1.5)
        if "kill" in event:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(run.pid, signal.SIGKILL)
        if undo:
            workspace.edit(*undo)
        run.communicate()
    wait_until(lambda: not strays(workspace))


@functools.cache
def _fresh_verdicts(folder, choices):
    workspace = Edited(Path(folder, "fresh"), choices)
    try:
        return workspace.verdicts()
    finally:
        shutil.rmtree(workspace.root)


def fresh_verdicts(workspace):
    """Those of a new workspace with the same files."""
    return _fresh_verdicts(workspace.root.parent, tuple(workspace.choices.items()))
