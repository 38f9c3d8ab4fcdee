"""One invocation of Snakemake. All that touches Snakemake's internals is here, which is why its version is pinned."""

import atexit
import logging
import os
import sys
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any

from snakemake.logging import logger

from swapshot.host.display import display
from swapshot.plan import pools
from swapshot.plan.current import outdated_records
from swapshot.plan.lock import workspace_lock
from swapshot.plan.merging import note_builds
from swapshot.plan.plan import make_plan
from swapshot.plan.selection import select
from swapshot.records import layout
from swapshot.records.errors import UsageError
from swapshot.records.files import read_json, write_json
from swapshot.records.step import SCHEDULER_PID
from swapshot.report.baseline import read_summary
from swapshot.report.summary import discard_summary, summarise
from swapshot.report.terminal import print_mistakes
from swapshot.run.jobs import SAVED_JOBS, Job, Rule, jobs_of, pool_resource
from swapshot.run.order import take_order
from swapshot.run.progress import ShortOutput
from swapshot.triage.rules import load_rules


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
        self._locked = self._finished = False
        atexit.register(self._held.close)
        with _explained():
            self._baseline = read_summary(Path(order.baseline)) if order.baseline else None
            load_rules()  # a mistake in the user's triage rules must not wait for a failure
            self._display.enter_context(display())
            self._plan = make_plan(overrides)
            self._pairs = select(self._plan, order.selection)
        self._builds = {pair.backend: self._plan.builds[pair.backend] for pair in self._pairs if pair.steps}
        self._jobs = self._output.jobs = jobs_of(self._plan)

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
        pairs = self._pairs if workflow.is_main_process else []
        return list(dict.fromkeys(spec.record for pair in pairs if pair.steps for spec in pair.steps.all()))

    def _prepare(self) -> None:
        if mistakes := [mistake for build in self._builds.values() for mistake in build.absent]:
            raise UsageError(*mistakes)
        if self._workflow.dryrun:
            outdated = outdated_records(self._plan, self._pairs, self._order.redo)
            self._workflow.dag.forcefiles.update(record for record in outdated if Path(record).exists())
            return
        self._lock()
        discard_summary()
        for record in outdated_records(self._plan, self._pairs, self._order.redo):
            Path(record).unlink(missing_ok=True)
            layout.status_of(Path(record)).unlink(missing_ok=True)
        self._share_out_phones()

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
            for build in self._builds.values():
                if build.backend.phones:
                    pools.restore(build.backend.phones)
            if self._workflow.local_exec:
                os.environ[SCHEDULER_PID] = str(os.getpid())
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
            note_builds(self._plan.corpus.settings, self._plan.builds, set(self._builds))
            if code := summarise(self._plan, self._pairs, baseline=self._baseline):
                sys.exit(code)

    def _finish_anyway(self) -> None:
        """Snakemake calls no hook when its scheduler itself fails. It then exits with 1."""
        if not self._finished:
            with suppress(SystemExit):
                self.finish()


@contextmanager
def _explained() -> Iterator[None]:
    """End with a message where Snakemake would print a traceback."""
    try:
        yield
    except (UsageError, OSError) as error:
        raise SystemExit(print_mistakes(error)) from None
