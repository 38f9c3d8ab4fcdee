"""`snakemake --logger swapshot`: one line for each replay and each failure, under a bar on a terminal."""

import json
import logging
import re
from contextlib import suppress
from pathlib import Path
from typing import Any

from snakemake_interface_logger_plugins.base import LogHandlerBase

# The summary says these better.
_SAID_ELSEWHERE = ("CalledProcessError", "At least one job did not", "Exiting because a job", "Job failed, going on")
_UNCOUNTED = ("summary", "timing", "gate", "total")
_QUIET = ("fetch", "unpack", "map_swap", "pull_capture", "score")
_VARIANT = re.compile(r"^(replay|score|capture|pull_capture|validate_capture|repeat|diagnose|minimize)_(if_any|on_).*")


class LogHandler(LogHandlerBase):
    writes_to_stream = has_filter = True
    writes_to_file = has_formatter = needs_rulegraph = False

    def __post_init__(self) -> None:
        # Every Snakemake on this machine imports this module, so it starts light.
        from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeElapsedColumn

        from swapshot.report.console import console

        self._screen = console(stderr=True)
        columns = BarColumn(), MofNCompleteColumn(), TimeElapsedColumn(), TextColumn("{task.description}", markup=False)
        self._bar = Progress(*columns, console=self._screen, transient=True, refresh_per_second=2)
        self._task = self._bar.add_task("")
        self._running: dict[int, tuple[str, str]] = {}  # step and message, by job
        self._done, self._total = 0, -1

    def close(self) -> None:
        if self._bar.live.is_started:
            self._bar.stop()
        super().close()

    def emit(self, record: logging.LogRecord) -> None:
        with suppress(OSError, SystemExit):  # if the reader has gone, rich exits
            self._show(record)

    def _show(self, record: logging.LogRecord) -> None:
        facts: dict[str, Any] = vars(record)
        match facts.get("event"):
            case "run_info" if self._total < 0:  # a dry run tells its counts twice
                self._begin(facts["stats"])
            case "job_info" if facts["rule_name"] not in _UNCOUNTED:
                self._start(facts["jobid"], _VARIANT.sub(r"\1", facts["rule_name"]), _subject(facts))
            case "job_finished":
                self._finish(facts["job_id"], "")
            case "job_error" if facts["rule_name"] != "gate":
                self._finish(facts["jobid"], _cause(facts) or "Snakemake says:")
                if not _cause(facts):
                    self._screen.print(self.format(record), soft_wrap=True)
            case "job_error":
                pass
            case _ if record.levelno >= logging.WARNING and not any(map(str(record.msg).__contains__, _SAID_ELSEWHERE)):
                self._screen.print(str(record.msg))

    def _begin(self, stats: dict[str, int]) -> None:
        counts: dict[str, int] = {}
        for rule in (rule for rule in stats if rule not in _UNCOUNTED):
            step = _VARIANT.sub(r"\1", rule)
            counts[step] = counts.get(step, 0) + stats[rule]
        self._total = sum(counts.values())
        steps = ", ".join(f"{count} {step}" for step, count in counts.items())
        verb = "Would run" if self.common_settings.dryrun else "Running"
        noun = "step" if self._total == 1 else "steps"
        self._screen.print(f"{verb} {self._total} {noun}: {steps}." if counts else "Everything is up to date.")
        if counts and self._screen.is_terminal and not self.common_settings.dryrun:
            self._bar.update(self._task, total=self._total)
            self._bar.start()

    def _start(self, job: int, step: str, subject: str) -> None:
        from swapshot.escapes import printable

        message = printable(f"{step} {subject}")
        if self.common_settings.dryrun:
            print(message)
        self._running[job] = step, message
        self._bar.update(self._task, description=message)

    def _finish(self, job: int, cause: str) -> None:
        from swapshot.escapes import printable

        if job not in self._running:
            return
        step, message = self._running.pop(job)
        self._done += 1
        self._bar.update(self._task, completed=self._done)
        count = f"[{self._done:>{len(str(self._total))}}/{self._total}]"
        if cause:
            self._screen.print(f"{count} {message} failed: {printable(cause)}", style="red")
        elif step not in _QUIET:
            self._screen.print(f"{count} {message}")


def _subject(facts: dict[str, Any]) -> str:
    """A step's spec names it. A user's rule has its outputs."""
    with suppress(LookupError, OSError, TypeError, ValueError):
        if (spec := facts["input"][0].removesuffix(" (ancient)")).endswith(".json"):
            return str(json.loads(Path(spec).read_bytes())["subject"])
    return " ".join(facts["output"][:1])


def _cause(facts: dict[str, Any]) -> str:
    """Empty for a job that is no step."""
    for status in (log for log in facts["log"] if log.endswith(".status.json")):
        with suppress(LookupError, OSError, TypeError, ValueError):
            return str(json.loads(Path(status).read_bytes())["failure"]["cause"])
        return "It was stopped."
    return ""
