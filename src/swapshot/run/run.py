"""One invocation of Snakemake. All that touches Snakemake's internals is here, which is why its version is pinned."""

import atexit
import logging
import os
import signal
import sys
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any

from msgspec.structs import replace
from snakemake.logging import logger

from swapshot.host.display import display
from swapshot.plan import pools
from swapshot.plan.current import outdated_records
from swapshot.plan.lock import workspace_lock
from swapshot.plan.merging import note_builds
from swapshot.plan.plan import discard_disturbed, make_plan
from swapshot.plan.selection import select
from swapshot.records import layout
from swapshot.records.errors import UsageError
from swapshot.records.files import read_json, write_json
from swapshot.records.step import SCHEDULER_PID
from swapshot.report.baseline import read_summary
from swapshot.report.outcome import judge_all
from swapshot.report.summary import discard_summary, summarise, write_summary
from swapshot.report.terminal import print_mistakes
from swapshot.run.diagnosing import Diagnosing, check_reference, never_run
from swapshot.run.jobs import SAVED_JOBS, Job, Rule, jobs_of, pool_resource
from swapshot.run.order import Order, hand_over, take_order
from swapshot.run.progress import ShortOutput
from swapshot.triage.rules import load_rules

_BASELINE_COPY = layout.STATE / "baseline.csv"


