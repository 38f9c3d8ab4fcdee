"""Where things lie. Paths are relative to the workspace, which is the working directory of every step."""

from pathlib import Path

CONFIG = Path("config/config.yaml")
TRIAGE_RULES = Path("config/triage.yaml")

RESULTS = Path("results")
PAIRS = RESULTS / "pairs"  # <case>/<backend>/
TRACES = RESULTS / "traces"  # <archive hash>/ and, below it, one folder per target
DOWNLOADS = RESULTS / "downloads"  # one folder for each hash, and for each URL that came without one

SUMMARY = RESULTS / "summary.csv"
BACKENDS = RESULTS / "backends.csv"
MATRIX = RESULTS / "matrix.csv"
FAILURES = RESULTS / "failures.csv"
JUNIT = RESULTS / "junit.xml"
MARKDOWN = RESULTS / "summary.md"
REPORT = RESULTS / "report/index.html"
VERDICTS = (MARKDOWN, JUNIT, BACKENDS, MATRIX, FAILURES, REPORT, SUMMARY)
TIMING = RESULTS / "timing.csv"
BUGS = RESULTS / "bugs"
BISECT = RESULTS / "bisect"  # the latest bisection, with a folder for each step
BUILDS = RESULTS / "builds.json"

# Whatever is in here can be deleted between runs without losing a result.
STATE = Path(".swapshot")
FETCHED = STATE / "fetched"  # links into the user's cache of downloads
UNPACKED = STATE / "unpacked"
HOMES = STATE / "homes"  # of replays on this machine, with their drivers' caches
OFFSETS = STATE / "frame-offsets"
LOCKS = STATE / "locks"
RUN = STATE / "run"  # what the latest run told its jobs
GATE = RUN / "gate.json"
LAST_BASELINE = STATE / "baseline.csv"  # for the marks in the report; it excuses no failure
WITHDRAWN_SUMMARY = STATE / "withdrawn-summary.csv"  # from the start of a command until there is a new summary

# In a pair's folder.
ACTUAL = "actual.png"
DIFF = "diff.png"
RDC = "capture.rdc"
REPRO = "repro"
REPLAY_LOG = "replay.log"
CAPTURE_LOG = "capture.log"


def manifest_of(rdc: Path) -> Path:
    return rdc.with_name(rdc.name + ".json")


def status_of(record: str) -> str:
    return record.removesuffix(".json") + ".status.json"
