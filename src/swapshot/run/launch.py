"""Run the workspace's Snakefile as a child, and judge what came of it."""

import importlib
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec.structs import replace

from swapshot.host.processes import supervise
from swapshot.host.shell import why_rules_cannot_run
from swapshot.host.user_cache import cache_root
from swapshot.plan.withdrawal import withdraw_verdicts
from swapshot.records import layout
from swapshot.records.diagnosis import DiagnosisSpec
from swapshot.records.errors import UsageError
from swapshot.records.inquiries import BenchSpec, MinimizeSpec
from swapshot.run.intent import runs_nothing
from swapshot.run.location import WORKFLOW
from swapshot.run.options import ONLY_STEPS_FAILED, SAVED, RunOptions

if TYPE_CHECKING:
    from swapshot.run.agenda import Agenda

_DRY_RUN = {"-n", "--dry-run", "--dryrun"}


def run_workflow(options: RunOptions, arguments: Sequence[str]) -> int:
    """`arguments` are Snakemake's. Gives our exit code."""
    if obstacle := why_rules_cannot_run():
        raise UsageError(obstacle)
    if _DRY_RUN.intersection(arguments) or not layout.CONFIG.exists():  # the Snakefile says that it is no workspace
        return _snakemake(options, arguments)[0]
    from swapshot.plan.lock import workspace_lock

    with workspace_lock():
        if options.stage != "update":
            return _inquire(options, arguments)[0]
        if not runs_nothing(arguments):
            withdraw_verdicts(for_a_run=True)  # another run may have ended since this program began
        return _update(options, arguments)


def _update(options: RunOptions, arguments: Sequence[str]) -> int:
    exit_code, interrupted = _invoke(options, arguments)
    if not SAVED.exists():
        return exit_code or int(interrupted)
    from swapshot.report.terminal import print_outcome
    from swapshot.run.agenda import final_outcome, load_agenda

    outcome = final_outcome()
    # The records decide, but a user's rule or Snakemake itself may have failed too.
    may_excuse = bool(options.baseline) or any(row.status == "xfail" and row.failed_step for row in outcome.rows)
    # A target that the user named may be waiting for the failed step.
    sound = not exit_code or (may_excuse and not options.targets and ONLY_STEPS_FAILED.exists())
    if options.question and not interrupted:
        from swapshot.report.summary import write_summary

        agenda = load_agenda()
        interrupted = _inquire(replace(options, stage="inquire"), arguments)[1]
        outcome = write_summary(agenda.plan, agenda.selected, baseline=agenda.baseline).outcome
    print_outcome(outcome)
    if outcome.passed and (interrupted or not sound):
        print("error: the pairs pass, but Snakemake failed or was stopped. See above.", file=sys.stderr)
    return 0 if outcome.passed and sound and not interrupted else 1


def _inquire(options: RunOptions, arguments: Sequence[str]) -> tuple[int, bool]:
    """Which pairs fail is known only after a run, so this is an invocation of its own."""
    exit_code, interrupted = _invoke(options, arguments)
    if not SAVED.exists():
        return exit_code or int(interrupted), interrupted
    from swapshot.run.agenda import final_outcome, load_agenda

    final_outcome()
    if exit_code and not ONLY_STEPS_FAILED.exists() and not (interrupted and options.minimize):
        return 1, interrupted
    if (agenda := load_agenda()).inquiries is None:
        return (1, True) if interrupted else _inquire(replace(options, stage="inquire"), arguments)
    return int(not _print_answers(agenda) or interrupted), interrupted


def _print_answers(agenda: "Agenda") -> bool:
    """Whether they make for exit code 0."""
    from swapshot.report.diagnoses import print_diagnoses
    from swapshot.report.inquiries import print_repros, print_timing

    if agenda.options.minimize:
        return print_repros(agenda.asking(MinimizeSpec))
    if agenda.options.bench:
        return print_timing(agenda.asking(BenchSpec))
    return print_diagnoses(agenda.plan, agenda.asking(DiagnosisSpec), agenda.unscored)


def _invoke(options: RunOptions, arguments: Sequence[str]) -> tuple[int, bool]:
    """Afterwards there is a saved agenda only if Snakemake got to run jobs."""
    SAVED.unlink(missing_ok=True)
    return _snakemake(options, arguments)


def _snakemake(options: RunOptions, arguments: Sequence[str]) -> tuple[int, bool]:
    argv = [sys.executable, "-P", "-m", "snakemake", "--snakefile", own_or_ours("Snakefile")]
    argv += ["--workflow-profile", own_or_ours("profiles/default"), "--rerun-incomplete"]
    # Either makes the summary a target beside the user's own. An inquiry goes no further than that.
    argv += ["--forcerun" if options.stage == "update" else "--until", layout.SUMMARY.as_posix()]
    argv.append("--nolock")  # it also ends that option's list, before the user's targets
    # The user's own `--forcerun` would replace ours.
    for word in arguments:
        flag, _, value = word.partition("=")
        is_forcerun = options.stage == "update" and flag in ("-R", "--forcerun")
        argv += [flag, layout.SUMMARY.as_posix(), *filter(None, [value])] if is_forcerun else [word]
    # Snakemake cannot start without a cache that it can write.
    env = options.as_environment() | {"XDG_CACHE_HOME": str(cache_root())}
    exit_code, interrupted = supervise(argv, env, meanwhile=_import_for_the_outcome)
    return 1 if exit_code < 0 else exit_code, interrupted


def _import_for_the_outcome() -> None:
    """While Snakemake starts, another core is idle."""
    for name in ("swapshot.run.agenda", "swapshot.report.terminal"):
        importlib.import_module(name)


def own_or_ours(path: str) -> str:
    return path if Path(path).exists() else str(WORKFLOW / path)