class Run:
    def __init__(self, workflow: Any, overrides: Mapping[str, Any]) -> None:
        self._workflow = workflow
        if not workflow.is_main_process:
            self._jobs = read_json(SAVED_JOBS, dict[str, Job])
            return
        self._order = order = take_order()
        self._output = ShortOutput()
        if order.short_output:
            self._output.take_over(logger)
        logging.raiseExceptions = False  # on a full disk, each line of Snakemake's log would print a traceback
        self._held = ExitStack()
        self._display = self._held.enter_context(ExitStack())
        self._locked = self._finished = self._interrupted = False
        self._next: Order | None = None
        atexit.register(self._leave)
        with _explained():
            self._baseline = read_summary(Path(order.baseline)) if order.baseline else None
            load_rules()  # a mistake in the user's triage rules must not wait for a failure
            self._display.enter_context(display())
            self._plan = make_plan(overrides)
            self._pairs = select(self._plan, order.selection)
            self._diagnosing = self._choose_stage(order)
        backends = self._diagnosing.backends if self._diagnosing else {p.backend for p in self._pairs if p.steps}
        self._builds = {name: self._plan.builds[name] for name in sorted(backends)}
        self._jobs = self._output.jobs = self._diagnosing.jobs() if self._diagnosing else jobs_of(self._plan)

    def _choose_stage(self, order: Order) -> Diagnosing | None:
        """What to diagnose, unless pairs are to be run first."""
        if not order.question:
            return None
        check_reference(self._plan, order.question)
        if order.stage == "catch-up" and (pending := never_run(self._plan, self._pairs)):
            self._pairs = pending
            return None
        return None if order.stage == "run" else Diagnosing(self._plan, self._pairs, order.question, order.passing)

    def rule(self, record: str) -> Rule:
        return Rule(self._jobs, record)

    def targets(self, wildcards: Any) -> list[str]:
        """Every record of the selected pairs, lest a failed step hide behind an old score.

        Snakemake asks for these as it starts on the job graph: the first moment at which it knows whether it will
        really run, and the last at which records can be discarded.
        """
        workflow = self._workflow
        if workflow.is_main_process and workflow.executor_plugin:
            self._output.dry_run = workflow.dryrun
            with _explained():
                self._prepare()
        if not workflow.is_main_process:
            return []
        if self._diagnosing:
            return list(self._jobs)
        return list(dict.fromkeys(spec.record for pair in self._pairs if pair.steps for spec in pair.steps.all()))

    def _prepare(self) -> None:
        mistakes = [mistake for build in self._builds.values() for mistake in build.absent]
        if mistakes and not self._diagnosing:
            raise UsageError(*mistakes)
        if self._workflow.dryrun:
            self._workflow.dag.forcefiles.update(record for record in self._outdated() if Path(record).exists())
            return
        self._lock()
        if not self._diagnosing:
            if self._order.question and self._order.baseline:  # it may be the very summary that this run replaces
                _BASELINE_COPY.write_bytes(Path(self._order.baseline).read_bytes())
            discard_summary()
        for record in self._outdated():
            Path(record).unlink(missing_ok=True)
            layout.status_of(Path(record)).unlink(missing_ok=True)
        self._share_out_phones()

    def _outdated(self) -> set[str]:
        if self._diagnosing:
            return self._diagnosing.outdated_records(self._order.redo)
        return outdated_records(self._plan, self._pairs, self._order.redo and self._order.stage == "run")

    def _lock(self) -> None:
        if not self._locked:
            self._held.enter_context(workspace_lock())
            self._locked = True

    def _share_out_phones(self) -> None:
        sizes = {name: size for backend in self._builds for name, size in pool_resource(self._plan, backend).items()}
        for name, size in sizes.items():
            if name not in self._workflow.global_resources.keys():  # noqa: SIM118 (it has no __contains__)
                self._workflow.register_resource(name, size)
        if self._workflow.local_exec:
            # This sizes the pool of threads that wait for jobs, and no longer limits the cores.
            self._workflow.resource_settings.cores += sum(sizes.values())

    def start(self) -> None:
        with _explained():
            self._lock()
            self._held.callback(self._finish_anyway)
            if self._order.question:
                signal.signal(signal.SIGINT, self._note_interruption)
            for build in self._builds.values():
                if build.backend.phones:
                    pools.restore(build.backend.phones)
            if self._workflow.local_exec:
                os.environ[SCHEDULER_PID] = str(os.getpid())
                signal.signal(signal.SIGTERM, self._stop_steps)
                # It is meant for clusters, and its timers burn a core while jobs wait for a phone.
                self._workflow.scheduler.job_rate_limiter = None
            else:
                self._display.close()  # cluster jobs inherit DISPLAY, and cannot reach this machine's Xvfb
                write_json(SAVED_JOBS, self._jobs)

    def finish(self) -> None:
        """Write and print the summary, and exit if it holds a failure."""
        self._finished = True
        self._output.close()
        with _explained():
            code = self._finish_diagnosis(self._diagnosing) if self._diagnosing else self._finish_run()
            # Left to itself, Snakemake exits with 1 after any failed step, even one that does not count.
            if code or self._diagnosing or self._baseline is not None:
                sys.exit(code)

    def _finish_anyway(self) -> None:
        """Snakemake calls no hook when its scheduler itself fails. It then exits with 1."""
        if not self._finished:
            self._interrupted = True
            with suppress(SystemExit):
                self.finish()

    def _finish_run(self) -> int:
        if changed := discard_disturbed(self._plan):
            logger.warning(f"{', '.join(changed[:3])} changed during the run: run again.")
        note_builds(self._plan.corpus.settings, self._plan.builds, set(self._builds))
        order = self._order
        if not order.question or self._interrupted or self._workflow.scheduler._user_kill:
            return summarise(self._plan, self._pairs, baseline=self._baseline)
        write_summary(self._plan)
        code = int(not judge_all(self._plan, self._pairs, False, self._baseline).passed)
        self._next = replace(order, stage="diagnose")
        if order.stage == "run":
            self._next = replace(self._next, exit_code=code, baseline=order.baseline and str(_BASELINE_COPY))
        return code

    def _finish_diagnosis(self, diagnosing: Diagnosing) -> int:
        code = diagnosing.report()
        if self._order.exit_code is None:
            write_summary(self._plan)
            return code
        summarise(self._plan, self._pairs, baseline=self._baseline)
        return self._order.exit_code

    def _note_interruption(self, *_: object) -> None:
        """Snakemake ends an interrupted run as it ends a failed one, but no diagnosis may follow it."""
        self._interrupted = True
        raise KeyboardInterrupt

    def _stop_steps(self, *_: object) -> None:
        """On SIGTERM, Snakemake would wait for the running replays, for as long as their timeout."""
        import psutil

        self._workflow.scheduler.exit_gracefully()
        for process in psutil.Process().children():
            with suppress(psutil.Error):
                if process.name() != "Xvfb":
                    process.terminate()

    def _leave(self) -> None:
        self._held.close()
        if self._next:
            self._workflow._snakemake_tmp_dir.cleanup()  # its own exit handler will not run
            hand_over(self._next, self._next.arguments)


@contextmanager
def _explained() -> Iterator[None]:
    """End with a message where Snakemake would print a traceback."""
    try:
        yield
    except (UsageError, OSError) as error:
        raise SystemExit(print_mistakes(error)) from None
