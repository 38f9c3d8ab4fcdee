"""The whole `score` step against a plain scikit-image script, each as a process of its own."""

import subprocess
import sys
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from time import perf_counter

import msgspec
import numpy as np

from swapshot.images.files import Pixels, save_png
from swapshot.records.files import read_json, write_json
from swapshot.records.outputs import ReplayRecord, ScoreRecord, Target, TraceFacts
from swapshot.records.specs import Criteria, ScoreSpec
from tests.support.scripts import command_for

ROUNDS = 5
PLAIN = """
import sys
import numpy as np
from PIL import Image
from skimage.metrics import structural_similarity
actual, golden = (np.asarray(Image.open(path).convert("RGB")) for path in sys.argv[1:])
print(structural_similarity(actual, golden, channel_axis=2, data_range=255))
"""


def measure() -> list[tuple[str, str, str]]:
    golden, large = _scene(1920, 1080), _scene(3840, 2160)
    spotted = golden.copy()
    spotted[500:532, 1000:1032] = (255, 0, 255)
    target = "at most 0.5 of scikit-image's time, SSIM equal to 1e-6"
    return [
        ("Scoring 1920x1080, identical", target, _race(golden, golden)),
        ("Scoring 1920x1080, one 32x32 region differs", target, _race(spotted, golden)),
        ("Scoring 1920x1080, every pixel differs", "none", _race(golden ^ np.uint8(1), golden)),
        ("Scoring 1920x1080, every pixel is wrong", "none", _race(golden // np.uint8(2), golden)),
        ("Scoring 3840x2160, every pixel differs", "none", _race(large ^ np.uint8(1), large, rounds=1)),
    ]


def _scene(width: int, height: int) -> Pixels:
    """Gradients under a grain, so that the PNG is as slow to decode as a textured frame."""
    y, x = np.mgrid[:height, :width]
    shades = np.stack([x * 240 // width, y * 240 // height, (x // 64 + y // 64) % 2 * 160], axis=2)
    return np.asarray(shades + np.random.default_rng(0).integers(0, 8, shades.shape), np.uint8)


def _race(actual: Pixels, golden: Pixels, rounds: int = ROUNDS) -> str:
    with TemporaryDirectory() as folder:
        actual_path, golden_path = f"{folder}/actual.png", f"{folder}/golden.png"
        save_png(Path(actual_path), actual)
        save_png(Path(golden_path), golden)
        spec = ScoreSpec(
            digest="",
            record=f"{folder}/score.json",
            replay_record=f"{folder}/replay.json",
            goldens=(golden_path,),
            diff=f"{folder}/diff.png",
            criteria=Criteria(tolerance="normal"),
        )
        trace = TraceFacts(format="apitrace", sha256="", size=0, api="gl", window_system="egl")
        target = Target(call=1, swap=0, swap_call=1, mapping="last-swap")
        write_json(Path(spec.replay_record), ReplayRecord(trace=trace, target=target, actual=actual_path))
        ours, theirs = [], []
        for _ in range(rounds):
            ours.append(_run(*command_for("score", spec)[1:]))
            theirs.append(_run("-c", PLAIN, actual_path, golden_path))
        found = read_json(spec.record, ScoreRecord).comparison
    assert found is not None
    assert found.ssim is not None
    seconds, baseline = (median(run.seconds for run in runs) for runs in (ours, theirs))
    return (
        f"{seconds / baseline:.2f} ({seconds:.2f} s against {baseline:.2f} s), "
        f"{ours[0].mib} against {theirs[0].mib} MiB, SSIM apart by {abs(found.ssim - float(theirs[0].output)):.0e}"
    )


class _Run(msgspec.Struct):
    seconds: float
    mib: int
    output: str


def _run(*arguments: str) -> _Run:
    """GNU time reads the peak memory, because a direct child would inherit this process's peak."""
    start = perf_counter()
    done = subprocess.run(["time", "-f", "%M", sys.executable, *arguments], capture_output=True, text=True, check=True)
    return _Run(perf_counter() - start, int(done.stderr.split()[-1]) // 1024, done.stdout)


if __name__ == "__main__":
    for row in measure():
        print(*row, sep=" | ")
