"""Where things lie. Paths are relative to the workspace, which is the working directory of every step."""

from pathlib import Path

CONFIG = Path("config/config.yaml")
TRIAGE_RULES = Path("config/triage.yaml")

RESULTS = Path("results")
PAIRS = RESULTS / "pairs"  # <case>/<backend>/
TRACES = RESULTS / "traces"  # <archive hash>/ and, below it, one folder per target

# Whatever is in here can be deleted between runs without losing a result.
STATE = Path(".swapshot")
UNPACKED = STATE / "unpacked"

# In a pair's folder.
ACTUAL = "actual.png"
DIFF = "diff.png"
RDC = "capture.rdc"
REPLAY_LOG = "replay.log"


def manifest_of(rdc: Path) -> Path:
    return rdc.with_name(rdc.name + ".json")


def status_of(record: Path) -> Path:
    return record.with_suffix(".status.json")
