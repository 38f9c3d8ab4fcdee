"""Traces of programs with unusual windows: the samples, and fresh recordings of windows.c."""

import io
import os
import subprocess
from pathlib import Path

from PIL import Image

SAMPLES = Path(__file__).parents[1] / "samples/odd-traces"


def sample(name, /, **cells):
    """A table row."""
    golden = SAMPLES / f"{name}.png"
    return {"name": name, "trace": SAMPLES / f"{name}.trace", "golden": golden if golden.exists() else "", **cells}


def record(folder, words):
    """A table row for the last draw, whose golden is what the program itself drew. It needs a display."""
    program, name = folder / "windows", words.replace(" ", "-")
    if not program.exists():
        subprocess.run(["cc", "-o", program, Path(__file__).with_suffix(".c"), "-lGL", "-lEGL", "-lX11"], check=True)
    trace, golden = folder / f"{name}.trace", folder / f"{name}.png"
    argv = ["apitrace", "trace", "--api", "egl" if "egl" in words else "gl", "-o", trace, program, *words.split()]
    drawn = subprocess.run(argv, env=os.environ | {"GALLIUM_DRIVER": "llvmpipe"}, capture_output=True, check=True)
    Image.open(io.BytesIO(drawn.stdout)).save(golden)
    draws = subprocess.check_output(["apitrace", "dump", "--grep=glDrawArrays", trace], text=True).split("\n")
    last = [line for line in draws if line][-1]
    return {"name": name, "trace": trace, "golden": golden, "target_call": int(last.split()[0])}
