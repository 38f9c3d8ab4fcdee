"""One invocation of Snakemake. All that touches Snakemake's internals is here, which is why its version is pinned."""

import atexit
import gc
import logging
import os
import signal
import sys
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any

import snakemake.jobs
from snakemake.logging import logger

from swapshot.host.display import display
from swapshot.plan import pools
from swapshot.plan.lock import workspace_lock
from swapshot.plan.plan import make_plan
from swapshot.records import layout
from swapshot.records.errors import UsageError
from swapshot.records.files import read_json, write_json
from swapshot.records.step import SCHEDULER_PID
from swapshot.report.terminal import print_mistakes
from swapshot.run.jobs import SAVED_JOBS, Job, Rule, pool_resource
from swapshot.run.order import Order, hand_over, take_order
from swapshot.run.progress import ShortOutput
from swapshot.run.stages import stage_for
from swapshot.triage.rules import load_rules


class Run:
    def __init__(self, workflow: Any, overrides: Mapping[str, Any]) -> None:
        self._workflow = workflow
        if not workflow.is_main_process:
            self._jobs = read_json(SAVED_JOBS, dict[str, Job])
            return
        order = take_order()
        self._output = ShortOutput()
        if order.short_output:
            self._output.take_over(logger)
        logging.raiseExceptions = False  # on a full disk, each line of Snakemake's log would print a traceback
        _keep_the_job_graph_linear()
        self._held = ExitStack()
        self._display = self._held.enter_context(ExitStack())
        self._locked = self._finished = self._interrupted = False
        self._follows: Order | None = None
        atexit.register(self._leave)
        with _explained():
            if layout.TRIAGE_RULES.exists():
                load_rules()  # a mistake in them must not wait for a failure
            self._display.enter_context(display())
            self._plan = make_plan(overrides)
            self._stage = stage_for(self._plan, order)
        self._jobs = self._output.jobs = self._stage.jobs()

    def rule(self, record: str) -> Rule:
        return Rule(self._jobs, record)

    def targets(self, wildcards: Any) -> list[str]:
        """The inputs of `rule all`.

        Snakemake asks for these as it starts on the job graph: the first moment at which it knows whether it will
        really run, and the last at which records can be discarded.
        """
        if not self._workflow.is_main_process:
            return []
        if self._workflow.executor_plugin:
            with _explained():
                self._prepare()
        return self._stage.targets()

    def _prepare(self) -> None:
        self._output.dry_run = self._workflow.dryrun
        if self._workflow.dryrun:
            self._workflow.dag.forcefiles.update(path for path in self._stage.outdated_records() if Path(path).exists())
            return
        self._lock()
        outdated = self._stage.outdated_records()
        self._stage.begin()
        for record in map(Path, outdated):
            record.unlink(missing_ok=True)
            layout.status_of(record).unlink(missing_ok=True)
        self._share_out_phones()

    def _lock(self) -> None:
        if not self._locked:
            self._held.enter_context(workspace_lock())
            self._locked = True

    def _share_out_phones(self) -> None:
        sizes = {name: size for used in self._stage.backends for name, size in pool_resource(self._plan, used).items()}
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
            signal.signal(signal.SIGINT, self._note_interruption)
            for name in sorted(self._stage.backends):
                if phones := self._plan.builds[name].backend.phones:
                    pools.restore(phones)
            if self._workflow.local_exec:
                os.environ[SCHEDULER_PID] = str(os.getpid())
                signal.signal(signal.SIGTERM, self._stop_steps)
                # It is meant for clusters, and its timers burn a core while jobs wait for a phone.
                self._workflow.scheduler.job_rate_limiter = None
            else:
                self._display.close()  # cluster jobs inherit DISPLAY, and cannot reach this machine's Xvfb
                write_json(SAVED_JOBS, self._jobs)

    def finish(self) -> None:
        self._finished = True
        self._output.close()
        with _explained():
            code, self._follows = self._stage.finish(self._interrupted or bool(self._workflow.scheduler._user_kill))
        if code is not None:
            sys.exit(code)

    def _finish_anyway(self) -> None:
        """Snakemake calls no hook when its scheduler itself fails. It then exits with 1."""
        if not self._finished:
            self._interrupted = True
            with suppress(SystemExit):
                self.finish()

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
        if self._follows:
            self._workflow._snakemake_tmp_dir.cleanup()  # its own exit handler will not run
            hand_over(self._follows, self._follows.arguments)


def _keep_the_job_graph_linear() -> None:
    # Snakemake asks this of each input of `rule all` by searching all the others. No rule here has a pipe or a service.
    snakemake.jobs.Job.is_pipe_or_service_input = lambda *_: False
    gc.set_threshold(100_000)  # the graph is millions of objects that all stay alive


@contextmanager
def _explained() -> Iterator[None]:
    """End with a message where Snakemake would print a traceback."""
    try:
        yield
    except (UsageError, OSError) as error:
        raise SystemExit(print_mistakes(error)) from None
