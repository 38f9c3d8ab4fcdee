"""The sample traces, and the pictures that the real paretrace took of them."""

import gzip
from pathlib import Path

import numpy as np
from PIL import Image

from swapshot.records.files import sha256_of
from swapshot.records.specs import Backend
from swapshot.replayers.protocol import Request, Shot
from swapshot.traces.index import facts_of, reader_of

SAMPLES = Path(__file__).parents[1] / "samples/patrace"
RUNS = SAMPLES / "runs"
FRAMES = sorted(RUNS.glob("window-frames/snap_*.png"))
COMPUTED = RUNS / "unclosed-remedy/snap_0000000024_c0.png"  # from the dispatch on: call 23 with a pbuffer, else 22
LLVMPIPE = Backend(name="patrace", replayer="paretrace", env={"GALLIUM_DRIVER": "llvmpipe"})


def unpack(name, folder):
    trace = folder / f"{name}.pat"
    trace.write_bytes(gzip.decompress((SAMPLES / f"{name}.pat.gz").read_bytes()))
    return trace


def request_for(name, folder, *shots, backend=LLVMPIPE, **fields):
    """A shot is a Shot, or only a call's number."""
    folder.mkdir(exist_ok=True)
    trace = unpack(name, folder)
    return Request(
        backend=backend,
        trace=trace,
        facts=facts_of(reader_of(trace), trace, sha256_of(trace)),
        shots=tuple(shot if isinstance(shot, Shot) else Shot(shot) for shot in shots),
        folder=folder / "replay",
        log=folder / "replay.log",
        **{"timeout": 240} | fields,
    )


def pixels(path):
    with Image.open(path) as picture:
        return np.asarray(picture.convert("RGBA"), int)


def same(one, other):
    """But for the rounding of another Mesa."""
    one, other = pixels(one), pixels(other)
    return one.shape == other.shape and np.abs(one - other).max() <= 1
