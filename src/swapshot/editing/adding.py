"""Make a case of a trace. The workspace changes only once the trace has replayed."""

import shutil
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from pathlib import Path

from msgspec.structs import replace

from swapshot.corpus.case import Case
from swapshot.corpus.load import Corpus
from swapshot.corpus.settings import Settings
from swapshot.editing.blank import better_target, why_blank
from swapshot.editing.golden import write_golden
from swapshot.editing.naming import GOLDENS, TRACES, free_path
from swapshot.editing.new_cases import NewCase
from swapshot.editing.packing import stage_trace
from swapshot.editing.staging import staged_table
from swapshot.editing.table_edit import Cells, TableEdit
from swapshot.plan import pools
from swapshot.plan.names import case_folders, file_name
from swapshot.plan.pairs import plan_steps, plan_trace
from swapshot.records import layout
from swapshot.records.errors import Failure, StepError, step_error
from swapshot.records.files import is_scratch, replacing
from swapshot.records.hashes import FileHashes
from swapshot.records.outputs import PairRecords, ReplayRecord
from swapshot.records.specs import ReplaySpec
from swapshot.steps.chain import run_steps
from swapshot.traces.omissions import omissions
from swapshot.traces.unpack import unpacked
from swapshot.verdicts.log_rules import breach_in

_SCRATCH = layout.STATE / "add"
_FLAGS = {"trace_file": "--trace-file", "target_call": "--target-call", "target_swap": "--target-swap"}


def add_case(corpus: Corpus, new: NewCase, force: bool) -> list[str]:
    """Give the lines that tell what was done."""
    case, cells, backend = new.case, dict(new.cells), new.build.backend.name
    scratch = _SCRATCH / file_name(case.name)  # its own, so that the log of a failure outlasts the next replay
    record = _replay_once(corpus.settings, new, scratch, force)
    if record.target.mapping == "last-swap" and record.target.swap is not None:
        cells["target_swap"] = record.target.swap

    named = _named_files(corpus)
    with ExitStack() as table, ExitStack() as files:  # the row comes last
        cells["trace"] = stage_trace(files, Path(str(cells["trace"])), named).as_posix()
        if record.actual:
            stem = case_folders({case.name, *(entry.case.name for entry in corpus.entries)})[case.name]
            golden = free_path(GOLDENS, stem, ".png", named)
            write_golden(files.enter_context(replacing(golden)), record, case, corpus.settings.limits.image_pixels)
            cells["golden"] = golden.as_posix()
        if case.backends and backend not in case.backends:  # those of `defaults`
            cells["backends"] = "|".join([*case.backends, backend])
        edit = TableEdit(corpus.table)
        edit.append(cells)
        table.enter_context(staged_table(corpus, edit, {(case.name, backend)}))
    shutil.rmtree(scratch, ignore_errors=True)
    return [f"Added {case.name} to {corpus.table.path}.", *_facts(cells, record, backend)]


def _replay_once(settings: Settings, new: NewCase, scratch: Path, force: bool) -> ReplayRecord:
    """Outside results/ and without RenderDoc. The first run then shows whether the picture can be reproduced."""
    case, build, hashes = new.case, new.build, FileHashes()
    if build.backend.phones:
        pools.restore(build.backend.phones)
    trace = plan_trace(case, settings.limits.for_steps(), hashes, scratch)
    steps, found = plan_steps(case, trace, build, "never", hashes, scratch / "replay"), PairRecords()
    try:
        run_steps(found, *trace, steps.replay)
        own = settings.backends[build.backend.name]
        if breach := breach_in(Path(steps.replay.log), own.forbid_log, own.require_log):
            raise StepError(breach)
        assert found.replay
        if not force:
            _refuse_omissions(steps.replay, found.replay)
            _refuse_blank(found.replay, case, settings.limits.image_pixels)
    except StepError as error:
        log, finding = steps.replay.log, error.failure.finding
        outcome = f"{case.name} was not added" + (f"; see {log}." if Path(log).exists() else ".")
        finding = replace(finding, remedy=finding.remedy_with(_FLAGS))
        raise StepError(replace(error.failure, cause=f"{error.failure.cause} {outcome}", finding=finding)) from error
    return found.replay


def _refuse_blank(record: ReplayRecord, case: Case, max_pixels: int) -> None:
    if record.actual and (reason := why_blank(record, case, max_pixels)):
        remedy = better_target(record, "--target-swap", "--target-call")
        raise step_error(reason, kind="blank-picture", blame="config", remedy=remedy)


def _refuse_omissions(spec: ReplaySpec, record: ReplayRecord) -> None:
    """The golden would lack what the trace lacks, and so would never test it."""
    if record.actual and record.trace.format == "apitrace":
        for lack in omissions(unpacked(spec.source, spec.limits), spec.source.path, spec.timeout, record.target.call):
            finding = replace(lack, remedy=f"{lack.remedy} To add it as it is, give --force.")
            raise StepError(Failure(cause=lack.evidence, finding=finding))


def _named_files(corpus: Corpus) -> set[Path]:
    return {Path(path).resolve() for entry in corpus.entries for path in (entry.case.trace, *entry.case.golden)}


def sweep_scratch(corpus: Corpus) -> None:
    """Remove what a failed or killed command left, unless a row has come to name it."""
    shutil.rmtree(_SCRATCH, ignore_errors=True)
    for path in filter(is_scratch, [*TRACES.glob(".*"), *GOLDENS.glob(".*")]):
        if path.resolve() not in _named_files(corpus):
            with suppress(OSError):
                path.unlink()


def _facts(cells: Cells, record: ReplayRecord, backend: str) -> Iterator[str]:
    target = record.target
    yield f"  trace   {cells['trace']}"
    if target.call is None:
        yield "  With no swap, it passes if it replays to its end. For a picture, give --target-call."
        return
    yield f"  target  call {target.call}" + ("" if target.swap is None else f", swap {target.swap}")
    yield f"  golden  {cells['golden']}, from {backend} ({record.renderer or 'unknown renderer'}). Review it."
    yield from (f"  warning {warning}" for warning in (*record.warnings, *record.caveats))
