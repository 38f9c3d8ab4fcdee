"""What happens in Snakemake's process around the jobs. It uses no hook, since a user's own or a module drops those."""

import atexit
import gc
import logging
import os
import shutil
import subprocess
import sys
from collections.abc import Mapping
from contextlib import ExitStack, suppress
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

from swapshot.corpus.load import overrides_in
from swapshot.host.display import shared_display
from swapshot.host.processes import die_with_parent
from swapshot.host.system import REPLAYS_HERE
from swapshot.plan import pools
from swapshot.plan.lock import workspace_lock
from swapshot.plan.plan import make_plan
from swapshot.plan.withdrawal import withdraw_unless_at_work, withdraw_verdicts
from swapshot.records import layout
from swapshot.records.errors import UsageError
from swapshot.report.console import explained
from swapshot.run import internals
from swapshot.run.agenda import Agenda, load_agenda, make_agenda
from swapshot.run.fetching import keeping_downloads, with_hashes_learnt
from swapshot.run.intent import runs_nothing
from swapshot.run.location import WORKFLOW
from swapshot.run.options import ONLY_STEPS_FAILED, SAVED, take_options
from swapshot.run.placement import pool_of
from swapshot.steps.program import SCHEDULER_PID, TOKEN_VARIABLES
from swapshot.triage.rules import load_rules


class Stock(NamedTuple):
    agenda: Agenda  # with the hashes that had to be fetched first
    folder: Path  # for the agenda and the specs
    needed: list[str]  # by the summary
    outdated: set[str]
    whole_graph: bool = False
    runs_jobs: bool = False


class Invocation:
    def __init__(self, workflow: Any, config: Mapping[str, Any]) -> None:
        self.workflow = workflow
        self.is_scheduler = internals.is_scheduler(workflow)
        os.environ[SCHEDULER_PID] = str(os.getpid())
        gc.set_threshold(100_000)  # the plan and the job graph are millions of objects that all stay alive
        gc.freeze()  # so do Snakemake's modules, which Python would otherwise search for garbage as it exits
        if not self.is_scheduler:
            self.agenda = load_agenda()
            return
        logging.raiseExceptions = False  # on a full disk, each line of Snakemake's log would print a traceback
        self._held = ExitStack()
        self._display = self._held.enter_context(ExitStack())
        atexit.register(self._held.close)
        with explained():
            options = take_options()
            if not options.bare:
                die_with_parent(options.parent)
            if options.bare and not runs_nothing(sys.argv[1:]):
                withdraw_unless_at_work(for_a_run=True)
            if REPLAYS_HERE and not runs_nothing(sys.argv[1:]):
                from swapshot.run.warm import warm_starts

                internals.offer_commands_to(self._held.enter_context(warm_starts()))  # it warms up while we plan
            if layout.TRIAGE_RULES.exists():
                load_rules()  # a mistake in them must not wait for a failure
            self._display.enter_context(shared_display())
            self.agenda = make_agenda(make_plan(overrides_in(config)), options)
        tokens = self.agenda.plan.corpus.settings.downloads.tokens
        os.environ[TOKEN_VARIABLES] = " ".join(token.variable for token in tokens.values())
        internals.before_job_graph(workflow, lambda: self.stock)

    @cached_property
    def stock(self) -> Stock:
        """Only once the Snakefile is parsed does Snakemake know whether it will run anything."""
        workflow, agenda = self.workflow, self.agenda
        if not self.is_scheduler:
            return Stock(agenda, layout.RUN, [], set())
        runs_jobs = internals.runs_jobs(workflow)
        with explained():
            if runs_jobs:
                self._begin()
                agenda = with_hashes_learnt(agenda)
                self._held.enter_context(keeping_downloads(agenda))
            # A dry run must not disturb a real one.
            folder = layout.RUN if runs_jobs else Path(self._held.enter_context(TemporaryDirectory()))
            needed, outdated = agenda.take_stock(internals.forced_steps(workflow), save_upgrades=runs_jobs)
            agenda.save(folder / SAVED.name)
        if runs_jobs:
            self._held.callback(self._end, Path.cwd(), set(needed))
        internals.ignore_provenance_of_steps(workflow)
        internals.keep_job_graph_linear()
        whole_graph = internals.needs_whole_graph(workflow, layout.SUMMARY.as_posix())
        return Stock(agenda, folder, needed, outdated, whole_graph, runs_jobs)

    def _begin(self) -> None:
        agenda, builds = self.agenda, self.agenda.plan.builds
        if agenda.options.bare:
            self._held.enter_context(workspace_lock())
        if agenda.inquiries is None:
            withdraw_verdicts(for_a_run=True)  # jobs run, whatever the options seemed to say
        updated = sorted({pair.backend for pair in agenda.updating if pair.steps})
        mistakes = [mistake for name in updated for mistake in builds[name].absent]
        if internals.runs_here(self.workflow):
            used = (agenda.plan.build_for(pair) for pair in agenda.updating if pair.steps)
            mistakes += dict.fromkeys(mistake for build in used for mistake in build.absent_here)
        if mistakes:
            raise UsageError(*mistakes)
        shutil.rmtree(layout.RUN, ignore_errors=True)
        layout.RUN.mkdir(parents=True)
        # A `--redo` that is stopped must not leave the results that it was to replace.
        for steps in (pair.steps for pair in agenda.updating if agenda.redoes and pair.steps):
            for spec in (steps.replay, *(steps.capturing or ())[:1]):
                Path(spec.record).unlink(missing_ok=True)
        for name in sorted(agenda.backends):
            if phones := builds[name].backend.phones:
                pools.restore(phones)
        sizes = {pool: size for name in builds for pool, size in pool_of(agenda.plan, name).items()}
        internals.share_out(self.workflow, sizes)
        if not internals.runs_here(self.workflow):
            self._display.close()  # cluster jobs inherit DISPLAY, and cannot reach this machine's Xvfb

    def _end(self, workspace: Path, needed: set[str]) -> None:
        failed = internals.outputs_of_failed_jobs(self.workflow)
        if failed and all(needed.intersection(outputs) for outputs in failed):
            with suppress(OSError):
                (workspace / ONLY_STEPS_FAILED).touch()
        # After a failed step, Snakemake does not get to the rule `summary`.
        if self.agenda.options.bare and not (workspace / layout.GATE).exists():
            subprocess.run([sys.executable, "-P", WORKFLOW / "scripts/summary.py", SAVED], cwd=workspace, check=False)
