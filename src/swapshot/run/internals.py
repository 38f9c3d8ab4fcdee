"""All that touches Snakemake beyond its documented interface.

Each function has a fallback for a release in which that part has moved. It may cost time, but never gives a pass.
"""

import functools
import importlib
import subprocess
import sys
from collections.abc import Callable
from types import SimpleNamespace
from typing import Any, TypeVar

from swapshot.run.location import STEP

T = TypeVar("T")


def _guarded(fallback: T) -> Callable[[Callable[..., T]], Callable[..., T]]:
    def guard(function: Callable[..., T]) -> Callable[..., T]:
        @functools.wraps(function)
        def attempt(*arguments: Any) -> T:
            try:
                return function(*arguments)
            except (AttributeError, ImportError, TypeError) as error:
                print(f"warning: swapshot is not made for this Snakemake ({error}). Install 9.27.", file=sys.stderr)
                return fallback

        return attempt

    return guard


@_guarded(fallback=True)
def is_scheduler(workflow: Any) -> bool:
    """If not, it is a job that parses the Snakefile again."""
    return bool(workflow.is_main_process)


@_guarded(fallback=None)
def before_job_graph(workflow: Any, prepare: Callable[[], object]) -> None:
    """Later, Snakemake would overlook that files have come or gone in a folder that it has listed."""
    build = workflow._build_dag

    def prepare_and_build() -> None:
        prepare()
        build()

    workflow._build_dag = prepare_and_build


@_guarded(fallback=None)
def prefer(workflow: Any, *rules: str) -> None:
    """`ruleorder:`, for names that are in variables."""
    workflow.ruleorder(*rules)


@_guarded(fallback=True)
def runs_jobs(workflow: Any) -> bool:
    """This and all below are known only once the job graph is being built."""
    return bool(workflow.executor_plugin and not workflow.dryrun)


@_guarded(fallback=True)
def runs_here(workflow: Any) -> bool:
    return bool(workflow.local_exec)


@_guarded(fallback=True)
def needs_whole_graph(workflow: Any, always_forced: str) -> bool:
    """Whether current jobs matter too, as they do to `--forcerun`, `--dag` and `--report`."""
    settings = workflow.dag_settings
    return bool(not workflow.executor_plugin or settings.forceall or {*map(str, settings.forcerun)} - {always_forced})


@_guarded(fallback=set[str]())
def forced_steps(workflow: Any) -> set[str]:
    """`--forcerun replay` also means the variants of that rule, which Snakemake does not know to be related."""
    settings = workflow.dag_settings
    forced = (str(rule.shellcmd) for rule in workflow.rules if settings.forceall or rule.name in settings.forcerun)
    return {command.removeprefix(f"{STEP}/").partition(".py ")[0] for command in forced if command.startswith(STEP)}


@_guarded(fallback=None)
def ignore_provenance_of_steps(workflow: Any) -> None:
    """Their digests decide. A user's rules keep Snakemake's own triggers, which `--rerun-triggers` would take away."""
    has_metadata = workflow.persistence.has_metadata
    workflow.persistence.has_metadata = lambda job: not _is_ours(job) and has_metadata(job)


@_guarded(fallback=None)
def keep_job_graph_linear() -> None:
    """Snakemake asks this of each input of `summary` by searching all the others. No step has a pipe or a service."""
    from snakemake.jobs import Job

    ask = Job.is_pipe_or_service_input
    Job.is_pipe_or_service_input = lambda job, path: not _is_ours(job) and ask(job, path)


@_guarded(fallback=None)
def share_out(workflow: Any, pools: dict[str, int]) -> None:
    """Have one job run on each phone, beside those on the cores."""
    for name, size in pools.items():
        if name not in workflow.global_resources.keys():  # noqa: SIM118 (it has no __contains__)
            workflow.register_resource(name, size)
    if workflow.local_exec:
        # This sizes the pool of threads that wait for jobs, and no longer limits the cores.
        workflow.resource_settings.cores += sum(pools.values())
        # The limit is meant for clusters, and its timers burn a core while jobs wait.
        workflow.scheduling_settings.max_jobs_per_timespan = None


@_guarded(fallback=None)
def offer_commands_to(start: Callable[[str, dict[str, str]], object]) -> None:
    """It gives what stands for the job's process, or None for a command that is to go to the shell after all."""

    def popen(command: str, **options: Any) -> object:
        return start(command, options.get("env", {})) or subprocess.Popen(command, **options)

    shell: Any = importlib.import_module("snakemake.shell")
    shell.sp = SimpleNamespace(**vars(shell.sp) | {"Popen": popen})


@_guarded(fallback=list[list[str]]())
def outputs_of_failed_jobs(workflow: Any) -> list[list[str]]:
    return [[*map(str, job.output)] for job in (workflow.scheduler.failed if workflow.scheduler else ())]


def _is_ours(job: Any) -> bool:
    return str(job.rule.shellcmd).startswith(STEP)
