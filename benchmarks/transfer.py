"""A 1 GiB trace and capture through real adb and adbd: the memory of each step, and what a second backend pushes.

Both files are real ones padded with zeros, which the replay never reaches and the pull does not look into.
"""

import importlib
import os
import shutil
import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter
from typing import Any

from msgspec.structs import replace

from swapshot.records.files import read_json, sha256_of, write_json
from swapshot.records.outputs import CaptureRecord, MapRecord, Target, TraceFacts
from swapshot.records.phones import Phones
from swapshot.records.specs import Backend, CaptureSpec, PullSpec, Spec, TraceSource
from tests.support.scripts import command_for

SIZE = 2**30
CHECKOUT = Path(__file__).resolve().parents[1]
GLES = Backend(name="DirectGLES", replayer="mobilegl", mode="DirectGLES", phones=Phones())
VULKAN = replace(GLES, name="DirectVulkan", mode="DirectVulkan")
MEMORY = "under 200 MB"


def measure() -> list[tuple[str, str, str]]:
    rigs = importlib.import_module("tests.support.rig.rig")  # it has no types
    with TemporaryDirectory() as scratch, rigs.Rig(Path(scratch, "rig")) as rig:
        folder, phone = Path(scratch), rig.add_phone()
        first = _capture_spec(folder)
        push_memory = _step("capture", first)[0]

        before = phone.bytes_received
        _step("replay", replace(first, record=f"{folder}/second/replay.json", backend=VULKAN))
        again = phone.bytes_received - before

        pull, on_phone = _pull_spec(first, phone)
        started = perf_counter()
        rig.adb("-s", phone.serial, "pull", on_phone, f"{folder}/plain.rdc")
        plain_seconds = perf_counter() - started
        pull_memory, pull_seconds = _step("pull_capture", pull)
        assert Path(pull.rdc).stat().st_size == SIZE
    return [
        ("Capture step that pushes a 1 GiB trace", MEMORY, f"{push_memory} MB"),
        ("Sent to the phone for that trace on a second backend", "no trace", f"{again // 1000} kB, of commands"),
        ("Pull step for a 1 GiB capture", MEMORY, f"{pull_memory} MB"),
        (
            "That step, with its checks, against a bare `adb pull`",
            "none",
            f"{pull_seconds / plain_seconds:.1f} times as long",
        ),
    ]


def _step(name: str, spec: Spec) -> tuple[int, float]:
    """The peak memory in MB of the step's largest process, and its seconds."""
    started = perf_counter()
    process = subprocess.Popen(command_for(name, spec))
    _, status, usage = os.wait4(process.pid, 0)
    assert status == 0
    return usage.ru_maxrss * 1024 // 10**6, perf_counter() - started


def _capture_spec(folder: Path) -> CaptureSpec:
    trace = Path(shutil.copy(CHECKOUT / "examples/traces/cube.trace", folder))
    os.truncate(trace, SIZE)
    facts = TraceFacts(format="apitrace", sha256=sha256_of(trace), size=SIZE, api="gles", window_system="egl")
    target = Target(call=318, swap=8, swap_call=318, mapping="exact-swap-call")
    write_json(folder / "map_swap.json", MapRecord(trace=facts, target=target))
    return CaptureSpec(
        digest="",
        record=f"{folder}/first/capture.json",
        case="big",
        source=TraceSource(path=str(trace), sha256=facts.sha256),
        map_record=f"{folder}/map_swap.json",
        backend=GLES,
        picture=f"{folder}/picture.png",
        log=f"{folder}/replay.log",
    )


def _pull_spec(replay: CaptureSpec, phone: Any) -> tuple[PullSpec, str]:
    """Pad the replay's capture where it lies. Returns the spec, and the capture's path on the phone."""
    record = read_json(replay.record, CaptureRecord)
    file = phone.path(record.capture.path)
    os.truncate(file, SIZE)
    padded = replace(record.capture, byte_size=SIZE, sha256=sha256_of(file))
    write_json(Path(replay.record), replace(record, capture=padded))
    spec = PullSpec(
        digest="",
        record=f"{replay.folder}/pull_capture.json",
        capture_record=replay.record,
        rdc=f"{replay.folder}/capture.rdc",
        backend=GLES,
    )
    return spec, padded.path


if __name__ == "__main__":
    for row in measure():
        print(*row, sep=" | ")
