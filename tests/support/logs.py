"""The sample logs, and invented logcats in every layout."""

import csv
from pathlib import Path

SAMPLES = Path(__file__).parents[1] / "samples" / "failure-logs"
EXPECTED = list(csv.DictReader((SAMPLES / "expected.csv").read_text().splitlines()))

APP = "com.example.retrace"
LAYOUTS = {
    "threadtime": "05-19 13:02:51.077 {pid:5} {pid:5} E {tag:8}: {text}",
    "year and uid": "2025-05-19 13:02:51.077123 +0200 u0_a317 {pid:5} {pid:5} E {tag:8}: {text}",
    "epoch": "  1794414610.042 {pid:5} {pid:5} E {tag:8}: {text}",
    "brief": "E/{tag:8}({pid:5}): {text}",
    "time": "05-19 13:02:51.077 E/{tag:8}({pid:5}): {text}",
    "old studio": "2023-09-14 12:33:10.674 {pid}-{pid}/? A/{tag}: {text}",
    "studio": "2025-03-11 09:14:02.101 {pid:5}-{pid:<5} {tag:23} pid-{pid:<32} A  {text}",
    "relayed": "Android  PID {pid:6}: [15:05:15] {tag:>23}(0) - Fatal   - {text}",
    "exported": "Android  PID {pid:6}: [15:05:15] {tag:>23}(0) Fatal {text}",
    "searched": "\tLine 161: 05-19 13:02:51.077 {pid} {pid} E {tag}: {text}",
}


def logcat(*entries, layout="threadtime"):
    """Each entry is (pid, tag, text)."""
    return [LAYOUTS[layout].format(pid=pid, tag=tag, text=text) for pid, tag, text in entries]


def tombstone(package, pid, *frames):
    dump = [
        "*** *** *** *** *** *** *** *** *** *** *** *** *** *** *** ***",
        f"pid: {pid}, tid: {pid + 9}, name: GLThread 7  >>> {package} <<<",
        "signal 11 (SIGSEGV), code 1 (SEGV_MAPERR), fault addr 0x28",
        "backtrace:",
        *(f"      #{number:02} pc {0x1000 * (number + 1):016x}  {frame}" for number, frame in enumerate(frames)),
    ]
    signal = f"Fatal signal 11 (SIGSEGV), code 1 in tid {pid + 9} (GLThread 7), pid {pid} ({package[-15:]})"
    return [(pid, "libc", signal), *((pid + 50, "DEBUG", text) for text in dump)]


def kill(package, pid, adj=0):
    return 688, "lowmemorykiller", f"Kill '{package}' ({pid}), uid 10317, oom_score_adj {adj} to free 3120488kB rss"
