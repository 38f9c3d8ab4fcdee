"""`swapshot run` on four rig phones against one, with replays that mostly wait, as they do on real phones."""

import importlib
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter

CASES = 12
WAIT_SECONDS = 20
EXAMPLES = Path(__file__).resolve().parents[1] / "examples"


def measure() -> list[tuple[str, str, str]]:
    one, four = _seconds(phones=1), _seconds(phones=4)
    what = f"Four rig phones against one, {CASES} replays that each wait {WAIT_SECONDS} s"
    return [(what, "at least 3.5 times the throughput", f"{one / four:.2f} times ({four:.0f} s against {one:.0f} s)")]


def _seconds(phones: int) -> float:
    rigs = importlib.import_module("tests.support.rig.rig")  # it has no types
    with TemporaryDirectory() as scratch, rigs.Rig(Path(scratch, "rig")) as rig:
        for _ in range(phones):
            rig.add_phone().misbehave("slow", str(WAIT_SECONDS))
        config = Path(scratch, "config")
        config.mkdir()
        backend = "DirectGLES: {replayer: mobilegl, devices: any, capture: never}"
        (config / "config.yaml").write_text(f"backends: {{{backend}}}")
        rows = (f"case-{n},{EXAMPLES}/traces/cube.trace,318,{EXAMPLES}/goldens/cube.png\n" for n in range(CASES))
        (config / "cases.csv").write_text("name,trace,target_call,golden\n" + "".join(rows))
        started = perf_counter()
        subprocess.run(
            [Path(sys.executable).with_name("swapshot"), "run"], cwd=scratch, check=True, capture_output=True
        )
        return perf_counter() - started


if __name__ == "__main__":
    for row in measure():
        print(*row, sep=" | ")
