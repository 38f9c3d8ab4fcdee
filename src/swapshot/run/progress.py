"""Show Snakemake's log as one line for each replay and each failure, under a bar on a terminal."""

import logging
from contextlib import suppress
from typing import Any

from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeElapsedColumn

from swapshot.records.files import read_json_if_whole
from swapshot.records.outputs import Status
from swapshot.report.escapes import printable
from swapshot.report.terminal import console
from swapshot.run.jobs import Job

# The summary says these better.
_SAID_ELSEWHERE = ("CalledProcessError", "At least one job did not", "Exiting because a job", "Job failed, going on")


class ShortOutput(logging.Handler):
    def __init__(self) -> None:
        super().__init__()
        self.dry_run = False
        self.jobs: dict[str, Job] = {}
        self._screen = console(stderr=True)
        columns = BarColumn(), MofNCompleteColumn(), TimeElapsedColumn(), TextColumn("{task.description}", markup=False)
        self._bar = Progress(*columns, console=self._screen, transient=True, refresh_per_second=2)
        self._task = self._bar.add_task("")
        self._running: dict[int, tuple[str, str]] = {}  # rule and message, by job
        self._done = self._total = 0

    def take_over(self, logger: logging.Logger) -> None:
        """Replace Snakemake's own output, but neither its log file nor a logger that the user chose."""
        for handler in logger.handlers:
            if handler.name == "DefaultStreamHandler":
                logger.removeHandler(handler)
                logger.addHandler(self)
                return

    def close(self) -> None:
        if self._bar.live.is_started:
            self._bar.stop()
        super().close()

    def emit(self, record: logging.LogRecord) -> None:
        # If the reader has gone, rich exits. In one of Snakemake's threads, that would leave a job running for ever.
        with suppress(OSError, SystemExit):
            self._show(record)

    def _show(self, record: logging.LogRecord) -> None:
        facts: dict[str, Any] = vars(record)
        match facts.get("event"):
            case "run_info":
                self._begin({rule: count for rule, count in facts["stats"].items() if rule not in ("all", "total")})
            case "job_info" if facts["rule_name"] != "all":
                self._start(facts["jobid"], facts["rule_name"], self.jobs[facts["output"][0]].subject)
            case "job_finished":
                self._finish(facts["job_id"], "")
            case "job_error":
                status = read_json_if_whole(facts["log"][0], Status) if facts["log"] else None
                self._finish(facts["jobid"], status.failure.cause if status and status.failure else "It was stopped.")
            case _ if record.levelno >= logging.WARNING and not any(
                text in str(record.msg) for text in _SAID_ELSEWHERE
            ):
                self._screen.print(str(record.msg))

    def _begin(self, counts: dict[str, int]) -> None:
        if self._total:  # a dry run tells its counts twice
            return
        self._total = sum(counts.values())
        steps = ", ".join(f"{count} {rule}" for rule, count in counts.items())
        verb = "Would run" if self.dry_run else "Running"
        self._screen.print(f"{verb} {self._total} steps: {steps}." if counts else "Everything is up to date.")
        if not counts:
            self._total = -1
        elif self._screen.is_terminal and not self.dry_run:
            self._bar.update(self._task, total=self._total)
            self._bar.start()

    def _start(self, job: int, rule: str, subject: str) -> None:
        message = printable(f"{rule} {subject}")
        if self.dry_run:
            print(message)
        self._running[job] = rule, message
        self._bar.update(self._task, description=message)

    def _finish(self, job: int, cause: str) -> None:
        if job not in self._running:
            return
        rule, message = self._running.pop(job)
        self._done += 1
        self._bar.update(self._task, completed=self._done)
        count = f"[{self._done:>{len(str(self._total))}}/{self._total}]"
        if cause:
            self._screen.print(f"{count} {message} failed: {printable(cause)}", style="red")
        elif rule not in ("unpack", "map_swap", "pull_capture", "score"):
            self._screen.print(f"{count} {message}")
